"""Chase and --sweep=machine."""

import re

import pytest

from harness import BACKENDS, BENCH, FAST, STANDIN, names, result, rows, run

ONCE = ["--stream=10000", "--benchmark_dry_run"]


@pytest.mark.parametrize("backend", BACKENDS)
def test_a_chase_counts_eight_bytes_for_each_step(backend):
    found = rows(f"--backend={backend}", "--elements=4099", "--chains=1,2,5", *FAST)
    assert [row["name"] for row in found] == [
        f"Chase/{backend}/default/cycle/worksets:1/n:4099/chains:{k}/manual_time" for k in (1, 2, 5)
    ]
    for row in found:
        assert row["bytes_per_second"] == pytest.approx(8 * row["items_per_second"])
        assert "fits in cache" in row["label"]


def test_each_thread_follows_its_own_chains():
    one, three = rows("--backend=openmp", "--elements=4096", "--chains=4", "--threads=1,3", *ONCE)
    assert three["bytes_moved"] == 3 * one["bytes_moved"]
    assert three["ns_per_access"] == pytest.approx(3e9 / three["items_per_second"])


@pytest.mark.skipif(not STANDIN.exists(), reason="CUDA is not built")
def test_a_gpu_gives_each_chain_a_thread():
    found = rows("--backend=cuda", "--elements=8192", "--chains=1,1500", *ONCE, program=STANDIN)
    assert [row["bytes_moved"] % (8 * k) for row, k in zip(found, (1, 1500), strict=True)] == [0, 0]
    flags = ["--backend=cuda", "--elements=8192", "--chains=1", "--l2-persist", *ONCE]
    assert "no source to keep" in run(STANDIN, *flags, code=2).stderr


def test_too_many_chains_are_skipped_with_the_cause():
    document = result("--backend=openmp", "--elements=512,1Mi", "--chains=100,2000", *ONCE)
    assert len(document["benchmarks"]) == 1
    reasons = [entry["reason"] for entry in document["not_measured"]]
    assert "100 chains need as many lines" in reasons[0]
    assert "at most 1024 chains" in reasons[2]
    assert "--chains" in run(BENCH, "--chains=0", code=2).stderr


def test_the_machine_sweep_has_the_same_footprints_for_every_curve():
    listed = names("--sweep=machine", "--backend=openmp")

    def values(pattern, scale=1):
        return sorted(scale * int(m[1]) for name in listed if (m := re.search(pattern, name)))

    footprints = [4096 << doubling for doubling in range(19)]
    assert values(r"cycle/n:(\d+)/chains:1/", 8) == footprints
    assert values(r"cycle/pages:base/n:(\d+)/chains:1/", 8) == footprints
    assert values(r"Gather/OpenMP/default/.*/n:(\d+)/stride:8/rand:100", 64) == footprints
    assert values(r"Copy/OpenMP/default/.*/n:(\d+)/", 8) == footprints
    assert values(r"cycle/n:134217728/chains:(\d+)") == [1, 2, 4, 8, 12, 16, 24, 32, 48, 64]
