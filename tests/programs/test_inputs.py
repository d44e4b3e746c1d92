"""Decks, index lists and matrices."""

import gzip
import json

import numpy as np
import pytest
import scipy.io
import scipy.sparse

from harness import (
    BACKENDS,
    BENCH,
    FAST,
    ROOT,
    SHARED,
    names,
    needs_shared,
    refusal_within,
    result,
    rows,
    run,
    unsanitized,
    write_deck,
)

ONE_WAY = ["--backend=openmp", "--allocator=default", *FAST[:2]]


def exported(tmp_path, *flags):
    run(BENCH, *flags, f"--export-deck={tmp_path / 'out.json'}")
    return json.loads((tmp_path / "out.json").read_text())


def test_names_of_decks_and_patterns(tmp_path):
    deck = write_deck(tmp_path, [{"pattern": [0]}, {"pattern": [1], "kernel": "SCATTER"}], "a.json")
    tail = "vec:0/block:0/manual_time"
    assert names(*ONE_WAY, f"--deck={deck}")[1] == f"Scatter/OpenMP/default/a.1/{tail}"
    assert names(*ONE_WAY, f"--deck={deck}", "--count=1e1")[0].endswith(f"a.0/count:10/{tail}")
    assert names(*ONE_WAY, "--pattern", "UNIFORM:8:4")[0].endswith(f"/UNIFORM-8-4/{tail}")
    assert names(*ONE_WAY, "--pattern=0,4", "--count=1024")[0].endswith(f"/list/{tail}")
    assert names(*ONE_WAY, "--pattern=0,4", "--delta", "-8", "--random")[0].endswith(
        f"/list/delta:-8/random:1/{tail}"
    )


@pytest.mark.parametrize("backend", BACKENDS)
def test_every_kernel_counts_bytes_as_spatter_does(tmp_path, backend):
    sides = {"pattern-gather": [1, 0, 1], "pattern-scatter": "0,1,1"}
    entries = [
        {"kernel": "gather", "pattern": "MS1:8:4:32"},
        {"kernel": "scatter", "pattern": [0, 0], "atomic-writes": True},
        {"kernel": "sg", **sides},
        {"kernel": "multigather", "pattern": [5, 9], "pattern-gather": [1, 0, 1]},
        {"kernel": "multiscatter", "pattern": [5, 9], "pattern-scatter": [1]},
        {"kernel": "scatteradd", "pattern": [0, 1], "delta": 1},
    ]
    deck = write_deck(tmp_path, entries)
    found = rows(*ONE_WAY, f"--backend={backend}", f"--deck={deck}", "--count=100", "--vec=1")
    assert [(row["name"].split("/")[0], row["bytes_moved"] / 100) for row in found] == [
        ("Gather", 64),
        ("ScatterAtomic", 16),
        ("GS", 48),
        ("GatherMulti", 24),
        ("ScatterMulti", 8),
        ("ScatterAdd", 16),
    ]
    assert ["several writers" in row["label"] for row in found[:3]] == [False, True, True]
    assert "atomic adds" in found[-1]["label"]


def test_entries_that_cannot_run_are_skipped_and_the_rest_summarised(tmp_path):
    entries = [
        {"pattern": [0], "morton": 2},
        {"pattern": [0], "count": 2**40},
        {"pattern": [0], "backend": "cuda"},
        {"pattern": [0, 8_800_000_000_000], "count": 1},
        {"pattern": [0], "morton": 0, "omp-threads": 1, "runs": 13, "local-work-size": 64},
    ]
    flags = [*ONE_WAY[1:], "--benchmark_filter=OpenMP", f"--deck={write_deck(tmp_path, entries)}"]
    report = result(*flags)
    reasons = [row["reason"] for row in report["not_measured"]]
    assert reasons[0] == "key 'morton' is not implemented"
    assert "needs 65.1 TiB" in reasons[1]
    assert "asks for CUDA" in reasons[2]
    huge, last = report["benchmarks"]
    assert "compressed" in huge["label"]
    assert any("were left out" in text for text in report["context"]["warnings"])
    assert (last["iterations"] % 13, "/block:64/" in last["name"]) == (0, True)
    assert "Harmonic mean" in run(BENCH, *flags).stdout


def test_index_lists_in_every_format(tmp_path):
    indices = np.array([5, 0, 300, 5])
    np.save(tmp_path / "a.npy", indices.astype(">i2"))
    np.save(tmp_path / "b.npy", indices.astype("uint32").reshape(2, 2))
    np.savetxt(tmp_path / "c.txt", indices)
    indices.astype("<i8").tofile(tmp_path / "d.sbin")
    (tmp_path / "e.json.gz").write_bytes(gzip.compress(b'{"pattern": [5,0,300,5], "count": 1}'))
    deck = exported(tmp_path, *[f"--deck={file}" for file in tmp_path.iterdir()])
    assert [(entry["pattern"], entry["count"]) for entry in deck] == [(list(indices), 1)] * 5
    np.save(tmp_path / "f.npy", indices.astype(float))
    assert "astype" in run(BENCH, f"--deck={tmp_path / 'f.npy'}", code=2).stderr


@unsanitized
def test_limits_are_met_with_a_refusal_under_ulimit(tmp_path):
    def refusal(*flags):
        return refusal_within(600 << 20, *flags)

    (tmp_path / "deep.json").write_text('{"pattern":' + "[" * 10**6)
    assert "list cannot hold a list" in refusal(f"--deck={tmp_path / 'deep.json'}")
    (tmp_path / "bomb.json.gz").write_bytes(gzip.compress(b"[" + b" " * (20 << 20)))
    assert "past the limit" in refusal(f"--deck={tmp_path / 'bomb.json.gz'}")
    with (tmp_path / "large.sbin").open("wb") as file:
        file.truncate(3 << 30)
    assert "past the limit of 2 GiB" in refusal(f"--deck={tmp_path / 'large.sbin'}")
    assert "past the limit" in refusal("--pattern=UNIFORM:2^29:1")
    assert "not enough memory" in refusal("--pattern=UNIFORM:2^28:1")


def test_the_examples_run():
    decks = [f"--deck={file}" for file in (ROOT / "examples/decks").glob("*.json")]
    report = result(*ONE_WAY, *decks, "--count=100")
    assert len(report["benchmarks"]) > len(decks) > 0
    assert report["not_measured"] == []


@needs_shared
@pytest.mark.parametrize("name", ["amg", "lulesh", "nekbone"])
def test_application_decks_run_whole(name):
    deck = SHARED / f"decks/v2/{name}.json"
    found = rows(*ONE_WAY, f"--deck={deck}")
    entries = json.loads(deck.read_text())
    assert [row["bytes_moved"] for row in found] == [
        8 * len(e["pattern"]) * e["count"] for e in entries
    ]


@needs_shared
def test_every_shared_deck_runs_shortened():
    for deck in SHARED.glob("decks/*/*.json"):
        if "pointer" in deck.name:
            assert "git lfs pull" in run(BENCH, f"--deck={deck}", code=2).stderr
        else:
            assert (
                result(*ONE_WAY, f"--deck={deck}", "--count=3", "--impl=plain")["not_measured"]
                == []
            )


@needs_shared
@pytest.mark.parametrize("name", sorted(file.name for file in SHARED.glob("matrices/*.mtx")))
def test_matrices_agree_with_scipy(tmp_path, name):
    file = SHARED / "matrices" / name
    # Older SciPy wants an exact banner, and no blank lines.
    lines = [line.strip() for line in file.read_text().splitlines() if line.strip()]
    (tmp_path / "clean.mtx").write_text("\n".join(["%%" + lines[0].lstrip("%"), *lines[1:], ""]))
    matrix = scipy.io.mmread(tmp_path / "clean.mtx")
    csr = scipy.sparse.csr_matrix(
        matrix if scipy.sparse.issparse(matrix) else np.ones(matrix.shape)
    )
    csr.sort_indices()
    if csr.nnz == 0:
        assert "no entries" in run(BENCH, f"--matrix={file}", code=2).stderr
        return
    assert [entry["pattern"] for entry in exported(tmp_path, f"--matrix={file}")] == [
        list(csr.indices)
    ] * 3
    assert [row["name"].split("/")[::3][:2] for row in rows(*ONE_WAY, f"--matrix={file}")] == [
        ["Gather", file.name],
        ["ScatterAdd", file.name],
        ["SpMV", file.name],
    ]
