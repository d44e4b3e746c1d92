"""How well a case's mean pass time is known. Every command takes its ratios from these."""

import math
from statistics import fmean, variance

from ..inputs.results import Case
from .intervals import (
    RISK,
    TRIMMED,
    Estimate,
    critical_t,
    from_moments,
    from_noise,
    from_repetitions,
)


def cautious_time(case: Case) -> Estimate:
    """For a verdict, which must not rest on the passes of a single repetition."""
    return _repeated(case) or from_noise(case.seconds, case.noise, case.passes)


def time_within_run(case: Case) -> Estimate:
    """The same mean, with the uncertainty that the run itself shows."""
    if repeated := _repeated(case):
        return repeated
    mean = math.log(case.seconds)
    if case.rate_interval:
        freedom = _freedom(case, trimmed=0)
        return Estimate(mean, _variance(case.rate_interval, freedom), freedom)
    return Estimate(mean, case.noise**2 / case.passes, case.passes - 1)


def paired_speedup(case: Case) -> Estimate | None:
    """From the rows' 95% intervals, or from the repetitions' spread where that is wider."""
    intervals = [speedup.interval for speedup in case.speedups if speedup.interval]
    if not intervals:
        return None
    logs = [math.log(speedup.ratio) for speedup in case.speedups]
    freedom = _freedom(case, TRIMMED)
    within = fmean(_variance(interval, freedom) for interval in intervals)
    between = variance(logs) if len(logs) > 1 else 0
    return Estimate(fmean(logs), max(within, between) / len(logs), freedom)


def _repeated(case: Case) -> Estimate | None:
    if summary := case.aggregates:
        return from_moments(summary.mean, summary.stddev, summary.count)
    return from_repetitions(case.times) if len(case.times) > 1 else None


def _freedom(case: Case, trimmed: float) -> float:
    """Far in its tails a trimmed mean strays more than Student's t on the rounds that it keeps.
    With the trimmed rounds of one end taken off again, a whole sweep errs under 5% of the time."""
    return max(case.facts.rounds - 3 * int(trimmed * case.facts.rounds) - 1, 1)


def _variance(interval: tuple[float, float], freedom: float) -> float:
    low, high = interval
    return (math.log(high / low) / 2 / critical_t(freedom, RISK)) ** 2
