"""Files as people save them, and decks past the limits, through the whole program."""

import re
import shutil

import pytest
from test_mpi import HAS_MPI, on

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

INPUTS = SHARED / "inputs"
CELLS = [10, 11, 12, 13, 20, 21, 22, 23]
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
        ("--deck edges_weighted.txt --column=2", [2, 3, 4]),
        ("--deck lists/transposed.npy", [0, 7, 1, 8, 2, 9]),
        ("--deck lists/title_mesh.csv --as=cells", [*CELLS, 30, 31, 32, 33]),
        ("--deck lists/title_header.csv", [5, 0, 9]),
        ("--deck lists/frame_header.csv --as=cells", [0, 1, 2, 3, *CELLS]),
        ("--deck lists/frame_header.csv --as=cells --header", CELLS),
        ("--deck lists/hash_labels.csv --column=idx", [3, 5, 7, 9]),
        ("--deck lists/r_table.txt", [70, 3, 41]),
        ("--deck lists/quoted_break.csv --column=idx", [4, 8]),
        ("--matrix lists/named_edges.csv", [60, 70, 50]),
        ("--matrix lists/networkx_edges.txt", [1, 2, 0]),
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
        ("--deck pandas_nohead.csv", 2, "--as=.*--column"),
        ("--deck edges_weighted.txt", 2, "--as=.*--column"),
        ("--deck no_banner.mtx", 2, "--as=.*--column"),
        ("--deck mesh_fill.npy", 2, "--fill=-999.*--as=list"),
        ("--deck mesh_fill.npy --as=list", 0, "8 indices from -999"),
        ("--deck lists/edge_index.npy", 2, "2 x 200.*--as=cells.*--as=pairs"),
        ("--deck lists/edge_index.npy --as=pairs", 0, "400 indices.*as pairs"),
        ("--deck lists/fortran_record.i32", 0, "100 indices from 1 to 50"),
        ("--deck lists/ratings.dat --column=2", 0, "60 indices"),
        ("--deck lists/train_mask.npy", 2, "np.flatnonzero"),
        ("--deck lists/grid.graph", 2, "METIS"),
        ("--deck lists/title_mesh.csv", 2, "--as=cells"),
        ("--deck lists/frame_header.csv", 2, "--as=.*--header"),
        ("--deck lists/narrow_column.csv", 2, "line 3"),
        ("--deck lists/missing_value.csv", 2, "line 3"),
        ("--deck lists/hole.csv --as=cells", 2, "line 2"),
        ("--deck lists/spaced_thousands.txt", 2, "line 2: .*thousands"),
        ("--deck lists/total_row.csv --column=idx", 2, "line 4"),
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
    (text,) = done.stderr.splitlines()
    assert re.search(said, text)
    assert line.split()[1] in text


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
