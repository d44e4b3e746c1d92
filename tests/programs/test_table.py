"""What the terminal shows: the table, its last sentences, and --help."""

import html
import json
import re
import signal
import subprocess
import sys
import unicodedata

import numpy as np
import pytest
from harness import BENCH, FAST, ROOT, SMALL, SPATTER, needs_opencl, run, strict_json, write_deck

ONE_PASS = [*FAST, "--benchmark_dry_run", "--backend=openmp"]


def assert_fits(text):
    for line in text.splitlines():
        assert sum(1 + (unicodedata.east_asian_width(c) in "WF") for c in line) <= 100, line


def as_prose(text):
    return " ".join(text.split())


@pytest.mark.parametrize("program", [BENCH, SPATTER])
def test_help_fits_and_opens_with_examples(program):
    text = run(program, "--help").stdout
    assert_fits(text)
    assert text.startswith(f"Examples:\n  {program.name} ")


def test_help_lists_every_kernel_and_its_examples_parse(tmp_path):
    text = run(BENCH, "--help").stdout
    known = run(BENCH, "--kernel=none", code=2).stderr.split(": use ")[1]
    assert f"Kernels: {known.strip()} " in as_prose(text)
    write_deck(tmp_path, [{"pattern": [0]}], "app.json")
    (tmp_path / "A.mtx").write_text(
        "%%MatrixMarket matrix coordinate pattern general\n1 1 1\n1 1\n"
    )
    np.save(tmp_path / "edge_index.npy", [[0, 1, 2], [1, 2, 0]])
    examples = re.findall(r"spatter_bench (.*?)  ", text.split("\n\n")[0])
    assert len(examples) > 4
    for flags in examples:
        run(BENCH, *flags.replace("CUDA", "OpenMP").split(), "--benchmark_list_tests", cwd=tmp_path)


@pytest.mark.parametrize("name", ["x" * 200, "a long name " * 15, "表" * 70])
@pytest.mark.parametrize("more", [[], ["--notes", "--benchmark_repetitions=2"]])
def test_long_names_fit(tmp_path, name, more):
    entries = [
        {"pattern": [0, 0], "kernel": "scatter", "name": name * 3},
        {"pattern": [0], "count": 2**50},
        {"pattern": [0, 1], "local-work-size": 1024, "vector-len": 64},
        {"pattern": [0, 2], "type": "f32", "index": "i32", "width": 16384, "count": 2},
    ]
    deck = write_deck(tmp_path, entries, f"{name}.json")
    flags = ["--backend=openmp", f"--deck={deck}", "--tdp=0.001", "--impl=tuned,plain", *FAST]
    text = run(BENCH, *flags, "--threads=1", *more, env={"OMP_PLACES": "{0}," * 40 + "{0}"}).stdout
    assert_fits(text)
    assert name.replace(" ", "") * 3 in "".join(text.split())
    assert "digest" not in text
    assert ("block:whole" in text) == bool(more)


@pytest.mark.parametrize("sweep", ["quick", "standard", "shapes", "paper"])
def test_each_case_of_a_sweep_takes_one_line(tmp_path, sweep):
    """With no memory to run in, the rows are made up and then resumed."""
    flags = [f"--sweep={sweep}", "--tdp=100", "--backend=openmp", "--stream=40000"]
    text, count = table_of_made_up(tmp_path, flags, lambda name: {"label": "partly in cache"})
    assert_fits(text)
    whole = re.findall(r"^  (?:default|padded|offset) .* 10\.00 .* partly in cache$", text, re.M)
    assert len(whole) == count


def table_of_made_up(folder, flags, counters_of):
    """The table of a result whose rows `counters_of` changes, and how many there are."""
    out = folder / "r.json"
    listed = run(BENCH, *flags, "--benchmark_list_tests").stdout.split()
    command = [BENCH, *flags, "--benchmark_format=json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        wait_until_it_catches(process, signal.SIGUSR1)
        process.send_signal(signal.SIGUSR1)
        report = strict_json(process.stdout.read())
    report["not_measured"] = []
    report["context"]["warnings"] = []
    report["benchmarks"] = [made_up(name, **counters_of(name)) for name in listed]
    out.write_text(json.dumps(report))
    return run(BENCH, *flags, f"--benchmark_out={out}", "--resume").stdout, len(listed)


def wait_until_it_catches(process, number):
    while process.poll() is None:
        with open(f"/proc/{process.pid}/status") as status:
            if int(re.search(r"SigCgt:\s*(\w+)", status.read())[1], 16) >> (number - 1) & 1:
                return


def made_up(name, rate=10.0, reach=0.01, gain=(1.0, 0.97, 1.03), label=""):
    moved = 2**26
    row = {
        "name": name, "run_name": name, "run_type": "iteration", "repetition_index": 0,
        "iterations": 32, "real_time": moved / rate, "time_unit": "ns", "label": label,
        "bytes_moved": moved, "bytes_per_second": rate * 1e9, "items_per_second": rate * 1e9 / 16,
        "bytes_per_second_low": rate * 1e9 * (1 - reach), "best_bytes_per_second": rate * 2e9,
        "bytes_per_second_high": rate * 1e9 * (1 + reach), "stream_bytes_per_second": 40e9,
        "ns_per_access": 32 / rate, "noise_pct": 1, "bytes_per_joule": rate * 2e7,
    }  # fmt: skip
    if "/padded/" in name:
        row |= dict(zip(("speedup", "speedup_low", "speedup_high"), gain, strict=True))
    return row


def test_the_columns_and_marks(tmp_path):
    def counters_of(name):
        return {
            1: {"rate": 20, "reach": 0.09, "gain": (1.5, 1.4, 1.6)},
            2: {"reach": 0.11, "label": "impl:a vec:1; partly in cache; digest:00"},
            3: {"rate": 123456, "label": "fits in cache; timed in bursts"},
            4: {"label": "throttled"},
        }[int(re.search(r"stride:(\d)", name)[1])]

    flags = ["--backend=openmp", "--kernel=gather", "--stride=1,2,3,4", "--energy=off", *FAST]
    text, _ = table_of_made_up(tmp_path, flags, counters_of)
    assert "Gather/OpenMP/uniform worksets:1 n:2^22 rand:0 (counting 16 bytes an access)\n" in text
    assert [as_prose(line) for line in text.splitlines() if line.startswith("  padded")] == [
        "padded stride:1 20.00 9 40.00 50.0 1.60 1.50",
        "padded stride:2 10.00 11! 20.00 25.0 3.20 1.00~ partly in cache",
        "padded stride:3 123456 1 246912 - 0.00 1.00~ fits in cache",
        "padded stride:4 10.00 1! 20.00 25.0 3.20 1.00~ throttled",
    ]
    assert "4 of 8 cases are disturbed" in text


def test_a_deck_says_that_it_counts_one_side():
    text = run(BENCH, *ONE_PASS, "--pattern=UNIFORM:8:1", "--impl=plain").stdout
    assert "(counting 8 bytes an access)" in text
    assert re.search(r"Your pattern runs at [\d.]+ GB/s \(Gather UNIFORM-8-1 ", text)


def test_the_last_sentences_are_those_of_the_html_report(tmp_path):
    def counters_of(name):
        if "/default/uniform/n:4194304/stride:1/rand:0/" in name:
            return {"rate": 31.4 if name.startswith("Gather") else 50}
        if "Gather/OpenMP/default/uniform/n:4194304/stride:8/rand:100/" in name:
            return {"rate": 2.72, "reach": 0.2}
        if "arrays:16" in name:
            return {"gain": (3, 2.8, 3.2)}
        return {"gain": (1.1, 1.04, 1.16)}  # alone a gain, and among so many chance

    flags = ["--sweep=quick", "--backend=openmp", "--stream=40000"]
    text = as_prose(table_of_made_up(tmp_path, flags, counters_of)[0])
    page = tmp_path / "r.html"
    environment = {"PYTHONPATH": ROOT / "compare", "PYTHONDONTWRITEBYTECODE": 1}
    run(sys.executable, "-m", "spatter_compare", "report", tmp_path / "r.json", "-o", page,
        env=environment)  # fmt: skip
    report = as_prose(html.unescape(page.read_text()))
    for said in (
        r"copies 40\.0 GB/s \(given STREAM\)\.",
        r"Gather of 2\^22 elements runs at 31\.4 GB/s with ordered indices, and at 2\.72 GB/s with "
        r"shuffled indices at stride 8 \(170 million look-ups a second, disturbed\)\.",
        r"Padding the arrays gains in 1 of \d+ cases, on VectorAdd .*? \(3\.00x; .*?\)",
    ):
        assert re.search(said, text)[0].split(" on Vector")[0] in report
    interval = re.search(r"\(3\.00x; .*?\)", text)[0]
    assert interval in report


@pytest.mark.parametrize(
    ("flags", "said"),
    [
        ([*SMALL, "--benchmark_min_time=3600"], r"roughly 2\.2 hours\.$"),
        (["--backend=openmp", "--stream=5000"], r"roughly \d+ minutes; --sweep=quick "),
        (SMALL, None),
    ],
)
def test_a_long_run_says_so_at_the_start(flags, said):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    with subprocess.Popen([BENCH, *flags], **pipes) as process:
        start = ""
        while "-----" not in start and (line := process.stdout.readline()):
            start += line
        process.kill()
    assert re.search(said, start, re.M) if said else "will take" not in start


@needs_opencl
def test_one_cpu_has_one_name_on_both_backends(tmp_path):
    out = tmp_path / "r.json"
    flags = [*SMALL[1:], f"--benchmark_out={out}"]
    text = as_prose(run(BENCH, *flags).stdout)
    openmp, opencl = strict_json(out.read_text())["context"]["devices"]
    if "Portable Computing Language" not in opencl["platform"]:
        pytest.skip("OpenCL's device is not PoCL's")
    assert f"OpenCL {openmp['name']}:" in text
    assert f"{openmp['name']} (OpenCL) copies" in text
    assert opencl["name"] != openmp["name"]  # Histories are kept under the driver's name.
