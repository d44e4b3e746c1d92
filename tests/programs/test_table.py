"""What the terminal shows: the table, its last sentences, and --help."""

import re
import subprocess
import unicodedata

import numpy as np
import pytest

from harness import BENCH, FAST, SMALL, SPATTER, needs_opencl, run, strict_json, write_deck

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


@pytest.mark.parametrize("more", [[], ["--impl=plain,scalar", "--benchmark_repetitions=2"]])
def test_a_decks_time_is_the_weighted_sum_of_its_entries(tmp_path, more):
    entries = [
        {"pattern": [0, 1], "count": 64, "weight": 3},
        {"pattern": [0, 2], "count": 64, "type": "f32"},
        {"pattern": [0, 0], "count": 4096, "kernel": "scatteradd", "weight": 1e7},
    ]
    deck, out = write_deck(tmp_path, entries, "app.json"), tmp_path / "r.json"
    flags = ["--backend=openmp", f"--deck={deck}", f"--benchmark_out={out}", *FAST, *more]
    totals = re.findall(
        r"  app (.*): (\S+) s.* for 3 entries, 100% of it in app.2", run(BENCH, *flags).stdout
    )
    assert len(totals) == (4 if more else 2)
    times = {}
    for row in strict_json(out.read_text())["benchmarks"]:
        case = row["case"]
        way = f"allocator:{case['allocator']} impl:{case['options'].get('impl')}"
        if row["run_type"] == "iteration":
            own = times.setdefault(way.removesuffix(" impl:None"), {})
            own.setdefault(row["name"], []).append(case["weight"] * row["real_time"] / 1e9)
    for way, total in totals:
        expected = sum(np.exp(np.log(own).mean()) for own in times[way].values())
        assert float(total) == pytest.approx(expected, rel=1e-3)


def test_a_deck_that_lacks_an_entry_has_no_time(tmp_path):
    deck = write_deck(tmp_path, [{"pattern": [0, 1]}, {"pattern": [0], "count": 2**50}], "a.json")
    text = run(BENCH, *ONE_PASS, f"--deck={deck}", "--allocator=default").stdout
    assert "  a: none, with 1 of 2 entries measured" in text


def test_a_deck_says_that_it_counts_one_side():
    text = run(BENCH, *ONE_PASS, "--pattern=UNIFORM:8:1", "--impl=plain").stdout
    assert "(counting 8 bytes an access)" in text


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
    assert opencl["name"] != openmp["name"]  # Histories are kept under the driver's name.
