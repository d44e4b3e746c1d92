"""--explain, as users run it. scripts/explain-trials tries what depends on time."""

import json
import random

import numpy as np
import pytest

from harness import BENCH, FAULTY, ROOT, STANDIN, needs, needs_opencl, result, run, write_deck

QUICK = ["--explain", "--stream=10000", "--benchmark_min_time=3x"]
CPU = ["--backend=openmp", "--threads=2", *QUICK]


@pytest.fixture
def edges(tmp_path):
    """A ring of 3000 nodes, whose nodes and edges come in no order."""
    shuffler = np.random.default_rng(1)
    nodes = shuffler.permutation(3000)
    ends = shuffler.permutation(np.stack([nodes, np.roll(nodes, 1)], axis=1))
    np.save(tmp_path / "edges.npy", ends.astype(np.int32))
    return tmp_path / "edges.npy"


def tried(document):
    return {change["change"] for change in document["explanations"][0]["changes"]} - {"combined"}


def test_each_change_is_a_checked_row_against_the_plain_loop_on_base_pages(edges, tmp_path):
    flags = [f"--deck={edges}", "--kernel=GSAdd", "--fields=3", "--index=i32", *CPU]
    done = run(BENCH, *flags, f"--benchmark_out={tmp_path}/r.json")
    document = json.loads((tmp_path / "r.json").read_text())
    (explanation,) = document["explanations"]
    given, *changed = document["benchmarks"]
    assert given["name"] == explanation["name"]
    assert "/edges.0/fields:3/impl:plain/index:i32/omp_threads:2/pages:base/" in given["name"]
    assert tried(document) == {
        "sort",
        "renumber",
        "aos",
        "f32",
        "huge-pages",
        "prefetch",
        "padded",
        "owned",
        "private",
    }
    speedups = [change["speedup"] for change in explanation["changes"]]
    assert speedups == sorted(speedups, reverse=True)

    rows = {row["name"].split("change:")[1].split("/")[0]: row for row in changed}
    assert len(rows) == len(speedups)
    for change in explanation["changes"]:
        for key in ("speedup", "speedup_low", "speedup_high"):
            assert change[key] == rows[change["change"]][key]
    assert "width:3" in rows["aos"]["name"] and "fields" not in rows["aos"]["name"]
    assert rows["f32"]["bytes_moved"] == given["bytes_moved"] / 2
    assert "atomic adds" in given["label"] and "atomic" not in rows["private"]["label"]
    assert len({row["label"] for row in (given, rows["sort"], rows["renumber"])}) == 3  # digests

    words = " ".join(done.stdout.split())
    assert "6000 in rows of 2, to 3000 distinct elements; 100% of each line is used" in words
    assert explanation["evidence"] in words and "leaves out your loop's arithmetic" in words
    assert "timing 9 changes" in done.stderr
    assert max(map(len, done.stdout.splitlines())) <= 100


@pytest.mark.parametrize(
    ("flags", "changes"),
    [
        ("--kernel=gather --rows=999 --elements=500 --width=4 --type=f32", "renumber soa i32"),
        ("--kernel=gathersum --rows=999 --elements=500 --bag=7 --index=i32", "renumber f32"),
        ("--kernel=gathermulti --elements=500 --rand=100", "renumber f32 i32"),
        ("--pattern=5,0,5,9 --count=300 --kernel=scatteradd", "f32 i32 owned private"),
        ("--pattern=5,0,5,9 --count=3 --delta=0 --kernel=gs", "renumber f32 i32"),
    ],
)
def test_only_the_changes_that_apply_are_tried(flags, changes):
    document = result(
        *flags.split(),
        *CPU,
        "--pages=huge",
        "--impl=scalar,simd",
        "--allocator=padded",
        "--benchmark_filter=impl:" + ("simd" if "width" in flags or "bag" in flags else "scalar"),
    )
    assert tried(document) == {"sort", *changes.split()}
    assert not [entry for entry in document["not_measured"] if entry["status"] == "failed"]


def test_adds_that_meet_are_taken_to_be_serial_unless_the_user_says(edges, tmp_path):
    flags = [f"--deck={edges}", "--kernel=ScatterAdd", "--backend=openmp", *QUICK]
    two = {"OMP_NUM_THREADS": 2}
    text = run(BENCH, *flags, f"--benchmark_out={tmp_path}/r.json", env=two).stdout
    document = json.loads((tmp_path / "r.json").read_text())
    given, *changed = document["benchmarks"]
    assert "/omp_threads:1/" in given["name"] and "atomic adds" not in given["label"]
    needs = {change["change"]: change["needs"] for change in document["explanations"][0]["changes"]}
    ways = {name for name, need in needs.items() if need == "a loop that is serial today"}
    assert ways == {"atomic", "owned", "private"}
    for row in changed:
        is_way = row["name"].split("change:")[1].split("/")[0] in ways
        assert ("/omp_threads:1/" in row["name"]) != is_way
    assert "taken to be serial" in text

    document = result(*flags, "--adds=atomic", env=two)
    assert "atomic adds" in document["benchmarks"][0]["label"]
    assert {"owned", "private"} <= tried(document) and "atomic" not in tried(document)
    assert {change["needs"] for change in document["explanations"][0]["changes"]} == {None}


def test_reordering_keeps_rows_of_any_length_whole(tmp_path):
    entry = {
        "kernel": "SpMV",
        "pattern": [9, 8, 7, 1, 5, 4],
        "offsets": [0, 3, 3, 4, 6],
        "count": 1,
    }
    (tmp_path / "a.json").write_text(json.dumps(entry))
    flags = [f"--deck={tmp_path}/a.json", *CPU]
    run(BENCH, *flags, f"--export-permutations={tmp_path}", f"--export-deck={tmp_path}/b.json")
    assert list(np.load(tmp_path / "a.0.sort.rows.npy")) == [2, 3, 0]
    assert json.loads((tmp_path / "b.json").read_text())[1]["pattern"] == [1, 5, 4, 9, 8, 7]
    document = result(*flags)
    assert {"sort", "renumber"} <= tried(document) and not document["not_measured"]


def test_an_ordered_list_is_told_that_sorting_gains_nothing():
    text = run(BENCH, "--kernel=gather", "--elements=4096", "--stride=2", *CPU).stdout
    assert "sorting gains nothing" in text and "50% of each line" in text
    (idle,) = [line for line in text.splitlines() if "No difference" in line]
    assert "sort" in " ".join(text[text.index(idle) :].split("The list")[0].split())


def test_on_a_planted_clock_the_limit_the_gains_and_their_product_are_found():
    flags = ["--kernel=gather", "--elements=4096", "--rand=100", *CPU]
    (explanation,) = result(*flags, program=FAULTY, env={"FAULT": "model"})["explanations"]
    assert explanation["limit"] == "tlb" and "3.00x as fast" in explanation["evidence"]
    gains = [(change["change"], round(change["speedup"], 6)) for change in explanation["changes"]]
    assert gains[:3] == [("combined", 6), ("huge-pages", 3), ("f32", 2)]
    assert {gain for _, gain in gains[3:]} == {1}


def test_a_change_that_cannot_run_is_skipped_alone(tmp_path):
    entry = {"kernel": "ScatterAdd", "pattern": [0] * 8, "delta": 0, "count": 2**20 + 1}
    document = result(f"--deck={write_deck(tmp_path, [entry])}", *QUICK, "--backend=serial")
    (skipped,) = document["not_measured"]
    assert "change:f32" in skipped["name"] and "cannot hold the exact sum" in skipped["reason"]
    assert "i32" in tried(document) and "f32" not in tried(document)


def test_a_wrong_result_is_not_explained():
    flags = ["--kernel=gather", "--elements=4096", "--stride=2", *CPU]
    document = result(*flags, program=FAULTY, env={"FAULT": "wrong-index"}, code=1)
    assert not document["benchmarks"] and not document.get("explanations")
    assert document["not_measured"][0]["status"] == "failed"


@needs_opencl
def test_the_hosts_cpus_are_explained_once_unless_opencl_is_asked_for():
    flags = ["--kernel=gather", "--elements=4096", "--rand=100", *QUICK]
    assert [e["name"].split("/")[1] for e in result(*flags)["explanations"]].count("OpenMP") == 1
    assert {"sort", "prefetch", "huge-pages"} <= tried(result(*flags, "--backend=opencl"))


@pytest.mark.skipif(not STANDIN.exists(), reason="CUDA is not built")
def test_a_gpu_gets_the_changes_that_apply_there():
    flags = ["--kernel=scatteradd", "--rows=50", "--elements=300", "--fields=2", "--backend=cuda"]
    document = result(*flags, *QUICK, program=STANDIN)
    assert tried(document) == {"sort", "renumber", "aos", "f32", "i32", "padded"}
    assert document["explanations"][0]["limit"] in {"latency", "bandwidth", "contention", "core"}


def exported(folder, *flags):
    """The deck's lists by their change, and a reader of the permutations."""
    run(
        BENCH,
        *flags,
        "--explain",
        f"--export-deck={folder}/d.json",
        f"--export-permutations={folder}/p",
    )
    deck = json.loads((folder / "d.json").read_text())
    lists = {entry["name"].partition("change:")[2]: np.array(entry["pattern"]) for entry in deck}
    return lists, lambda ending: np.load(next((folder / "p").glob(f"*.{ending}.npy")))


def test_the_permutations_turn_the_mesh_into_the_exported_lists(edges, tmp_path):
    lists, permutation = exported(tmp_path, f"--deck={edges}")
    ends = np.load(edges)
    assert (lists[""] == ends.ravel()).all()
    assert (lists["sort"] == ends[permutation("sort.rows")].ravel()).all()
    old_numbers = permutation("renumber.elements")[lists["renumber"]]
    assert (old_numbers == ends[permutation("renumber.rows")].ravel()).all()
    assert np.abs(np.diff(lists["renumber"].reshape(-1, 2))).max() <= 2


@pytest.mark.parametrize("form", ["matrix", "padded table"])
def test_rows_of_different_lengths_stay_whole(form, tmp_path):
    shuffler = random.Random(1)
    rows = [sorted(shuffler.sample(range(40), shuffler.randint(1, 4))) for _ in range(30)]
    if form == "matrix":
        text = "".join(f"{r} {column}\n" for r, row in enumerate(rows) for column in row)
        (tmp_path / "m.txt").write_text(text)
        flags = [f"--matrix={tmp_path}/m.txt"]
    else:
        np.save(tmp_path / "m.npy", [(row + [-1] * 4)[:4] for row in rows])
        flags = [f"--deck={tmp_path}/m.npy", "--fill=-1"]
    lists, permutation = exported(tmp_path, *flags)
    assert [rows[r] for r in permutation("sort.rows")] == sorted(rows, key=min)
    assert lists["sort"].tolist() == [index for row in sorted(rows, key=min) for index in row]


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--explain", "needs a pattern"),
        ("--explain --kernel=copy --elements=99", "Copy is none"),
        ("--explain --elements=1Gi --kernel=gather", "past the limit"),
        ("--explain --pattern=1 --benchmark_dry_run", "3 passes or more"),
        ("--explain --pattern=1 --take-turns", "cannot go with"),
        ("--explain --pattern=1 --worksets=2", "one workset"),
        ("--explain --pattern=1 --l2-persist", "--l2-persist"),
        ("--pattern=1 --export-permutations=p", "needs --explain"),
        ("--explain --kernel=gather --elements=8,9 --export-permutations=p", "select one"),
    ],
)
def test_what_cannot_be_explained_is_refused(flags, cause, tmp_path):
    assert cause in run(BENCH, *flags.split(), code=2, cwd=tmp_path).stderr
    assert not list(tmp_path.iterdir())


@needs("gcc")
@pytest.mark.parametrize("name", ["edges", "spmv", "deposit"])
def test_an_example_has_the_changes_that_are_tried_for_its_list(name, tmp_path):
    source = ROOT / "examples/programs" / f"{name}.c"
    run("gcc", "-O1", "-fopenmp", source, "-o", tmp_path / name, "-lm")
    run(tmp_path / name, "--accesses=2000", f"--save={name}.npy", cwd=tmp_path)
    table = run(tmp_path / name, "all", "--accesses=2000", "--rounds=1").stdout.splitlines()
    (command,) = [line for line in source.read_text().splitlines() if "spatter_bench --" in line]
    document = result(*command.split()[2:], *CPU, cwd=tmp_path)
    assert tried(document) - {"padded", "owned"} == {line.split()[0] for line in table[3:]}


def test_rows_are_exported_by_their_numbers_in_the_file(tmp_path):
    matrix = tmp_path / "m.mtx"
    matrix.write_text("%%MatrixMarket matrix coordinate pattern general\n3 3 2\n1 3\n3 1\n")
    flags = [f"--matrix={matrix}", "--kernel=Gather", "--explain"]
    run(BENCH, *flags, f"--export-permutations={tmp_path}")
    assert list(np.load(tmp_path / "m.mtx.sort.rows.npy")) == [2, 0]
