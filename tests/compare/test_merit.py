"""What the report says about several machines."""

import math
import random
from pathlib import Path

import pytest
import sweeps
from reports import numbers, opening, overlaps, table
from samples import result, rows, uniform, write
from spatter_compare.gating.gate import compare
from spatter_compare.inputs.results import read_result
from spatter_compare.report.machines import machines_of
from spatter_compare.report.merit import matches, merit


@pytest.fixture
def saved(tmp_path):
    return lambda *runs: [write(tmp_path / f"{i}.json", *run) for i, run in enumerate(runs)]


def merit_of(*results):
    return merit(matches(*machines_of(results, ["A", "B"], []))[0].pairs)


def everything(ordered=1, shuffled=1, shaped=1, decks=1, **counters):
    quick = sweeps.quick(ordered, shuffled, **counters)
    return [*quick, *sweeps.fields(shaped), *sweeps.deck(decks)]


@pytest.mark.parametrize("ratio", [0.25, 1.37, 40])
def test_figure_of_merit_is_the_known_ratio(ratio):
    found = merit_of(result(*everything()), result(*everything(*[ratio] * 4)))
    assert found.ratio == pytest.approx(ratio)
    assert found.low < ratio < found.high < 1.01 * ratio


def test_first_screen_has_the_whole_the_groups_and_absolute_rates(saved):
    paths = saved(everything(), everything(2, 0.8, 3, 1.5, stream_bytes_per_second=100e9))
    text, picture = opening(*paths, labels=["A", "B"])
    whole = (2**16 * 0.8**16 * 3**2 * 1.5**3) ** (1 / 37)
    assert text.startswith(f"B has {whole:.2f} times the speed of A (95% interval 1.3")
    assert "it is faster, but slower on shuffled indices." in text
    assert "leaves out drift from run to run" in text
    lines = table("Speed over that of A", *paths, labels=["A", "B"])
    assert [(line["Group"], line["Cases"], float(line["Ratio"])) for line in lines] == [
        ("all", "37", round(whole, 2)),
        ("ordered", "16", 2),
        ("shuffled", "16", 0.8),
        ("rows", "2", 3),
        ("decks", "3", 1.5),
    ]
    # B is the faster, though at a smaller share of its own STREAM.
    shown = numbers(picture)
    assert [shown["", name, "Gather, ordered, stride 1"] for name in "AB"] == [24, 48]
    assert [shown["", name, "STREAM copy"] for name in "AB"] == [40, 100]
    assert overlaps(picture) == []


@pytest.mark.parametrize(
    ("ratio", "words"),
    [(1.001, "cannot tell which"), (1.05, "can differ as much"), (0.5, ": it is slower.")],
)
def test_conclusion_claims_no_more_than_is_known(saved, ratio, words):
    assert words in opening(*saved(sweeps.quick(), sweeps.quick(ratio, ratio)))[0]


def test_disturbed_runs_name_no_winner(saved):
    paths = saved([rows(uniform(), 4, noise=30)], [rows(uniform(), 2)])
    assert "but with 1 of 1 case disturbed. Measure again" in opening(*paths)[0]


def test_interval_covers_the_true_ratio_95_times_in_100():
    chance = random.Random(1)

    def noisy(time):
        def case(stride):
            times = [time * math.exp(chance.gauss(0, 0.03 * stride)) for _ in range(4)]
            return rows(uniform(stride=stride), *times)

        return result(*map(case, range(1, 7)))

    found = [merit_of(noisy(3), noisy(2)) for _ in range(400)]
    assert 370 <= sum(interval.low <= 1.5 <= interval.high for interval in found) <= 392


def test_report_and_gate_agree_where_the_best_pass_would_not(saved):
    paths = saved(
        [rows(uniform(), 4, 5, 9)], [rows(uniform(), 7, 8, 8, best_bytes_per_second=9e10)]
    )
    old, new = map(read_result, paths)
    (finding,) = compare(old, new, 0.1).findings
    assert merit_of(old, new).ratio == pytest.approx(1 / finding.interval.ratio)
    assert merit_of(old, new).ratio < 1


def test_one_pass_gives_no_interval(saved):
    paths = saved(*([rows(uniform(), time, iterations=1, noise=0)] for time in (4, 2)))
    assert "(no interval), so these runs cannot tell" in opening(*paths)[0]


def test_a_gpu_is_held_against_a_cpu_and_their_hosts_apart(saved):
    paths = saved(sweeps.quick(), sweeps.quick(2, 2) + sweeps.quick(30, 30, "CUDA"))
    assert "1.json is Test CPU (CUDA)" in opening(*paths)[0]
    ratios = {line["Group"]: line["Ratio"] for line in table("Speed over", *paths)}
    assert (ratios["all"], ratios["apart from these: all on OpenMP"]) == ("30.0", "2.00")


def test_machines_compare_at_their_own_numbers_of_workers(saved):
    paths = saved(sweeps.quick(options="ranks:64"), sweeps.quick(1.5, 1.5, options="ranks:96"))
    text, _ = opening(*paths)
    assert "has 1.50 times" in text and "64 ranks" in text and "96 ranks" in text


def test_other_work_under_one_name_is_left_out(saved):
    resized = sweeps.quick(9, 9, bytes_moved=1)[:1]
    paths = saved(
        sweeps.quick() + sweeps.deck(), resized + sweeps.quick(2, 2)[1:] + sweeps.deck(9, "ff")
    )
    text, _ = opening(*paths)
    assert "has 2.00 times" in text and "under one name: 4 cases" in text


def test_many_machines_fit_and_odd_ones_are_named(saved):
    runs = [everything(*[factor] * 4) for factor in (1, 3, 0.5, 2, 1.5, 1.7, 1.8)]
    paths = saved(*runs, sweeps.quick(2, 2), sweeps.quick(n=1024))
    text, picture = opening(*paths, labels=list("ABCDEFGHI"))
    assert text.startswith("B has 3.00") and "C has 0.500" in text and "other 5 lie between" in text
    assert "no figure of merit for I" in text and "do not rank them" in text
    assert list(picture.panels[0].series) == list("ABCDEFGH")
    assert overlaps(picture) == []


@pytest.mark.parametrize(
    ("labels", "cause"),
    [
        ("A", "1 name for 2 result files"),
        ("A,B,C", "3 names for 2 result files"),
        ("A, A", "empty or given twice"),
        ("A,", "empty or given twice"),
        ('A,"B', "should be like"),
    ],
)
def test_bad_labels_are_refused(run, saved, labels, cause):
    paths = saved([rows(uniform(), 4)], [rows(uniform(), 4)])
    outcome = run("report", *paths, f"--labels={labels}", "-o", "r.html")
    assert outcome.code == 2
    assert cause in outcome.err
    assert not Path("r.html").exists()
