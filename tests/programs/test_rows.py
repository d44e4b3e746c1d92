"""Sums over rows of any lengths, Count, the ways to add, and decks as .npz."""

import json
import zipfile

import numpy as np
import pytest
from scipy import sparse

from harness import BACKENDS, BENCH, FAST, names, needs_opencl, result, rows, run

ONCE = ["--allocator=default", "--benchmark_min_time=2x", *FAST[::2]]
OPENMP = ["--backend=openmp", "--threads=3", *ONCE]
ENTRY = {"kernel": "SpMV", "pattern": [4, 0, 9, 2, 2], "offsets": [0, 0, 3, 5, 5], "count": 1}


def deck_flag(folder, entry):
    (folder / "deck.json").write_text(json.dumps(entry))
    return f"--deck={folder}/deck.json"


def digest(row):
    return row["case"]["digest"]


@pytest.mark.parametrize("backend", BACKENDS)
def test_a_matrix_gives_its_product_with_its_empty_rows(tmp_path, backend):
    matrix = sparse.csr_matrix(([1, 1, 1, 1], ([1, 1, 3, 3], [0, 7, 2, 3])), (6, 8))
    sparse.save_npz(tmp_path / "A.npz", matrix)
    flags = [f"--backend={backend}", *ONCE]
    *others, product = rows(f"--matrix={tmp_path}/A.npz", *flags)
    assert [row["name"].split("/")[0] for row in others] == ["Gather", "ScatterAdd"]
    assert not any("flops_per_second" in row for row in others)
    assert product["name"].startswith(f"SpMV/{backend}/default/A.npz/index:i32/")
    assert (product["bytes_moved"], product["index_bytes"]) == (8 * (4 + 4 + 6), 4 * (4 + 7))
    assert product["flops_per_second"] == pytest.approx(2 * product["items_per_second"])
    assert run(BENCH, f"--matrix={tmp_path}/A.npz", *flags).stdout.count(" GFLOP/s") == 1

    np.save(tmp_path / "columns.npy", matrix.indices)
    lists = [f"--deck={tmp_path}/columns.npy", f"--offsets={tmp_path}/A.npz", "--kernel=spmv"]
    (same,) = rows(*lists, *flags)
    assert digest(same) == digest(product) != digest(others[0])


@pytest.mark.parametrize(
    ("kernel", "elements"), [("SpMV", 5 + 3 * 9), ("GatherSum", 3 * 9), ("GatherChain", 3 * 9)]
)
def test_bytes_are_the_values_and_the_rows_read_and_written(tmp_path, kernel, elements):
    (row,) = rows(deck_flag(tmp_path, ENTRY), f"--kernel={kernel}", "--width=3", *OPENMP)
    assert row["bytes_moved"] == 8 * elements


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"offsets": [0, 3, 2, 5]}, "entry 0: key 'offsets': offset 2 is 2, which falls from 3"),
        ({"offsets": [0, 3]}, "offset 1, the last, is 3, but the list has 5 indices; if it starts"),
        ({"offsets": [0, 6]}, "offset 1, the last, is 6, but the list has 5 indices"),
        ({"offsets": [1, 6]}, "offset 0 is 1, not 0; if they count from 1"),
        ({"offsets": []}, "at least 2 numbers"),
        ({"bag": 2}, "'bag' and 'offsets' both say"),
        ({"kernel": "Gather"}, "key 'offsets' means nothing for Gather"),
        ({"adds": "owned"}, "key 'adds' means nothing for SpMV"),
        ({"pattern": "columns.npy"}, "'columns.npy' names an array, but the file holds none"),
    ],
)
def test_bad_rows_are_refused_at_their_place(tmp_path, keys, message):
    assert message in run(BENCH, deck_flag(tmp_path, ENTRY | keys), code=2).stderr


def test_offsets_from_a_file_choose_a_sum_and_name_the_file(tmp_path):
    (tmp_path / "starts.txt").write_text("0\n1\n4\n")
    flags = ["--pattern=3,1,4,1", f"--offsets={tmp_path}/starts.txt", *OPENMP]
    (name,) = names(*flags)
    assert name.startswith("GatherSum/") and "/offsets:starts/" in name
    assert "means nothing for Scatter" in run(BENCH, *flags, "--kernel=scatter", code=2).stderr
    (tmp_path / "starts.txt").write_text("0\n5\n4\n")
    assert "starts.txt: offset 2 is 4, which falls from 5" in run(BENCH, *flags, code=2).stderr


def test_only_atomic_adds_are_labelled_so_and_dealing_keeps_the_digest():
    flags = ["--pattern=0,64,0,128,64,999", "--count=50", "--kernel=count", *OPENMP]
    atomic, owned, private = rows(*flags, "--adds=atomic,owned,private")
    assert "adds:" not in atomic["name"] and "atomic adds" in atomic["label"]
    assert "/adds:owned/" in owned["name"] and "/adds:private/" in private["name"]
    for row in (owned, private):
        assert "atomic" not in row["label"] and digest(row) == digest(atomic)
        assert row["bytes_moved"] == 8 * 6 * 50


@needs_opencl
def test_other_backends_skip_the_ways_that_need_threads():
    document = result("--pattern=0,0", "--kernel=count", "--adds=owned", *ONCE)
    skipped = [row for row in document["not_measured"] if "/OpenCL/" in row["name"]]
    assert [row["reason"] for row in skipped] == ["--adds=owned is for OpenMP's threads"]


def test_an_npz_deck_gives_what_its_json_does(tmp_path):
    np.savez(tmp_path / "app.npz", starts=np.int32(ENTRY["offsets"]), columns=ENTRY["pattern"])
    entry = ENTRY | {"pattern": "columns.npy", "offsets": "starts.npy", "weight": 2.5}
    entry |= {"source": {"file": "a.c", "line": 7, "function": "f"}, "name": "the product"}
    with zipfile.ZipFile(tmp_path / "app.npz", "a") as archive:
        archive.writestr("deck.json", json.dumps([entry, entry | {"kernel": "GatherSum"}]))
    first, second = rows(f"--deck={tmp_path}/app.npz", *OPENMP)
    (plain,) = rows(deck_flag(tmp_path, ENTRY), *OPENMP)
    assert digest(first) == digest(second) == digest(plain)
    assert "/app.0/" in first["name"] and "the product" in first["label"]


def test_spatter_2_gets_sums_as_gathers_and_counts_as_scatters(tmp_path):
    flags = [
        deck_flag(tmp_path, ENTRY),
        "--kernel=spmv,count",
        f"--export-deck={tmp_path}/out.json",
    ]
    warnings = run(BENCH, *flags).stderr
    entries = json.loads((tmp_path / "out.json").read_text())
    assert [entry["kernel"] for entry in entries] == ["Gather", "Scatter"]
    assert "has no SpMV" in warnings and "has no Count" in warnings
