"""spatter_trace's build lines, options, limits and endings."""

import re
import shutil
import signal
import subprocess
import sys

import pytest
from tracing import SOURCES, TRACE, build, entries_in, needs_tracer, place, trace

from harness import cached, needs, run, unsanitized

pytestmark = needs_tracer
GATHER, SCATTER = place("steps.c", "gather"), place("steps.c", "scatter")
STEPS = SOURCES / "steps.c"


@pytest.fixture(scope="module")
def steps(tmp_path_factory):
    program = tmp_path_factory.mktemp("trace") / "steps"
    build("gcc", "-O2", STEPS, "-o", program)
    return program


def assert_whole(traced):
    assert traced.entries[GATHER]["pattern"] == traced.lists[0]
    assert "sample" not in traced.entries[GATHER]


@pytest.mark.parametrize("how", ["same", "move", "swap", "cycle", "sorted", "fork"])
@pytest.mark.parametrize(("length", "count"), [(20, 1), (20, 9000), (1500, 60), (100_000, 3)])
def test_an_entry_is_the_first_sweep(steps, length, count, how):
    assert_whole(trace(steps, length, count, how))


def test_a_loop_over_several_levels_gives_the_largest(steps):
    traced = trace(steps, 1000, 3, "levels")
    assert_whole(traced)
    assert "the largest of several arrays" in traced.entries[GATHER]["name"]


@pytest.mark.parametrize("skipped", [10_000, 10_256, 10_512])
def test_tracing_may_begin_at_any_access_of_an_iteration(steps, skipped):
    traced = trace(steps, 1000, 9, flags=[f"--skip={skipped}"])
    assert traced.entries[GATHER]["index"] == "i32"
    assert sorted(traced.entries[GATHER]["pattern"]) == sorted(traced.lists[0])


def test_a_loop_that_loses_its_order_is_pointed_out(steps):
    traced = trace(steps, 50_000, 9, "ordered")
    assert traced.entries == {}
    assert f"{GATHER} grew less regular" in traced.table
    later = trace(steps, 50_000, 9, "ordered", flags=["--skip=1M"]).entries
    assert list(later) == [GATHER]


@pytest.mark.parametrize("how", ["same", "move"])
@unsanitized
def test_a_longer_run_takes_no_more_memory(steps, how):
    script = (
        "import resource, subprocess, sys; subprocess.run(sys.argv[1:], capture_output=True, "
        "check=True); print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    short, long = (
        int(run(sys.executable, "-c", script, TRACE, "run", steps, 300_000, count, how).stdout)
        for count in (3, 30)
    )
    assert long < 1.05 * short


def test_bounds_give_a_sample_that_says_so(steps):
    traced = trace(steps, 300_000, 2, flags=["--max-indices=1000"])
    assert traced.entries[GATHER]["pattern"] == traced.lists[0][:1000]
    assert traced.entries[GATHER]["name"] == f"{GATHER} step; a sample"
    assert traced.entries[GATHER]["sample"] is True
    assert re.search(rf" 600000 +{GATHER} +step +read +8 +irregular +>", traced.table)
    assert_whole(trace(steps, 300_000, 2, flags=["--max-indices=300000"]))

    traced = trace(steps, 300_000, 2, flags=["--max-memory=2Mi"])
    kept = traced.entries[GATHER]["pattern"]
    assert 1000 < len(kept) < 300_000
    assert kept == traced.lists[0][: len(kept)]
    assert "a sample" in traced.entries[GATHER]["name"]


@pytest.mark.parametrize(
    ("flag", "chosen"),
    [
        ("--function=step", [GATHER]),
        ("--function=nothing,start_*", [SCATTER]),
        ("--file=tracer/steps.c", [GATHER, SCATTER]),
        ("--top=1", [GATHER]),
        ("--skip=5000", [GATHER]),
    ],
)
def test_options_choose_the_entries(steps, flag, chosen):
    traced = trace(steps, 1000, 5, flags=[flag])
    assert list(traced.entries) == chosen
    assert sorted(traced.entries[chosen[0]]["pattern"]) == sorted(traced.lists[0])


@pytest.mark.parametrize(
    ("flag", "message"),
    [
        ("--function=ste", "no traced access is in the functions or files chosen"),
        ("--file=teps.c", "no traced access is in the functions or files chosen"),
        ("--skip=100s", "the program ended within --skip"),
        ("--ranks=3", "none of --ranks ran"),
        ("--skip=soon", "--skip: "),
        ("--max-indices=0", "--max-indices: "),
        ("--functions=f", "the nearest is --function"),
        ("--top=", "--top needs a value"),
    ],
)
def test_a_fruitless_run_keeps_the_old_deck(steps, tmp_path, flag, message):
    (tmp_path / "d.json").write_text("old")
    assert (
        message in run(TRACE, "run", "-o", tmp_path / "d.json", flag, steps, 99, 1, code=2).stderr
    )
    assert (tmp_path / "d.json").read_text() == "old"


def test_mistakes_are_found_before_the_program_runs(steps, tmp_path):
    for words, message in {
        ("run", "-o", steps, steps, 99, 1): str(steps),
        ("run", "-o", tmp_path / "no/d.json", steps, 99, 1): "no/d.json",
        ("run", "steps", 99, 1): "try ./steps",
        ("run", "--"): "run needs a program",
        ("build", sys.executable, STEPS): "is not gcc",
        ("build", "gcc", "-fsanitize=undefined,address", STEPS): "cannot be combined",
        ("trace",): "neither build nor run",
    }.items():
        done = run(TRACE, *words, code=2, cwd=steps.parent)
        assert message in done.stderr
        assert done.stdout == ""


def test_a_program_that_was_not_built_for_it_is_told_how():
    assert "`spatter_trace build`" in run(TRACE, "run", "true", code=2).stderr
    assert "`spatter_trace build`" in run(TRACE, "run", "sh", "-c", "exit 5", code=5).stderr


def test_input_output_and_the_exit_code_pass_through(steps):
    alone = run(steps, 99, 1, "echo", input="typed", code=7)
    assert alone.stdout.endswith("\ntyped")
    assert alone.stderr == "the end\n"
    traced = run(TRACE, "run", "sh", "-c", f"{steps} 99 1 echo", input="typed", code=7)
    assert traced.stdout == alone.stdout
    assert traced.stderr.startswith(alone.stderr)
    assert GATHER in traced.stderr


@pytest.mark.parametrize(("how", "code"), [("crash", 139), ("kill", 137)])
def test_a_crash_keeps_the_trace(steps, how, code):
    traced = trace(steps, 1000, 1, how, code=code, cwd=steps.parent)
    assert_whole(traced)
    assert "a signal ended the run" in traced.entries[GATHER]["name"]


@pytest.mark.parametrize("sent", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupt_keeps_the_trace(steps, tmp_path, sent):
    with subprocess.Popen(
        [TRACE, "run", "-o", tmp_path / "d.json", steps, "99", "2", "wait"],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(sent, signal.SIG_DFL),
    ) as process:
        assert process.stderr.readline() == "waiting\n"
        process.send_signal(sent)
        printed = process.communicate(timeout=300)[0]
    assert process.returncode == 128 + sent
    assert entries_in(tmp_path / "d.json")[GATHER]["pattern"] == list(map(int, printed.split()))


@pytest.mark.parametrize(
    "lines",
    [
        ["+gcc -O2 -flto -c steps.c", "gcc steps.o -o app"],
        ["+gcc -c steps.c -MD -MF s.d -oa.o", "+gcc -s a.o -o app"],
        ["+gcc -static -no-pie -O1 -x c steps.c -o app"],
        ["+gcc --coverage -Wl,-s steps.c -o app"],
        ["+gcc -S steps.c", "+gcc steps.s -o app"],
        ["+gcc -shared -fPIC -Wl,-z,defs steps.c -o libs.so", "gcc ./libs.so -o app"],
        pytest.param(
            ["+clang -Werror -O2 -c steps.c", "clang steps.o -o app"], marks=needs("clang")
        ),
        pytest.param(["+mpicc -O2 -c steps.c", "+mpicc steps.o -o app"], marks=needs("mpicc")),
    ],
    ids=lambda lines: lines[0],
)
def test_ways_to_build(tmp_path, lines):
    shutil.copy(STEPS, tmp_path)
    for line in lines:
        done = (build if line[0] == "+" else run)(*line.lstrip("+").split(), cwd=tmp_path)
        assert done.stderr == ""
    assert_whole(trace(tmp_path / "app", 99, 2, cwd=tmp_path))


def test_a_library_of_many_files_can_be_opened_by_python(tmp_path):
    (tmp_path / "empty.c").write_text("")
    build("gcc", "-O2", "-fPIC", "-c", STEPS, "empty.c", cwd=tmp_path)
    run("gcc", "-shared", "steps.o", *["empty.o"] * 200, "-o", "libs.so", cwd=tmp_path)
    script = (
        "from ctypes import *; cells = c_double * 99; "
        "indices = (c_int * 99)(*(i * i % 97 for i in range(99))); "
        "CDLL('./libs.so').step(99, indices, cells(), cells())"
    )
    run(TRACE, "run", "-o", "d.json", sys.executable, "-c", script, cwd=tmp_path)
    assert entries_in(tmp_path / "d.json")[GATHER]["pattern"] == [i * i % 97 for i in range(99)]


def test_help_fits_a_hundred_columns():
    assert 60 < max(map(len, run(TRACE, "--help").stdout.splitlines())) <= 100


def test_questions_and_errors_reach_the_compiler(tmp_path):
    for question in (["-v"], ["-dumpversion"], ["-E", STEPS]):
        assert build("gcc", *question).stdout == run("gcc", *question).stdout
    assert "absent.c" in build("gcc", "-c", "absent.c", code=1, cwd=tmp_path).stderr


def test_as_a_cmake_compiler_launcher(tmp_path):
    (tmp_path / "CMakeLists.txt").write_text(
        f'cmake_minimum_required(VERSION 3.22)\nproject(p C)\nadd_executable(app "{STEPS}")\n'
    )
    cmake, launcher = cached("CMAKE_COMMAND"), f"-DCMAKE_C_COMPILER_LAUNCHER={TRACE};build"
    run(cmake, "-S", tmp_path, "-B", tmp_path / "b", f"-G{cached('CMAKE_GENERATOR')}", launcher)
    run(cmake, "--build", tmp_path / "b")
    assert_whole(trace(tmp_path / "b/app", 99, 2))


def test_a_stripped_program_gives_addresses(steps, tmp_path):
    run("strip", steps, "-o", tmp_path / "bare")
    traced = trace(tmp_path / "bare", 99, 2)
    assert [name[:7] for name in traced.entries] == ["bare+0x"] * 2
    assert "no debug information" in traced.table


@needs("mpirun")
@pytest.mark.parametrize("outside", [False, True])
@pytest.mark.parametrize(
    ("flags", "decks"),
    [([], {"d.json": 0}), (["--ranks=0,2"], {"d.rank0.json": 0, "d.rank2.json": 2})],
)
def test_each_rank_asked_for_writes_its_own_deck(steps, tmp_path, outside, flags, decks):
    mpirun = ["mpirun", "-n", 3]
    tracer = [TRACE, "run", "-o", tmp_path / "d.json", *flags]
    env = {
        "OMPI_ALLOW_RUN_AS_ROOT": 1,
        "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": 1,
        "OMPI_MCA_rmaps_base_oversubscribe": 1,
    }
    run(*(tracer + mpirun if outside else mpirun + tracer), steps, 99, 2, env=env)
    assert {path.name for path in tmp_path.iterdir()} == set(decks)
    for name, rank in decks.items():
        own = run(steps, 99, 2, env={"OMPI_COMM_WORLD_RANK": rank}).stdout
        assert entries_in(tmp_path / name)[GATHER]["pattern"] == list(map(int, own.split()))
