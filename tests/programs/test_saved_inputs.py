"""Files as people save them, and decks past the limits, through the whole program."""

import re
import shutil

import pytest
from harness import (
    BENCH,
    SHARED,
    SMALL,
    indices_of,
    needs_shared,
    refusal_within,
    rows,
    run,
    unsanitized,
    write_deck,
)
from test_mpi import HAS_MPI, on

INPUTS = SHARED / "inputs"
COLUMNS = [4, 5, 3, 4, 4, 0, 3, 4, 5, 4, 5, 2, 3, 4]


def flags_of(line):
    flag, file, *more = line.split()
    return [f"{flag}={INPUTS / file}", *more]


@needs_shared
@pytest.mark.parametrize(
    ("line", "indices"),
    [
        ("--deck pandas_series.csv", [5, 0, 9, 3]),
        ("--deck pandas_named.csv", [500, 1024, 17, 9000]),
        ("--deck quoted.csv", [500, 17]),
        ("--deck pandas_nohead.csv --column=2", [500, 1024, 17, 9000]),
        ("--deck mesh_fill.npy --fill=-999", [0, 1, 2, 1, 2, 3, 4]),
        ("--deck trace.idx.gz", [4, 9, 2, 7]),
        ("--deck indices.npz", [5, 0, 9, 3, 1200000, 7]),
        ("--deck random0.json", [0, 1]),  # random bases would be written out
        ("--matrix matrix.tar.gz", COLUMNS),
        ("--matrix matrix.mtx.bz2", COLUMNS),
        ("--matrix matrix.npz", COLUMNS),
        ("--matrix edges_snap.txt", [1, 2, 3, 0]),
    ],
)
def test_the_right_indices_and_no_warning(line, indices):
    assert indices_of(*flags_of(line)) == indices
    said = run(BENCH, *flags_of(line), "--backend=openmp", "--benchmark_list_tests").stderr
    (told,) = said.splitlines()
    assert f"{len(indices)} indices from {min(indices)} to {max(indices)}" in told


@needs_shared
@pytest.mark.parametrize(
    ("line", "code", "said"),
    [
        ("--deck pandas_nohead.csv", 0, "warning: .*--column=2"),
        ("--deck edges_weighted.txt", 0, "warning: .*--column.*--matrix"),
        ("--deck no_banner.mtx", 0, "warning: .*--matrix"),
        ("--deck mesh_fill.npy", 0, "warning: .*--fill=-999"),
        ("--deck excel_errors.csv", 2, "line 2: '#N/A'"),
        ("--deck thousands_commas.txt", 2, "line 2: .*thousands"),
        ("--deck int32.sbin", 2, "look 32-bit"),
        ("--matrix zero_based.mtx", 2, "looks 0-based"),
        ("--matrix matrix.rb", 2, "Rutherford-Boeing .* convert it"),
        ("--stream stream_failed_check.txt", 2, "failed its validation"),
        ("--stream babel_julia_fused.txt", 2, "two columns ran together"),
    ],
)
def test_a_message_names_the_file_and_the_cause(line, code, said):
    done = run(BENCH, *flags_of(line), "--backend=openmp", "--benchmark_list_tests", code=code)
    assert any(
        re.search(said, text) and line.split()[1] in text for text in done.stderr.split("\n")
    )


@needs_shared
def test_32_bit_indices_are_read_once_they_are_named_so(tmp_path):
    file = shutil.copy(INPUTS / "int32.sbin", tmp_path / "a.i32")
    assert indices_of(f"--deck={file}") == [5, 0, 9, 3, 7, 2]


@needs_shared
@pytest.mark.parametrize(("name", "rate"), [("several_runs", 98e9), ("rank_prefix", 50e9)])
def test_stream_logs(name, rate):
    flags = [*SMALL, "--benchmark_dry_run", f"--stream={INPUTS}/stream_{name}.txt"]
    assert rows(*flags)[0]["stream_bytes_per_second"] == pytest.approx(rate)
    assert ("holds 3 runs" in run(BENCH, *flags).stderr) == (name == "several_runs")


@unsanitized
@pytest.mark.parametrize(
    ("entry", "cause"),
    [
        ({"pattern": "UNIFORM:2^28:1", "pattern-size": 8}, "entry 2: the generators"),
        (
            {"kernel": "multigather", "pattern": "UNIFORM:2^26:1", "pattern-gather": [0]},
            "entry 8: the generators",
        ),
        ({"pattern": [0], "name": "x" * 5000}, "entry 0: the name"),
    ],
)
def test_a_deck_past_a_limit_is_refused_before_it_takes_memory(tmp_path, entry, cause):
    said = refusal_within(400 << 20, f"--deck={write_deck(tmp_path, [entry] * 100)}")
    assert cause in said
    assert "past the limit" in said


@pytest.mark.skipif(not HAS_MPI, reason="built without MPI")
def test_ranks_with_different_decks_of_one_name_are_refused(tmp_path):
    launch = []
    for rank in (0, 1):
        (tmp_path / str(rank)).mkdir()
        write_deck(tmp_path / str(rank), [{"pattern": [0, 1 + rank]}])
        flags = ["-wdir", tmp_path / str(rank), BENCH, "--backend=openmp", "--deck=d.json"]
        launch += [":", "-n", 1, *flags] if rank else [*on(1), *flags]
    assert "different flags or files" in run(*launch, code=2, timeout=120).stderr


def test_the_shell_of_srun_pty_is_one_rank():
    shell = {"SLURM_STEP_NUM_TASKS": 4, "SLURM_PROCID": 0, "SLURM_PTY_PORT": 40000}
    assert "Examples" in run(BENCH, "--help", env=shell).stdout
    assert "ranks:" not in rows(*SMALL, "--benchmark_dry_run", env=shell)[0]["name"]
