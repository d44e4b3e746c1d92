"""Runs the built programs as a user would."""

import json
import os
import re
import resource
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("SPATTER_BUILD", ROOT / "build"))
BENCH = BUILD / "spatter_bench"
SPATTER = BUILD / "spatter"
FAULTY = BUILD / "tests" / "faulty_bench"
STANDIN = BUILD / "tests/cuda_standin/spatter_bench_standin"
SHARED = ROOT.parent / "shared"

# Enough to run quickly: no STREAM copy, and ten passes.
FAST = ["--stream=10000", "--benchmark_min_time=0", "--worksets=1"]
SMALL = ["--backend=openmp", "--kernel=gather", "--elements=4096", *FAST]


def cached(name):
    found = re.search(rf"^{name}:\w+=(.*)$", (BUILD / "CMakeCache.txt").read_text(), re.MULTILINE)
    return found[1] if found else ""


SANITIZED = cached("SPATTER_SANITIZE") == "ON"
unsanitized = pytest.mark.skipif(SANITIZED, reason="the sanitizers do not run this way")
needs_shared = pytest.mark.skipif(not SHARED.is_dir(), reason="../shared is absent")


def needs(tool):
    return pytest.mark.skipif(not shutil.which(tool), reason=f"{tool} is not installed")


def run(*command, code=0, env=None, timeout=600, **options):
    done = subprocess.run(
        [str(word) for word in command],
        capture_output=True,
        text=True,
        errors="replace",
        env=os.environ | {name: str(value) for name, value in (env or {}).items()},
        timeout=timeout,
        **options,
    )
    assert code is None or done.returncode == code, done.stdout[-2000:] + done.stderr[-2000:]
    return done


def strict_json(text):
    return json.loads(text, parse_constant=lambda word: pytest.fail(f"{word} is not JSON"))


def result(*flags, program=BENCH, launcher=(), **options):
    return strict_json(run(*launcher, program, "--benchmark_format=json", *flags, **options).stdout)


def rows(*flags, **options):
    return result(*flags, **options)["benchmarks"]


def names(*flags):
    return run(BENCH, "--benchmark_list_tests", *flags).stdout.splitlines()


def indices_of(*flags):
    """Of the first case that these flags select."""
    deck = run(BENCH, *flags, "--export-deck=/dev/stdout").stdout
    return json.JSONDecoder().raw_decode(deck, deck.index("["))[0][0]["pattern"]


def refusal_within(memory, *flags):
    def limit():
        resource.setrlimit(resource.RLIMIT_AS, (memory, memory))

    return run(BENCH, *flags, code=2, preexec_fn=limit).stderr


def has_device(backend):
    return f"{backend}:0" in run(BENCH, "--list-devices").stdout


needs_opencl = pytest.mark.skipif(not has_device("OpenCL"), reason="OpenCL has no device")
BACKENDS = ["OpenMP", pytest.param("OpenCL", marks=needs_opencl)]


def write_deck(folder, entries, name="d.json"):
    (folder / name).write_text(json.dumps(entries))
    return folder / name
