"""--explain for a deck's entries that came from a GPU, where there is none."""

import json

import pytest

from harness import BENCH, BUILD, FAST, result, run

NO_GPU = "--benchmark_filter=OpenMP"


def entry(line, pattern, **keys):
    source = {"file": "src/app.cu", "line": line, "function": "k"}
    return {"pattern": pattern, "count": 1, "device": "gpu", "source": source} | keys


@pytest.fixture
def deck(tmp_path):
    def write(*entries):
        (tmp_path / "app.json").write_text(json.dumps(entries))
        return f"--deck={tmp_path / 'app.json'}"

    return write


def test_an_entry_is_counted_as_given_and_after_each_change(deck):
    hot = entry(9, [64 * (i % 4) for i in range(128)], kernel="ScatterAdd")
    file = result(deck(hot), "--explain", NO_GPU)
    (explanation,) = file["explanations"]
    assert (file["benchmarks"], explanation["limit"], explanation["changes"]) == ([], None, [])
    assert explanation["source"] == hot["source"]
    assert [tuple(counts.values()) for counts in explanation["counts"]] == [
        (None, 4, 8),
        ("sort", 1, 32),
        ("renumber", 1, 8),
        ("f32", 4, 8),
    ]


def test_the_costliest_line_leads_and_many_fit_on_a_screen(deck, tmp_path):
    spread = list(range(0, 1024, 8))
    entries = [entry(line, spread, weight=5 if line == 17 else 1) for line in range(1, 31)]
    out = tmp_path / "out.json"
    lines = run(BENCH, deck(*entries), "--explain", NO_GPU, f"--benchmark_out={out}").stdout
    assert lines.splitlines()[2].split()[:2] == ["app.cu:17", "app.16"]
    assert (lines.count("\n") <= 24, "20 more" in lines) == (True, True)
    assert len(json.loads(out.read_text())["explanations"]) == 30
    run(BUILD / "spatter_compare", "report", out, "-o", tmp_path / "out.html")
    assert "src/app.cu:17</td><td>as given</td>" in (tmp_path / "out.html").read_text()


def test_backend_asks_for_times_and_a_cpus_entry_gets_them_anyway(deck):
    indices = list(range(0, 4096, 8))
    both = deck(entry(3, indices), {"pattern": indices, "count": 1})
    for flag, timed in ((NO_GPU, [False, True]), ("--backend=openmp", [True, True])):
        explanations = result(both, "--explain", flag, *FAST)["explanations"]
        assert [e["limit"] is not None for e in explanations] == timed
        assert ["counts" not in e for e in explanations] == timed
