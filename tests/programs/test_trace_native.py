"""--native ranks the loops by the time of the program's usual build."""

import re
import shutil
import subprocess

import pytest
from tracing import SOURCES, TRACE, build, entries_in, needs_tracer, place

from harness import needs, run

pytestmark = needs_tracer
QUICK, SLOW = place("timed.c", "quick"), place("timed.c", "slow")
LINE = ["gcc", "-O2", "-fopenmp", SOURCES / "timed.c"]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("a native run")
    build(*LINE, "-o", folder / "traced")
    run(*LINE, "-g", "-o", folder / "usual")
    (folder / "steps").write_text("10")
    return folder


def traced(folder, *words, code=0, env=None):
    with (folder / "steps").open() as steps:
        env = {"OMP_NUM_THREADS": 2} | (env or {})
        return run(
            TRACE, "run", "-o", "d.json", *words, cwd=folder, stdin=steps, code=code, env=env
        )


def test_loops_are_ranked_by_their_time(folder):
    assert "not of the time" in traced(folder, "./traced").stderr
    by_accesses = entries_in(folder / "d.json")
    assert list(by_accesses) == [QUICK, SLOW]
    assert not {"share", "seconds"} & set(by_accesses[SLOW])

    done = traced(folder, "--native=usual", "--", "./traced", "word")
    assert done.stdout.count("word") == 1 and "timing ./usual word\nword" in done.stderr
    entries = entries_in(folder / "d.json")
    assert list(entries) == [SLOW, QUICK]
    slow, quick = entries.values()
    assert (slow["weight"], quick["weight"]) == (10, 40)
    assert quick["omp-threads"] == 1
    told = re.search(r"build's ([\d.]+) s, .*? (\d+)% of that", " ".join(done.stderr.split()))
    assert slow["seconds"] * slow["weight"] / slow["share"] == pytest.approx(float(told[1]), 0.06)
    assert 100 * (1 - slow["share"] - quick["share"]) == pytest.approx(int(told[2]), abs=1)
    assert int(told[2]) > 0  # The last loop calls the same slow function, and gathers nothing.


@needs("mpirun")
def test_the_usual_build_takes_its_place_after_a_launcher(folder):
    env = {"OMPI_ALLOW_RUN_AS_ROOT": 1, "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": 1}
    done = traced(folder, "--native=./usual", "mpirun", "-n", 1, "./traced", env=env)
    assert "signal" not in done.stderr
    assert entries_in(folder / "d.json")[SLOW]["share"] > 0


@pytest.mark.parametrize(
    ("flags", "message"), [([], "build it with -g"), (["-g", "-static"], "without -static")]
)
def test_a_build_that_cannot_be_sampled_still_gives_a_deck(folder, flags, message):
    run(*LINE, *flags, "-o", folder / "other")
    (folder / "d.json").unlink(missing_ok=True)
    assert message in traced(folder, "--native=./other", "./traced", code=2).stderr
    assert "share" not in entries_in(folder / "d.json")[SLOW]


def test_the_times_of_a_run_that_fails_are_not_used(folder):
    done = traced(folder, "--native=/bin/false", "./traced", code=1)
    assert "its times are not used" in done.stderr
    assert "share" not in entries_in(folder / "d.json")[SLOW]


def test_the_usual_build_does_not_replace_an_interpreter(folder):
    (folder / "job.sh").write_text("./traced")
    done = traced(folder, "--native=./usual", "sh", "job.sh", code=2)
    assert "no word after -- is the traced program" in done.stderr
    assert "share" not in entries_in(folder / "d.json")[SLOW]


def test_mistakes_are_found_before_the_program_runs(folder):
    shutil.copy(folder / "traced", folder / "copy")
    for native, env, message in [
        ("./copy", {}, "was built for tracing"),
        ("./absent", {}, "is not a program's file"),
        ("./traced", {}, "is the program to be traced"),
        ("./usual", {"PMI_RANK": 1}, "put the launcher after --"),
    ]:
        done = traced(folder, f"--native={native}", "./traced", code=2, env=env)
        assert message in done.stderr
        assert done.stdout == ""
    piped = subprocess.run(
        [TRACE, "run", "--native=./usual", "./traced"], cwd=folder, input=b"1", capture_output=True
    )
    assert (piped.returncode, piped.stdout) == (2, b"")
    assert b"use < FILE" in piped.stderr
