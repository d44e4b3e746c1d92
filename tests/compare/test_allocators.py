import re

import pytest
from samples import rows, uniform, write
from spatter_compare.allocators import find_compare_py


@pytest.mark.parametrize("repetitions", [(1,), (1, 1.01, 0.99)])
def test_compare_py_sees_only_the_pairs(run, repetitions):
    default = rows(uniform(), *(4 * time for time in repetitions))
    padded = rows(uniform(allocator="padded"), *(3 * time for time in repetitions))
    outcome = run("allocators", write("r.json", default, padded, rows(uniform("GS"), 400)))
    assert outcome.code == 0, outcome.err
    assert re.search(r"^Gather.*padded.* -0\.2500", outcome.out, re.MULTILINE)
    assert re.search(r"OVERALL_GEOMEAN +-0\.2500", outcome.out)
    assert "1 case left out" in outcome.err


def test_one_allocator_is_refused(run):
    outcome = run("allocators", write("r.json", rows(uniform(), 4)), "--compare-py", __file__)
    assert outcome.code == 2
    assert "r.json: no case was measured with both allocators" in outcome.err


def test_compare_py_is_found_in_a_prefix_and_its_failure_is_reported(run, tmp_path, monkeypatch):
    script = tmp_path / "share/googlebenchmark/tools/compare.py"
    script.parent.mkdir(parents=True)
    script.write_text("raise SystemExit(7)")
    monkeypatch.setenv("CONDA_PREFIX", str(tmp_path))
    assert find_compare_py() == script
    write("r.json", rows(uniform(), 4), rows(uniform(allocator="padded"), 4))
    outcome = run("allocators", "r.json")
    assert outcome.code == 1
    assert "ended with exit code 7" in outcome.err
