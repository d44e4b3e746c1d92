"""The programs of examples/programs: every change keeps the answer, and the lists open."""

import numpy as np
import pytest

from harness import ROOT, run

SMALL = "--accesses=40000"
PROGRAMS = {
    "edges": ("int32", (19800, 2), "renumber+aos+f32+huge-pages+prefetch+private"),
    "spmv": ("int64", (7921, 5), "renumber+f32+i32+huge-pages+prefetch"),
    "deposit": ("int64", (40000,), "renumber+sort+f32+i32+huge-pages+prefetch+private"),
}


@pytest.fixture(scope="module", params=PROGRAMS)
def program(request, tmp_path_factory):
    path = tmp_path_factory.mktemp("examples") / request.param
    source = ROOT / f"examples/programs/{request.param}.c"
    run("gcc", "-O1", "-fopenmp", "-Wall", "-Wextra", "-Werror", source, "-o", path, "-lm")
    return path


def saved(program, *changes):
    run(program, SMALL, f"--save={program}.npy", *changes)
    return np.load(f"{program}.npy")


@pytest.mark.parametrize("threads", [1, 2])
def test_every_change_keeps_the_answer(program, threads):
    together = PROGRAMS[program.name][2]
    env = {"OMP_NUM_THREADS": threads, "OMP_WAIT_POLICY": "passive"}
    table = run(program, SMALL, "--rounds=2", "all", together, env=env).stdout.splitlines()[2:]
    assert {row.split()[0] for row in table} == {"as-given", "sort", together, *together.split("+")}


def test_sorting_keeps_rows_whole_and_renumbering_keeps_the_uses(program):
    given, ordered, renumbered = saved(program), saved(program, "sort"), saved(program, "renumber")
    assert (given.dtype, given.shape) == PROGRAMS[program.name][:2]
    assert sorted(given.tolist()) == sorted(ordered.tolist())
    assert (np.diff(ordered.reshape(len(given), -1).min(axis=1)) >= 0).all()
    uses = [sorted(np.unique(list_, return_counts=True)[1]) for list_ in (given, renumbered)]
    assert uses[0] == uses[1]
    steps = [np.abs(np.diff(list_.ravel())).mean() for list_ in (given, renumbered)]
    assert steps[1] < steps[0]


def test_a_change_that_does_not_apply_is_refused(program):
    assert "sort+soa: not an option or a change" in run(program, "sort+soa", code=2).stderr
