"""Meshes and graphs from arrays: however they were saved, and with the permutations applied."""

import json

import numpy as np
import pytest

from harness import BENCH, FAST, names, rows, run

NODES, EDGES = 300, 900
ONE_ROW = ["--backend=openmp", "--allocator=default", "--impl=plain", *FAST]


@pytest.fixture
def edges():
    """A band, with its nodes and its edges shuffled."""
    chance = np.random.default_rng(1)
    first = chance.integers(0, NODES - 4, EDGES)
    return chance.permutation(NODES)[np.stack([first, first + chance.integers(1, 5, EDGES)], 1)]


def every_way(folder, edges):
    for way in ("tall", "wide", "view", "csv"):
        (folder / way).mkdir()
    np.save(folder / "tall/mesh.npy", edges)
    np.save(folder / "wide/mesh.npy", np.ascontiguousarray(edges.T))
    np.save(folder / "view/mesh.npy", np.ascontiguousarray(edges.T).T)
    np.savetxt(folder / "csv/mesh.csv", edges, fmt="%d", delimiter=",")
    return sorted(folder.glob("*/mesh.*"))


def permutations(folder, *flags):
    run(BENCH, *flags, "--explain", f"--export-permutations={folder}")
    return {
        file.name.split(".", 1)[1].removeprefix("0."): np.load(file) for file in folder.iterdir()
    }


def sums(edges, x):
    out = np.zeros_like(x)
    np.add.at(out, edges[:, 1], x[edges[:, 0]])
    return out


@pytest.mark.parametrize("meaning", ["cells", "pairs"])
def test_every_way_to_save_a_mesh_gives_the_same_rows_and_permutations(tmp_path, edges, meaning):
    found = []
    for file in every_way(tmp_path, edges):
        flags = [f"--deck={file}", f"--as={meaning}"]
        (row,) = rows(*flags, *ONE_ROW)
        p = permutations(file.parent / "p", *flags)
        found.append((row["name"], row["label"].split("digest:")[1], {k: list(p[k]) for k in p}))
    assert found[1:] == found[:1] * 3

    x = np.random.default_rng(2).random(NODES)
    assert np.allclose(sums(edges[p["sort.rows.npy"]], x), sums(edges, x))
    old = p["renumber.elements.npy"]
    new = np.empty(old.max() + 1, int)
    new[old] = np.arange(len(old))
    renumbered = new[edges[p["renumber.rows.npy"]]]
    assert np.allclose(sums(renumbered, x[old]), sums(edges, x)[old])
    assert np.ptp(renumbered, axis=1).max() < 16


def test_two_files_are_the_pairs_of_one(tmp_path, edges):
    for name, array in {"pairs": edges, "src": edges[:, 0], "dst": edges[:, 1]}.items():
        np.save(tmp_path / f"{name}.npy", array.astype(np.int32))
    sides = [f"--pattern-gather={tmp_path}/src.npy", f"--pattern-scatter={tmp_path}/dst.npy"]
    (two,), (one,) = (
        rows(*sides, *ONE_ROW),
        rows(f"--deck={tmp_path}/pairs.npy", "--as=pairs", *ONE_ROW),
    )
    assert two["name"].startswith("GSAdd/OpenMP/default/src_dst/impl:plain/index:i32/")
    assert two["label"].split("digest:")[1] == one["label"].split("digest:")[1]
    assert all(
        name.startswith("GS/") and "index" not in name
        for name in names(*sides, "--kernel=GS", "--index=i64")
    )
    assert "an input" in run(BENCH, *sides, f"--benchmark_out={tmp_path}/dst.npy", code=2).stderr
    np.save(tmp_path / "dst.npy", edges[1:, 1])
    assert "899 indices, but" in run(BENCH, *sides, code=2).stderr


def test_advice_on_huge_ids_is_about_their_own_order(tmp_path):
    np.save(tmp_path / "ids.npy", np.random.default_rng(3).integers(0, 10**12, 300))
    out = tmp_path / "r.json"
    flags = ["--explain", "--backend=openmp", "--stream=10000", "--benchmark_min_time=3x"]
    said = run(BENCH, f"--deck={tmp_path}/ids.npy", *flags, f"--benchmark_out={out}").stdout
    result = json.loads(out.read_text())
    assert "order already" not in said.lower()
    assert not any("change:i32" in row["name"] for row in result["benchmarks"])
    assert str(tmp_path) not in out.read_text()
