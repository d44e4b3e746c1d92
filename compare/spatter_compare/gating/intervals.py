"""Ratios of times with their confidence intervals, and the verdict on one. Pure functions.

The work is done on logarithms, where twice as slow and twice as fast lie equally far from 1.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import Enum

from scipy.special import stdtrit

# The chance that any interval of a whole comparison misses its true ratio.
RISK = 0.05
TRIMMED = 0.2


class Verdict(Enum):
    """Worst first."""

    BROKEN = "broken"
    SLOWER = "slower"
    UNSURE = "unsure"
    FASTER = "faster"
    SAME = "same"


@dataclass(frozen=True)
class Interval:
    """In a gate, of new time over old time."""

    ratio: float
    low: float
    high: float

    @property
    def span(self) -> tuple[float, float] | None:
        """The two ends, if it has them."""
        return (self.low, self.high) if math.isfinite(self.high) else None


@dataclass(frozen=True)
class Estimate:
    """A mean logarithm, its variance, and the degrees of freedom of that variance."""

    mean: float
    variance: float
    freedom: float


def critical_t(freedom: float, risk: float) -> float:
    """How many standard errors chance exceeds, to either side, with probability `risk`."""
    return -float(stdtrit(freedom, risk / 2))


def from_repetitions(times: Sequence[float]) -> Estimate:
    logs = [math.log(time) for time in times]
    count = len(logs)
    mean = sum(logs) / count
    return Estimate(mean, sum((x - mean) ** 2 for x in logs) / (count - 1) / count, count - 1)


def from_runs(
    cases: Sequence[Mapping[int, float]], weights: Sequence[float] | None = None
) -> Estimate:
    """The weighted mean of the cases' logarithms, each given by run. It has no degree of freedom
    if a case has only one run.

    The cases of a run drift together, so the variance is that between whole runs. If no run lacks a
    case, this is Student's on the runs' means.
    """
    weights = weights or [1 / len(cases)] * len(cases)
    mean = freedom = 0.0
    strays: dict[int, float] = {}
    for logs, weight in zip(cases, weights, strict=True):
        count = len(logs)
        centre = sum(logs.values()) / count
        mean += weight * centre
        freedom += weight * (count - 1)
        for run, log in logs.items():
            stray = weight * (log - centre) / math.sqrt(max(count * (count - 1), 1))
            strays[run] = strays.get(run, 0) + stray
    freedom = max(freedom / sum(weights), 1) if min(map(len, cases)) > 1 else 0
    return Estimate(mean, sum(stray**2 for stray in strays.values()), freedom)


def from_moments(mean: float, stddev: float, count: int) -> Estimate:
    """The same from a mean and a standard deviation, taking the times as log-normal."""
    variance = math.log1p((stddev / mean) ** 2)
    return Estimate(math.log(mean) - variance / 2, variance / count, count - 1)


def from_noise(time: float, noise: float, passes: float) -> Estimate:
    """Passes in a row drift together, so their mean is taken to be as uncertain as one pass."""
    return Estimate(math.log(time), noise**2, min(passes, 10) - 1 if noise > 0 else 0)


def interval_of(estimate: Estimate, risk: float) -> Interval:
    ratio = math.exp(estimate.mean)
    if estimate.freedom < 1:
        return Interval(ratio, 0, math.inf)
    reach = critical_t(estimate.freedom, risk) * math.sqrt(estimate.variance)
    factor = math.exp(reach) if reach < 100 else math.inf
    return Interval(ratio, ratio / factor, ratio * factor)


def weighted_sum(terms: Sequence[tuple[float, Estimate]]) -> Estimate:
    """Of independent estimates, with the degrees of freedom of Welch and Satterthwaite."""
    variances = [weight**2 * term.variance for weight, term in terms]
    variance = sum(variances)
    freedoms = [term.freedom for _, term in terms]
    freedom = min(freedoms)
    if freedom >= 1 and variance > 0:
        shares = sum((v / variance) ** 2 / f for v, f in zip(variances, freedoms, strict=True))
        freedom = max(freedom, 1 / shares)
    return Estimate(sum(weight * term.mean for weight, term in terms), variance, freedom)


def mean_of(estimates: Sequence[Estimate]) -> Estimate:
    return weighted_sum([(1 / len(estimates), estimate) for estimate in estimates])


def unpaired_interval(old: Estimate, new: Estimate, risk: float) -> Interval:
    """Welch's interval, which lets the two sides differ in noise."""
    return interval_of(weighted_sum([(1, new), (-1, old)]), risk)


def paired_interval(ratios: Sequence[float], risk: float, trimmed: float = TRIMMED) -> Interval:
    """Tukey and McLaughlin's interval of the trimmed mean, which a few stalls cannot widen."""
    logs = sorted(math.log(ratio) for ratio in ratios)
    cut = int(trimmed * len(logs))
    kept = logs[cut : len(logs) - cut]
    winsorized = [kept[0]] * cut + kept + [kept[-1]] * cut
    centre = sum(winsorized) / len(winsorized)
    squares = sum((x - centre) ** 2 for x in winsorized)
    freedom = len(kept) - 1
    variance = squares / (len(kept) * freedom) if freedom else 0
    return interval_of(Estimate(sum(kept) / len(kept), variance, freedom), risk)


def verdict_of(interval: Interval, threshold: float) -> Verdict:
    """`threshold` is a fraction: 0.1 makes everything from 1/1.1 to 1.1 the same."""
    limit = 1 + threshold
    if interval.low > limit:
        return Verdict.SLOWER
    if interval.high < 1 / limit:
        return Verdict.FASTER
    if interval.low >= 1 / limit and interval.high <= limit:
        return Verdict.SAME
    return Verdict.UNSURE
