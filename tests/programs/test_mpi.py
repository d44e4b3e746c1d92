"""Several ranks: bytes add up, and a failure on one ends them all."""

import os

import pytest

from harness import (
    BACKENDS,
    BENCH,
    FAST,
    FAULTY,
    SPATTER,
    STANDIN,
    cached,
    result,
    run,
    strict_json,
    unsanitized,
    write_deck,
)

MPIEXEC = cached("MPIEXEC_EXECUTABLE")
HAS_MPI = "libmpi" in run("ldd", BENCH).stdout and os.path.isfile(MPIEXEC)
pytestmark = [pytest.mark.skipif(not HAS_MPI, reason="built without MPI"), unsanitized]

# Open MPI's; MPICH needs none.
os.environ |= {
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_rmaps_base_oversubscribe": "1",
    "PRTE_MCA_rmaps_default_mapping_policy": ":oversubscribe",
    "OMPI_MCA_btl": "self,vader",
    "OMPI_MCA_mpi_yield_when_idle": "1",
}
GATHER = ["--kernel=gather", "--allocator=default", "--elements=65537", "--vec=8", *FAST]


def on(ranks):
    return [MPIEXEC, "-n", ranks]


@pytest.mark.parametrize("backend", BACKENDS)
@pytest.mark.parametrize("scaling", ["weak", "strong"])
@pytest.mark.parametrize("ranks", [2, 4])
def test_bytes_add_up(tmp_path, ranks, scaling, backend):
    out = tmp_path / "r.json"
    flags = [f"--backend={backend}", f"--scaling={scaling}", "--tdp=100", f"--benchmark_out={out}"]
    assert run(*on(ranks), BENCH, *GATHER, *flags, timeout=120).stdout.count("Gather/") == 1
    report = strict_json(out.read_text())
    (row,) = report["benchmarks"]
    assert f"/ranks:{ranks}/" in row["name"]
    assert ("scaling:strong" in row["name"]) == (scaling == "strong")
    assert row["bytes_moved"] == 16 * 65537 * (ranks if scaling == "weak" else 1)
    least, mean, most = (row[f"rank_{which}_bytes_per_second"] for which in ("min", "mean", "max"))
    assert least <= mean <= most
    assert f"on {report['context']['hosts'][0]}" in row["label"]
    assert row["watts"] == 100  # one node


def test_a_deck_is_sliced_and_the_baseline_is_shared(tmp_path):
    entries = [{"pattern": "UNIFORM:9:1", "count": 100}, {"pattern": [0]}]
    flags = ["--backend=openmp", "--allocator=padded", f"--deck={write_deck(tmp_path, entries)}"]
    report = result(
        *flags, "--scaling=strong", "--benchmark_min_time=0", launcher=on(2), timeout=300
    )
    assert report["benchmarks"][0]["bytes_moved"] == 7200
    assert report["benchmarks"][0]["stream_bytes_per_second"] > 0
    assert "cannot be split" in report["not_measured"][0]["reason"]


@pytest.mark.skipif(not STANDIN.exists(), reason="built without the CUDA stand-in")
def test_ranks_take_cards_in_turn_and_say_when_they_share_one():
    def label(fault):
        flags = [*GATHER, "--backend=cuda", "--elements=64", "--impl=plain", "--benchmark_dry_run"]
        options = {"launcher": on(2), "env": {"CUDA_STANDIN_FAULT": fault}, "timeout": 120}
        return result(*flags, program=STANDIN, **options)["benchmarks"][0]["label"]

    assert "shared card" in label("")
    assert "shared card" not in label("twin-devices")
    assert "shared card" in label("two-devices")  # a row never mixes models


def test_spatter_prints_the_mpi_columns():
    heading, row = run(
        *on(2), SPATTER, "-b", "openmp", "-pUNIFORM:8:1", "-v0", timeout=120
    ).stdout.splitlines()
    assert heading[15:45].strip() == "average bytes per rank"
    _, each, total, _, mean, summed = map(float, row.split())
    assert (each, total, summed) == (65536, 131072, pytest.approx(2 * mean, rel=1e-4))


@pytest.mark.parametrize(
    ("fault", "code", "status"),
    [("wrong-index", 1, "failed"), ("throw", 1, "failed"), ("out-of-memory", 0, "skipped")],
)
def test_trouble_on_one_rank_is_agreed(fault, code, status):
    flags = ["--backend=openmp", *GATHER, "--stride=2,3"]
    environment = {"FAULT": fault, "FAULT_RANK": 1}
    report = result(*flags, program=FAULTY, launcher=on(2), code=code, env=environment, timeout=120)
    assert ["stride:3" in row["name"] for row in report["benchmarks"]] == [True]
    assert report["not_measured"][0]["status"] == status
    assert report["not_measured"][0]["reason"].startswith("rank 1 on ")


def test_a_killed_rank_ends_the_others():
    environment = {"FAULT": "crash", "FAULT_RANK": 1}
    flags = ["--backend=openmp", *GATHER, "--stride=2"]
    assert run(*on(2), FAULTY, *flags, code=None, env=environment, timeout=120).returncode != 0


def test_bad_usage_on_any_rank_exits_2():
    flags = [BENCH, "--backend=openmp", *GATHER]
    for extra, message in [("--stride=x", "rank 1 on"), ("--stride=2", "different flags")]:
        assert (
            message in run(*on(1), *flags, ":", "-n", 1, *flags, extra, code=2, timeout=120).stderr
        )
    done = run(*on(2), *flags, "--benchmark_enable_random_interleaving", code=2, timeout=120)
    assert done.stderr.count("different cases") == 1
