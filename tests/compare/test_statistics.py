import math
import random

import pytest
from scipy import stats
from spatter_compare.gating import intervals
from spatter_compare.gating.intervals import Interval, Verdict
from spatter_compare.tracking.changes import change_points, steps_and_outliers


def noisy(chance, centre, spread, count):
    return [centre * chance.lognormvariate(0, spread) for _ in range(count)]


def test_unpaired_interval_touches_one_at_welchs_p_value():
    old, new = [10.0, 10.4, 9.7, 10.1], [11.9, 10.6, 12.8, 11.1, 12.0, 13.3]
    logs = [list(map(math.log, times)) for times in (old, new)]
    p_value = stats.ttest_ind(*logs, equal_var=False).pvalue
    interval = intervals.unpaired_interval(*map(intervals.from_repetitions, (old, new)), p_value)
    assert interval.low == pytest.approx(1)
    assert interval.ratio == pytest.approx(stats.gmean(new) / stats.gmean(old))


def test_intervals_miss_as_often_as_they_say():
    chance = random.Random(1)
    unpaired = paired = 0
    for _ in range(2000):
        old, new = noisy(chance, 1, 0.02, 10), noisy(chance, 1.2, 0.1, 10)
        found = intervals.unpaired_interval(*map(intervals.from_repetitions, (old, new)), 0.05)
        unpaired += not found.low < 1.2 < found.high
        found = intervals.paired_interval(new, 0.05)
        paired += not found.low < 1.2 < found.high
    assert 70 < unpaired < 130
    assert 70 < paired < 140


def test_a_stall_does_not_move_the_paired_interval():
    ratios = noisy(random.Random(2), 1.2, 0.02, 9)
    found = intervals.paired_interval([*ratios, 50], 0.05)
    assert 1.15 < found.low < found.high < 1.25


def test_one_observation_gives_no_interval():
    assert intervals.paired_interval([2], 0.05) == Interval(2, 0, math.inf)
    one_pass = intervals.from_noise(1, 0, 1)
    assert intervals.unpaired_interval(one_pass, one_pass, 0.05).high == math.inf


@pytest.mark.parametrize(
    ("low", "high", "verdict"),
    [
        (1.11, 1.3, Verdict.SLOWER),
        (1.09, 1.3, Verdict.UNSURE),
        (1.05, 1.09, Verdict.SAME),
        (0.8, 1.05, Verdict.UNSURE),
        (0.8, 0.9, Verdict.FASTER),
    ],
)
def test_verdicts(low, high, verdict):
    assert intervals.verdict_of(Interval((low + high) / 2, low, high), 0.1) is verdict


def test_change_points_find_a_dip_and_its_end():
    chance = random.Random(3)
    for _ in range(50):
        values = (
            noisy(chance, 10, 0.02, 30) + noisy(chance, 8, 0.02, 8) + noisy(chance, 10, 0.02, 30)
        )
        assert change_points(values, 0.05, 0.01) == [30, 38]


def test_change_points_are_rare_in_noise():
    chance = random.Random(4)
    assert (
        sum(bool(change_points(noisy(chance, 10, 0.1, 40), 0.01, 0.05)) for _ in range(400)) <= 20
    )


def test_change_points_ignore_one_bad_night_and_small_steps():
    assert change_points([10] * 200 + [5, 10], 0.05, 0.05) == []
    assert change_points([10] * 10 + [10.3] * 10, 0.05, 0.05) == []
    assert change_points([10] * 10 + [10.3] * 10, 0.02, 0.05) == [10]


@pytest.mark.parametrize("factor", [0.2, 3])
def test_a_step_is_found_wherever_the_wild_run_is(factor):
    chance = random.Random(5)
    right = 0
    for wild in [*range(20)] * 5:
        values = noisy(chance, 10, 0.03, 10) + noisy(chance, 7, 0.03, 10)
        values[wild] *= factor
        cuts, disturbed = steps_and_outliers(values, 0.05, 0.005)
        assert wild in disturbed
        right += cuts == [11 if wild == 10 else 10]
    assert right >= 97


def test_leaving_outliers_out_makes_no_steps_of_noise():
    chance = random.Random(6)
    found = [steps_and_outliers(noisy(chance, 10, 0.1, 20), 0.05, 0.05) for _ in range(300)]
    assert sum(bool(cuts) for cuts, _ in found) <= 15
    assert sum(bool(disturbed) for _, disturbed in found) <= 15
