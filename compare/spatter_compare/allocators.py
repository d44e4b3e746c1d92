"""Has Google Benchmark's own compare.py hold the padded allocator against the default one."""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from .errors import Failure, InputError, at_place
from .inputs.documents import read_object
from .inputs.results import result_of
from .output import say
from .padding import allocator_pairs, padding_verdicts
from .text import counted

# Debian's place, then that of Google Benchmark's own install step.
_PLACES = ("share/benchmark/compare.py", "share/googlebenchmark/tools/compare.py")


def find_compare_py() -> Path:
    prefixes = [os.environ.get("CONDA_PREFIX"), *os.environ.get("CMAKE_PREFIX_PATH", "").split(":")]
    for prefix in filter(None, [*prefixes, sys.prefix, "/usr/local", "/usr"]):
        for place in _PLACES:
            if (script := Path(prefix, place)).is_file():
                return script
    raise InputError(
        "Google Benchmark's compare.py was not found; install libbenchmark-tools (Debian) or "
        "benchmark (conda-forge), or give --compare-py=PATH"
    )


def diff_allocators(path: Path, script: Path, threshold: float) -> None:
    if not script.is_file():
        raise InputError(f"{script}: there is no such file")
    with at_place(path):
        document = read_object(path)
        result = result_of(document, path)
        pairs = allocator_pairs(result)
        if not pairs:
            raise InputError("no case was measured with both allocators, default and padded")
    names = (case.name for case in result.cases.values())
    compared = sum(name.allocator in ("default", "padded") and not name.is_change for name in names)
    if lonely := compared - 2 * len(pairs):
        say(f"warning: {counted(lonely, 'case')} left out, for lack of the other allocator's time")
    # This Python has numpy and scipy, which the one in compare.py's first line may lack.
    command = [sys.executable, str(script.absolute())]
    command += [] if sys.stdout.isatty() else ["--no-color"]
    if all(len(result.cases[name].times) != 1 for name in pairs):
        command.append("--display_aggregates_only")
    command.append("benchmarksfiltered")
    with tempfile.TemporaryDirectory(prefix="spatter_allocators.") as folder:
        # It gets only the pairs, since its geometric mean would take in the other rows too.
        for allocator, kept in (("default", set(pairs)), ("padded", set(pairs.values()))):
            rows = [row for row in document["benchmarks"] if row["run_name"] in kept]
            side = {"context": document["context"], "benchmarks": rows}
            Path(folder, f"{allocator}.json").write_text(json.dumps(side))
            command += [f"{allocator}.json", f"/{allocator}/"]
        # A name need not fit the terminal's encoding.
        variables = os.environ | {"PYTHONIOENCODING": f"{sys.stdout.encoding}:replace"}
        if code := subprocess.run(command, cwd=folder, env=variables).returncode:
            raise Failure(f"{script} ended with exit code {code}")
    twins = [(result.cases[default], result.cases[padded]) for default, padded in pairs.items()]
    sys.stdout.write(padding_verdicts(twins, threshold))
