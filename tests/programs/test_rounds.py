"""What is compared takes turns, and the times are real."""

import json
import os
import re
import subprocess
import time
from pathlib import Path
from statistics import median

import pytest

from harness import BACKENDS, BENCH, FAST, FAULTY, SMALL, result, rows, unsanitized


@pytest.mark.parametrize("backend", BACKENDS)
def test_reported_times_agree_with_a_clock_outside_the_program(backend):
    flags = [f"--backend={backend}", "--kernel=gather", "--elements=1Mi", "--rand=100", *FAST]
    flags += ["--allocator=default", "--impl=plain", "--energy=off"]

    def seconds(*more):
        start = time.monotonic()
        (row,) = rows(*flags, *more)
        return row["iterations"] * row["real_time"] / 1e9, time.monotonic() - start

    reported, elapsed = seconds("--benchmark_min_time=2")
    assert 2 <= reported <= elapsed
    assert reported > elapsed / 20  # loose: it is to catch a wrong unit, on a busy machine


def test_padded_carries_its_speedup_over_its_own_impl():
    found = rows(*SMALL, "--impl=plain,scalar")
    assert ["speedup" in row for row in found] == [False, True] * 2
    for row in found:
        assert (
            row["bytes_per_second_low"] <= row["bytes_per_second"] <= row["bytes_per_second_high"]
        )
        assert 0 <= row["repeated_rounds"] == found[0]["repeated_rounds"] <= 8
    assert found[1]["speedup_low"] <= found[1]["speedup"] <= found[1]["speedup_high"]
    assert "speedup" not in rows(*SMALL, "--benchmark_filter=padded")[0]


@pytest.mark.skipif(not Path("/proc/self/schedstat").exists(), reason="Linux does not say")
def test_a_case_that_shares_its_core_is_measured_again_and_marked():
    pin = ["taskset", "-c", str(min(os.sched_getaffinity(0)))]
    flags = [*SMALL, "--impl=plain", "--benchmark_min_time=0.02", "--allocator=default"]
    flags += ["--stride=" + ",".join(map(str, range(1, 25)))]
    with subprocess.Popen([*pin, "sh", "-c", "while :; do :; done"]) as other:
        try:
            found = rows(*flags, launcher=pin)
            exact = rows(*flags, "--benchmark_min_time=200x", launcher=pin)
        finally:
            other.kill()
    assert median(row["cpu_wait_pct"] for row in found) > 10
    assert 0 < max(row["repeated_setups"] for row in found) <= 3
    assert {row["repeated_setups"] for row in exact} == {0}


def test_a_backend_that_does_nothing_after_the_warm_up_fails_the_check():
    flags = [*SMALL, "--stride=2", "--impl=plain"]
    report = result(*flags, program=FAULTY, code=1, env={"FAULT": "idle", "FAULT_AFTER": 4})
    assert [case["reason"][:12] for case in report["not_measured"]] == ["wrong result"] * 2


def test_threads_that_start_late_make_neither_a_slow_row_nor_a_loss():
    flags = [*SMALL, "--stride=2", "--impl=plain"]
    default, padded = rows(*flags, program=FAULTY, env={"FAULT": "late-start", "FAULT_AFTER": 1})
    assert 100 < default["real_time"] < 125
    assert padded["speedup"] == pytest.approx(1)


def test_typed_lists_of_one_name_differ_in_their_digests():
    def digest(pattern):
        (row,) = rows("--backend=openmp", "--allocator=default", f"--pattern={pattern}", *FAST)
        return re.search(r"digest:[0-9a-f]{16}", row["label"])[0]

    assert digest("0,4,8") == digest("0, 4, 8") != digest("0,8,4")


@unsanitized
def test_a_baseline_that_does_not_fit_beside_a_case_is_measured_around_it():
    flags = ["--backend=openmp", "--kernel=gather", "--stride=16", "--impl=plain", "--threads=1"]
    cache = result(*SMALL)["context"]["devices"][0]["cache_bytes"]
    if int(cache) > 64 << 20:
        pytest.skip("this machine's baseline is larger than the case")
    launcher = ["prlimit", f"--as={1000 << 20}"]
    found = rows(*flags, "--benchmark_dry_run", launcher=launcher)
    assert [row["stream_bytes_per_second"] > 0 for row in found] == [True, True]


def test_another_program_can_ask_for_turns():
    name = (
        "Gather/OpenMP/padded/uniform/worksets:1/n:4096/stride:2/rand:0/vec:0/block:0/manual_time"
    )

    def answers(program, **variables):
        script = f"open {name}\nturn\nturn\nclose\n"
        command = ["env", *(f"{k}={v}" for k, v in variables.items()), program, *SMALL]
        text = subprocess.check_output(
            [*command, "--stride=2", "--take-turns"], input=script, text=True
        )
        return [json.loads(line) for line in text.splitlines()]

    greeting, opened, first, second, closed = answers(BENCH)
    assert name in greeting["cases"]
    assert (opened["label"][:5], closed) == ("impl:", {"status": "ok"})
    assert first["seconds"] > 0 < second["seconds"]
    assert answers(FAULTY, FAULT="wrong-index")[-1]["status"] == "failed"
