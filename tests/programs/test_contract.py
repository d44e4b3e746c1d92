"""Names, counters, formats and exit codes."""

import csv
import io
import re
import resource
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from harness import (
    BACKENDS,
    BENCH,
    FAST,
    FAULTY,
    SMALL,
    has_device,
    names,
    needs_opencl,
    result,
    rows,
    run,
    strict_json,
    unsanitized,
    write_deck,
)

COMPARE_PY = [
    Path("/usr/share/benchmark/compare.py"),
    Path(sys.prefix, "share/googlebenchmark/tools/compare.py"),
]


def test_both_allocators_have_the_same_cases():
    listed = names("--backend=openmp")
    padded = {name.replace("/padded/", "/default/") for name in listed if "/padded/" in name}
    assert padded == {name for name in listed if "/default/" in name}
    assert "VectorAdd/OpenMP/offset/dense/n:32768/arrays:16/d:3/manual_time" in listed
    assert "VectorAdd/OpenMP/padded/dense/n:32768/arrays:32/manual_time" in listed


def test_options_stand_in_alphabetical_order_and_only_when_they_change_the_work():
    common = ["--backend=openmp", "--kernel=gs", "--allocator=padded", "--elements=1e3"]
    assert names(*common, "--impl=tuned", "--pages=huge", "--runs=3", "--seed=5") == [
        "GS/OpenMP/padded/uniform/n:1000/stride:1/rand:0/vec:0/block:0/manual_time"
    ]
    flags = ["--worksets=2", "--threads=1", "--seed=5", "--rand=9", "--bank-geometry=sx-aurora"]
    assert "/banks:1536x128/omp_threads:1/seed:5/worksets:2/n:" in names(*common, *flags)[0]


@pytest.mark.parametrize("backend", BACKENDS)
def test_counters_agree_with_each_other(backend):
    flags = ["--kernel=gather", "--elements=65536", "--stride=4", "--allocator=default"]
    report = result(f"--backend={backend}", *flags, "--stream=20000", "--tdp=50")
    (row,) = report["benchmarks"]
    assert [row["name"]] == names(f"--backend={backend}", *flags)
    assert (row["bytes_moved"], row["index_bytes"]) == (16 * 65536, 8 * 65536)
    assert row["line_bytes"] == (32 + 8 + 8) * 65536
    assert row["iterations"] >= 10
    best = row["best_bytes_per_second"]
    assert row["bytes_per_second"] == pytest.approx(1e9 * row["bytes_moved"] / row["real_time"])
    assert best >= row["bytes_per_second"]
    assert row["effective_bandwidth_pct"] == pytest.approx(100 * best / 20e9)
    assert row["bytes_per_joule"] == pytest.approx(best / 50)
    assert "fits in cache" not in row["label"]  # the worksets rotate
    assert report["context"]["spatter_format"] == "1"
    assert report["context"]["devices"][0]["energy_source"] == "--tdp 50 W"


def test_the_baseline_is_measured_and_padded_reuses_the_tuning():
    default, padded = rows("--backend=openmp", "--kernel=gather", "--elements=4096", "--energy=off")
    assert default["stream_bytes_per_second"] > 0
    assert "bytes_per_joule" not in default
    assert default["label"].split(";")[0] == padded["label"].split(";")[0]
    assert re.match(r"impl:[a-z-]+ vec:\d+ block:", default["label"])


def test_array_kernels_count_each_element_read_or_written():
    found = rows(*FAST, "--arrays=16", "--elements=1000", "--grid=8", "--allocator=default")
    assert {row["name"].split("/")[0]: row["bytes_moved"] / 8 for row in found} == {
        "VectorAdd": 17 * 1000,
        "CFlux": 18 * 512,
        "VFlux": 23 * 512,
        "Muscl": 5 * 512 + 10 * 5 * 64,
        "CFaceV": 4 * 8 * 60 + 16 * 7 * 36,
    }


@pytest.mark.skipif(not any(p.exists() for p in COMPARE_PY), reason="compare.py is not installed")
def test_google_benchmarks_compare_pairs_every_row(tmp_path):
    out, diff = tmp_path / "r.json", tmp_path / "diff.json"
    flags = ["--elements=4096", "--stride=1,8", "--rand=0,100", "--vec=0,4", *FAST]
    run(BENCH, "--benchmark_filter=Gather/OpenMP", f"--benchmark_out={out}", *flags)
    script = next(path for path in COMPARE_PY if path.exists())
    run(sys.executable, script, "-d", diff, "filters", out, "/default/", "/padded/")
    paired = [row for row in strict_json(diff.read_text()) if row["name"] != "OVERALL_GEOMEAN"]
    assert 2 * len(paired) == len(strict_json(out.read_text())["benchmarks"]) == 16


def test_google_benchmarks_flags():
    copy = ["--backend=openmp", "--kernel=copy", "--elements=64", "--allocator=default", *FAST]
    found = rows(*copy, "--benchmark_repetitions=3", "--benchmark_enable_random_interleaving")
    assert [row.get("aggregate_name") for row in found[2:]] == [
        None,
        "mean",
        "median",
        "stddev",
        "cv",
    ]
    assert found[-1]["index_bytes"] == 0
    assert len(rows(*copy, "--benchmark_repetitions=2", "--benchmark_report_aggregates_only")) == 4
    assert rows(*copy, "--benchmark_min_time=7x")[0]["iterations"] == 7
    assert rows(*copy, "--benchmark_dry_run")[0]["iterations"] == 1
    (row,) = rows(*copy, "--benchmark_min_time=0.01s", "--benchmark_time_unit=ms")
    assert (row["time_unit"], row["iterations"] * row["real_time"] >= 10) == ("ms", True)
    assert result(*copy, "--benchmark_context=site=a")["context"]["site"] == "a"
    assert len(rows(*SMALL, env={"BENCHMARK_FILTER": "-padded"})) == 1


def test_a_users_text_stays_text(tmp_path):
    deck = write_deck(tmp_path, [{"pattern": [0], "name": '"\x1b[31m\n'}], '=a "b.json')
    flags = ["--backend=openmp", "--impl=plain", "--allocator=default", f"--deck={deck}", *FAST]
    assert rows(*flags)[0]["label"].endswith('name: "\\x1b[31m\\x0a')
    assert "\x1b" not in run(BENCH, *flags).stdout
    (row,) = csv.DictReader(io.StringIO(run(BENCH, *flags, "--benchmark_format=csv").stdout))
    assert '/=a "b.0/' in row["name"]
    assert float(row["bytes_moved"]) == 8192


@pytest.mark.parametrize(
    ("flag", "message"),
    [
        ("--benchmark_filter=Gahter", "selects no case"),
        ("--benchmark_filter=(", "--benchmark_filter"),
        ("--benchmark_format=yaml", "none of console"),
        ("--benchmark_min_time=100ms", "number of seconds"),
        ("--benchmark_repetitions=0", "less than 1"),
        ("--benchmark_fitler=x", "nearest is --benchmark_filter"),
        ("--strde=2", "nearest is --stride"),
        ("--stride=", "needs a value"),
        ("--stride=1.5", "not a whole number"),
        ("--stride=2^60", "overflows"),
        ("--stride=2^40", "needs .* of memory"),
        ("--vec=3", "power of two"),
        ("--impl=fast", "none of"),
        ("--grid=8", "not an axis of Gather"),
        ("--count=5", "needs --deck"),
        ("--tdp=0", "watts"),
        ("--device=9", "names none"),
        ("--numa-node=999", "does not exist"),
        ("--l2-persist", "needs CUDA"),
        ("--benchmark_out=/nonexistent/r.json", "cannot write"),
    ],
)
def test_bad_usage_exits_2_and_keeps_an_earlier_file(tmp_path, flag, message):
    out = tmp_path / "r.json"
    out.write_text("earlier")
    assert re.search(message, run(BENCH, *SMALL, f"--benchmark_out={out}", flag, code=2).stderr)
    assert out.read_text() == "earlier"


def test_a_failed_write_exits_1_and_loses_nothing(tmp_path):
    done = run(BENCH, *SMALL, "--benchmark_out=/dev/full", code=1, env={"TMPDIR": tmp_path})
    assert "No space left" in done.stderr
    assert len(strict_json(next(tmp_path.iterdir()).read_text())["benchmarks"]) == 2


@pytest.mark.parametrize("backend", BACKENDS)
@pytest.mark.parametrize("fault", ["wrong-index", "dropped-tail", "stray-write", "throw"])
def test_a_planted_fault_exits_1_and_leaves_no_row(backend, fault):
    flags = [f"--backend={backend}", "--kernel=gather,scatter", "--elements=4099", "--stride=1,2"]
    report = result(*flags, *FAST, program=FAULTY, code=1, env={"FAULT": fault})
    assert ["stride:1" in row["name"] for row in report["benchmarks"]] == [True] * 4
    assert [row["status"] for row in report["not_measured"]] == ["failed"] * 4


def test_a_fault_in_a_later_repetition_drops_them_all():
    flags = [*SMALL, "--stride=2", "--benchmark_repetitions=4"]
    report = result(*flags, program=FAULTY, code=1, env={"FAULT": "stray-write", "FAULT_AFTER": 2})
    assert (report["benchmarks"], len(report["not_measured"])) == ([], 2)


def test_ctrl_c_leaves_the_cases_that_finished(tmp_path):
    out = tmp_path / "r.json"
    command = [
        BENCH,
        *SMALL,
        "--stride=1,2,3,4",
        "--benchmark_min_time=0.5",
        f"--benchmark_out={out}",
    ]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        next(line for line in process.stdout if line.startswith("Gather/"))
        process.send_signal(signal.SIGINT)
        assert process.wait(60) == 130
    report = strict_json(out.read_text())
    assert 1 <= len(report["benchmarks"]) == 8 - len(report["not_measured"]) < 8
    assert report["context"]["interrupted"]


@unsanitized
def test_a_case_too_large_for_ulimit_is_skipped_with_its_size():
    def limit():
        resource.setrlimit(resource.RLIMIT_AS, (2**30, 2**30))

    flags = ["--backend=openmp", "--threads=2", "--kernel=gather", "--allocator=default", *FAST]
    report = result(*flags, "--stride=1,64", preexec_fn=limit)
    assert len(report["benchmarks"]) == 1
    assert re.search(r"needs 2\.\d GiB .* ulimit -v", report["not_measured"][0]["reason"])


@pytest.mark.skipif(has_device("CUDA"), reason="there is a CUDA device")
def test_a_missing_backend_is_one_line_or_exit_2():
    done = run(BENCH, "--benchmark_filter=Gather/CUDA", code=2)
    assert re.search("CUDA cannot run: (no driver|not built|no device)", done.stderr)
    assert "--benchmark_filter=Gather/OpenMP" in done.stderr
    flags = ["--benchmark_filter=Gather/(CUDA|OpenMP)", "--elements=64", *FAST]
    assert sum("CUDA" in line for line in run(BENCH, *flags).stderr.splitlines()) == 1


@needs_opencl
def test_opencl_without_a_platform(tmp_path):
    done = run(BENCH, "--benchmark_filter=OpenCL", code=2, env={"OCL_ICD_VENDORS": tmp_path})
    assert "OpenCL cannot run: no driver" in done.stderr
