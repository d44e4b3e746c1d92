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
from spatter_compare.report.merit import matches, merit, sound


@pytest.fixture
def saved(tmp_path):
    return lambda *runs: [write(tmp_path / f"{i}.json", *run) for i, run in enumerate(runs)]


def merit_of(*results):
    """The first half are runs of A, and the others of B."""
    labels = sorted("AB" * (len(results) // 2))
    return merit(sound(matches(*machines_of(results, labels, []))[0].cases))


def thrice(make, *factors, drift=0.01):
    return [make(*(f * (1 + drift * step) for f in factors)) for step in (-1, 0, 1)]


AB = list("AAABBB")


def everything(ordered=1, shuffled=1, shaped=1, **counters):
    quick = sweeps.quick(ordered, shuffled, **counters)
    return [*quick, *sweeps.fields(shaped)]


@pytest.mark.parametrize("ratio", [0.25, 1.37, 40])
def test_figure_of_merit_is_the_known_ratio(ratio):
    runs = [*thrice(everything, 1, 1, 1), *thrice(everything, *[ratio] * 3)]
    found = merit_of(*(result(*run) for run in runs))
    assert found.ratio == pytest.approx(ratio)
    assert found.high / ratio == pytest.approx(1.0229, abs=1e-4)  # t(4) * 1% * sqrt(2 / 3)


def test_first_screen_has_the_whole_the_groups_and_absolute_rates(saved):
    def faster(*factors):
        return everything(*factors, stream_bytes_per_second=100e9)

    paths = saved(*thrice(everything, 1, 1, 1), *thrice(faster, 2, 0.8, 3))
    text, picture = opening(*paths, labels=AB)
    whole = (2**8 * 0.8**8 * 3) ** (1 / 17)  # a padded twin is not a second case
    assert text.startswith(f"B has {whole:.2f} times the speed of A (95% interval 1.3")
    assert "it is faster, but slower on shuffled indices." in text
    assert "spread between each machine's runs" in text and "for i in" not in text
    lines = table("Speed over that of A", *paths, labels=AB)
    assert [(line["Group"], line["Cases"], float(line["Ratio"])) for line in lines] == [
        ("all", "17", round(whole, 2)),
        ("ordered", "8", 2),
        ("shuffled", "8", 0.8),
        ("rows", "1", 3),
    ]
    # B is the faster, though at a smaller share of its own STREAM.
    shown = numbers(picture)
    assert [shown["", name, "Gather, ordered, stride 1"] for name in "AB"] == pytest.approx(
        [24, 48], 1e-4
    )
    assert [shown["", name, "STREAM copy"] for name in "AB"] == pytest.approx([40, 100])
    assert overlaps(picture) == []


@pytest.mark.parametrize(
    ("ratio", "words"),
    [(1.001, "within 5% of each"), (1.05, "name no winner"), (0.5, ": it is slower.")],
)
def test_conclusion_claims_no_more_than_is_known(saved, ratio, words):
    runs = [run for r in (1, ratio) for run in thrice(sweeps.quick, r, r, drift=0.005)]
    assert words in opening(*saved(*runs), labels=AB)[0]


@pytest.mark.parametrize("labels", ["AB", "AAAB"])
def test_one_run_gives_a_ratio_and_the_command_for_more(saved, labels):
    paths = saved(*thrice(sweeps.quick, 1, 1)[1 - len(labels) :], sweeps.quick(3, 3))
    text, picture = opening(*paths, labels=list(labels))
    assert "times the speed of A. With too few runs for an interval, that names no winner" in text
    assert "--labels=A,A,A,B,B,B" in text and "faster" not in text
    assert not any(bar.span for bar in picture.panels[0].series["B"])
    for title in ("Speed over", "B: Test CPU OpenMP against"):
        assert {line["95% interval"] for line in table(title, *paths, labels=list(labels))} == {""}


def test_no_figure_rests_on_a_disturbed_row(saved):
    def run(time, **keys):
        return [rows(uniform(), time, **keys), rows(uniform(stride=2), 4)]

    text, _ = opening(*saved(run(40, cpu_wait_pct=50), run(2)))
    assert "has 1.00 times" in text and "but with 1 of 2 cases left out. Measure again" in text
    assert "was disturbed" in opening(*saved(run(4, noise=30)[:1], run(2)))[0]
    runs = [run(4), run(4.01), run(40, noise=30), run(1), run(1.01), run(0.99)]
    assert merit_of(*(result(*own) for own in runs)).ratio == pytest.approx(2, 0.01)


@pytest.mark.parametrize(("counts", "disturbed"), [((3, 3), 0), ((3, 5), 0.15)])
def test_pooled_interval_holds_the_true_ratio_though_whole_runs_drift(counts, disturbed):
    chance = random.Random(1)

    def run(time, drift):
        time *= math.exp(chance.gauss(0, drift))

        def case(stride):
            is_hit = stride > 1 and chance.random() < disturbed
            own = time * stride * math.exp(chance.gauss(0, 0.03)) * (2 if is_hit else 1)
            return rows(uniform(stride=stride), own, cpu_wait_pct=50 * is_hit)

        return result(*map(case, range(1, 5)))

    held = 0
    for _ in range(1000):
        runs = [run(3, 0.1) for _ in range(counts[0])] + [run(2, 0.15) for _ in range(counts[1])]
        machines = machines_of(runs, ["A"] * counts[0] + ["B"] * counts[1], [])
        found = merit(sound(matches(*machines)[0].cases))
        held += found.low <= 1.5 <= found.high
    assert 930 <= held <= 990


@pytest.mark.parametrize(
    ("time", "keys", "device", "cause"),
    [
        (4, {}, "Test CPU", "they hold the same run"),
        (5, {}, "Other", "devices differ in name"),
        (5, {"label": "digest:bb"}, "Test CPU", "did other work"),
    ],
)
def test_only_runs_of_one_machine_may_share_a_label(run, time, keys, device, cause):
    write("a.json", rows(uniform(), 4, label="digest:aa"))
    write("b.json", rows(uniform(), time, **keys), device=device)
    outcome = run("report", "a.json", "b.json", "--labels=A,A", "-o", "r.html")
    assert outcome.code == 2
    assert cause in outcome.err


def test_runs_of_a_single_machine_are_pooled_too(saved):
    paths = saved(*([rows(uniform(), time)] for time in (2, 4, 8)))
    assert "runs at 16.0 GB/s" in opening(*paths, labels=list("AAA"))[0]
    (line,) = table("Every row", *paths, labels=list("AAA"))
    assert line["95% interval"] == "2.86 to 89.5"


def test_report_and_gate_agree_where_the_best_pass_would_not(saved):
    paths = saved(
        [rows(uniform(), 5, 5.1, 5.3)], [rows(uniform(), 7.7, 8, 8, best_bytes_per_second=9e10)]
    )
    old, new = map(read_result, paths)
    (finding,) = compare(old, new, 0.1).findings
    assert merit_of(old, new).ratio == pytest.approx(1 / finding.interval.ratio)
    assert merit_of(old, new).ratio < 1


def test_a_gpu_is_held_against_a_cpu_and_their_hosts_apart(saved):
    paths = saved(sweeps.quick(), sweeps.quick(2, 2) + sweeps.quick(30, 30, "CUDA"))
    assert "1.json is Test CPU (CUDA, 1 run)" in opening(*paths)[0]
    ratios = {line["Group"]: line["Ratio"] for line in table("Speed over", *paths)}
    assert (ratios["all"], ratios["apart from these, on OpenMP: all"]) == ("30.0", "2.00")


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
    runs = [everything(*[factor] * 3) for factor in (1, 3, 0.5, 2, 1.5, 1.7, 1.8)]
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
        ("A,", "a label that is empty"),
        ('A,"B', "should be like"),
    ],
)
def test_bad_labels_are_refused(run, saved, labels, cause):
    paths = saved([rows(uniform(), 4)], [rows(uniform(), 4)])
    outcome = run("report", *paths, f"--labels={labels}", "-o", "r.html")
    assert outcome.code == 2
    assert cause in outcome.err
    assert not Path("r.html").exists()
