import math
import random
import re

import pytest
from samples import result, rows, uniform, write
from spatter_compare.allocators import find_compare_py
from spatter_compare.gating.intervals import paired_interval
from spatter_compare.padding import padding_verdicts


@pytest.mark.parametrize("repetitions", [(1,), (1, 1.01, 0.99)])
def test_compare_py_sees_only_the_pairs(run, repetitions):
    default = rows(uniform(), *(4 * time for time in repetitions))
    padded = rows(uniform(allocator="padded"), *(3 * time for time in repetitions))
    outcome = run("allocators", write("r.json", default, padded, rows(uniform("GS"), 400)))
    assert outcome.code == 0, outcome.err
    assert re.search(r"^Gather.*padded.* -0\.2500", outcome.out, re.MULTILINE)
    assert re.search(r"OVERALL_GEOMEAN +-0\.2500", outcome.out)
    assert "1 case left out" in outcome.err
    assert re.search(r"^unknown +1\.333  - ", outcome.out, re.MULTILINE)
    assert outcome.out.splitlines()[-1].startswith("No verdict: these rows were not timed in turns")


def twins(kernel, speedup, low, high, **keys):
    counters = {"speedup": speedup, "speedup_low": low, "speedup_high": high}
    padded = rows(uniform(kernel, allocator="padded", **keys), 4 / speedup, **counters)
    return rows(uniform(kernel, **keys), 4) + padded


def test_ends_with_a_verdict_for_each_case_and_one_for_the_whole(run):
    cases = (
        twins("Muscl", 1.8, 1.7, 1.9),
        twins("GS", 0.8, 0.78, 0.82),
        twins("Gather", 1.06, 1.01, 1.11),
        twins("Scatter", 1.01, 1.009, 1.011, options="/".join(["option:value"] * 9)),
    )
    outcome = run("allocators", write("r.json", *cases))
    lines = outcome.out.partition("OVERALL_GEOMEAN")[2].splitlines()[1:]
    assert [line[:14].strip() for line in lines[2:6]] == ["gain", "loss", "unsure", "no difference"]
    assert " ".join(lines).endswith(
        "Of 4 cases, padding gains in 1 (Muscl 1.80x), loses in 1 (GS 0.80x), makes no difference "
        "in 1 and is unsure in 1."
    )
    assert max(map(len, lines)) <= 100
    assert "gains in 2" in run("allocators", "r.json", "--threshold=0.1").out


def verdicts(*cases):
    found = list(result(*cases).cases.values())
    return padding_verdicts(list(zip(found[::2], found[1::2], strict=True)), 0.02)


def test_chance_seldom_makes_a_difference_in_a_whole_sweep():
    """The rows' intervals are those of spatter_bench: of the trimmed mean of sixteen rounds."""
    chance = random.Random(1)

    def null(stride):
        found = paired_interval([math.exp(chance.gauss(0, 2)) for _ in range(16)], 0.05)
        default, padded = twins("Gather", found.ratio, found.low, found.high, stride=stride)
        return [default, padded | {"iterations": 64}]

    sweeps = [verdicts(*map(null, range(1, 25))) for _ in range(400)]
    assert sum("padding is unsure in 24." in text for text in sweeps) >= 380


def test_repetitions_that_disagree_are_no_gain():
    sure = [twins("Gather", speedup, speedup * 0.99, speedup * 1.01) for speedup in (1.3, 0.9, 1.2)]
    assert "is unsure in 1" in verdicts(*sure)
    assert "gains in 1" in verdicts(sure[0], sure[2])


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
