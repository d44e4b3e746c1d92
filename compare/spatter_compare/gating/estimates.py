"""How well a case's mean pass time is known. Every command takes its ratios from these."""

import math
from dataclasses import replace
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
    interval_of,
)

# A row is disturbed if its interval reaches further than this from its rate, or if a thread waited
# for a CPU for a greater part of the time. spatter_bench has the same rule.
MOST_DISTURBANCE = 0.1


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


def rate_within_run(case: Case) -> Estimate:
    """In GB/s."""
    time = time_within_run(case)
    return replace(time, mean=math.log(case.mean_rate * case.seconds / 1e9) - time.mean)


def rate_span(case: Case) -> tuple[float, float] | None:
    """The 95% interval of GB/s: the file's own, unless there are repetitions."""
    if case.rate_interval and len(case.times) == 1:
        low, high = case.rate_interval
        return low / 1e9, high / 1e9
    return interval_of(rate_within_run(case), RISK).span


def is_disturbed(case: Case) -> bool:
    rate = math.exp(rate_within_run(case).mean)
    low, high = rate_span(case) or (rate, rate)
    doubt = max(case.cpu_wait, 1 - low / rate, high / rate - 1)
    return doubt > MOST_DISTURBANCE or "throttled" in case.facts.conditions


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
