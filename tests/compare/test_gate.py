import json
from pathlib import Path

import pytest
from samples import document, result, rows, uniform, write
from spatter_compare.gating.gate import compare

A, B = uniform("Gather"), uniform("Scatter")
STEADY = (4.0, 4.01, 3.99, 4.02, 3.98)


def scaled(factor):
    return [factor * time for time in STEADY]


@pytest.mark.parametrize("aggregates_only", [False, True])
@pytest.mark.parametrize(
    ("times", "code", "line"),
    [
        (scaled(1.2), 1, "slower     1.200"),
        (scaled(1.05), 0, "same       1.050"),
        (scaled(0.5), 0, "faster     0.500"),
        ((3, 9, 4, 7), 0, "unsure"),
    ],
)
def test_verdict_and_exit_code(run, times, code, line, aggregates_only):
    write("old.json", rows(A, *STEADY))
    write("new.json", rows(A, *times, aggregates_only=aggregates_only))
    outcome = run("gate", "old.json", "new.json")
    assert (outcome.code, outcome.err) == (code, "")
    assert outcome.out.splitlines()[1].startswith(line)


def test_threshold(run):
    write("old.json", rows(A, *STEADY))
    write("new.json", rows(A, *scaled(1.05)))
    assert run("gate", "old.json", "new.json", "--threshold=2").code == 1
    assert run("gate", "old.json", "new.json", "--threshold=nan").code == 2


def test_intervals_widen_with_the_number_of_cases():
    def reach(count):
        both = result(*(rows(uniform(stride=s + 1), *STEADY) for s in range(count)))
        return compare(both, both, 0.1).findings[0].interval.high - 1

    assert reach(100) > 2 * reach(1)


def test_time_units_need_not_match(run):
    write("old.json", rows(A, *STEADY))
    new = [
        row | {"real_time": row["real_time"] / 1e3, "time_unit": "us"} for row in rows(A, *STEADY)
    ]
    Path("new.json").write_text(json.dumps(document(new)))
    assert "same       1.000" in run("gate", "old.json", "new.json").out


@pytest.mark.parametrize(
    ("cases", "not_measured", "cause"),
    [
        ([A], [], "missing from the new run"),
        ([A], [(B, "skipped")], "skipped: a reason"),
        ([], [(A, "failed"), (B, "failed")], "failed: a reason"),
        ([A, B], [(uniform("GS"), "failed")], "failed: a reason"),
    ],
)
def test_broken_case_fails(run, cases, not_measured, cause):
    write("old.json", rows(A, *STEADY), rows(B, *STEADY))
    write("new.json", *(rows(name, *STEADY) for name in cases), not_measured=not_measured)
    outcome = run("gate", "old.json", "new.json")
    assert outcome.code == 1
    assert f"({cause})" in outcome.out


def test_nothing_pairs(run):
    outcome = run("gate", write("a.json", rows(A, 4)), write("b.json", rows(B, 4)), "--markdown=m")
    assert outcome.code == 2
    assert "no case pairs" in outcome.err
    assert not Path("m").exists()


@pytest.mark.parametrize(("noise", "code"), [(1, 1), (20, 0)])
def test_one_repetition_goes_by_its_noise(run, noise, code):
    write("old.json", rows(A, 4, noise=noise))
    write("new.json", rows(A, 5, noise=noise))
    outcome = run("gate", "old.json", "new.json")
    assert outcome.code == code
    assert "only noise_pct to go on" in outcome.err


def test_warns_of_other_machines_and_other_work(run):
    write("old.json", rows(A, *STEADY), compiler="GNU")
    resized = [row | {"bytes_moved": 8} for row in rows(A, *STEADY)]
    write("new.json", resized, rows(B, 4), device="Other CPU", compiler="Clang")
    outcome = run("gate", "old.json", "new.json")
    assert outcome.code == 0
    assert "OpenMP name was Test CPU and is Other CPU" in outcome.err
    assert "compiler was GNU and is Clang" in outcome.err
    assert "bytes_moved differs in 1 case" in outcome.err
    assert "no old time for 1 case, first Scatter" in outcome.err


def test_markdown_keeps_names_as_text(run):
    name = "Gather/OpenMP/default/<b>|`x`\x1b\n.0/vec:0/block:0/manual_time"
    write("old.json", rows(name, *STEADY))
    write("new.json", rows(name, *scaled(2)))
    outcome = run("gate", "old.json", "new.json", "--markdown", "summary.md")
    summary = Path("summary.md").read_text()
    assert summary.startswith("### FAILED: 1 slower (Gather)")
    assert "/\\<b\\>\\|\\`x\\`\ufffd\ufffd.0/" in summary
    assert "\x1b" not in outcome.out


def test_unwritable_summary_is_a_failure(run):
    write("r.json", rows(A, *STEADY))
    outcome = run("gate", "r.json", "r.json", "--markdown=/dev/full")
    assert outcome.code == 1
    assert "/dev/full: cannot write it" in outcome.err


@pytest.mark.parametrize(
    ("old", "new", "code"),
    [("digest:aa", "digest:bb", 0), ("digest:aa", "digest:aa", 1), ("", "digest:bb", 1)],
)
def test_other_indices_decide_nothing(run, old, new, code):
    write("old.json", rows(A, *STEADY, label=f"{old}; name: a; digest:cc"))
    write("new.json", rows(A, *scaled(2), label=f"compressed; {new}"))
    outcome = run("gate", "old.json", "new.json")
    assert outcome.code == code
    for text in ("the indices differ", "Nothing decided: 1 unsure"):
        assert (text in outcome.out) == (code == 0)


def test_says_when_the_tuned_variant_changed(run):
    write("old.json", rows(A, *STEADY, label="impl:simd vec:8 block:whole; fits in cache"))
    write("new.json", rows(A, *STEADY, label="impl:stream vec:8 block:whole"))
    outcome = run("gate", "old.json", "new.json")
    assert "(the tuned variant changed from impl:simd to impl:stream)" in outcome.out


@pytest.mark.parametrize(
    ("pattern", "code"), [("^Gather", 0), ("-Scatter|GS", 0), ("Scatter", 1), ("X", 2), ("(", 2)]
)
def test_filter(run, pattern, code):
    write("old.json", rows(A, *STEADY), rows(B, *STEADY))
    write("new.json", rows(A, *STEADY), not_measured=[(uniform("GS"), "failed"), (B, "failed")])
    assert run("gate", "old.json", "new.json", f"--filter={pattern}").code == code


@pytest.mark.parametrize(("factor", "left"), [(0.91, 0), (1.1, 1)])
def test_a_case_that_is_faster_or_the_same_is_cleared(factor, left):
    comparison = compare(result(rows(A, *STEADY)), result(rows(A, *scaled(factor))), 0.1)
    assert (comparison.findings[0].verdict.value, comparison.might_be_slower) == ("unsure", left)
