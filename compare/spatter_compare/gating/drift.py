"""What can be known of a machine's drift between two runs: from baselines, and from a history."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from statistics import fmean

from ..inputs.results import Result
from ..tracking.changes import steps_and_outliers
from ..tracking.store import Run, date_of, device_of, series_of
from .intervals import RISK

FEWEST_RUNS = 3
# Older runs say little about the machine as it is now.
_MOST_RUNS = 30


@dataclass(frozen=True)
class Spread:
    """The variance of the logarithm of a case's time from run to run."""

    variance: float
    freedom: int


def baseline_change(name: str, old: Result, new: Result) -> float:
    """New time over old time of the case's STREAM copy; 1 unless both runs measured it."""
    rates = []
    for result in (old, new):
        case = result.cases[name]
        is_given = result.devices.get(case.name.backend, {}).get("stream_source") == "given"
        if is_given or case.stream_rate is None:
            return 1
        rates.append(case.stream_rate)
    return rates[0] / rates[1]


def spreads_of(runs: list[Run], new: Result, threshold: float) -> dict[str, Spread]:
    series = series_of(runs)
    date = date_of(new)
    spreads = {}
    for name, case in new.cases.items():
        key = name, device_of(new, name)
        records = series.get((*key, case.facts.digest)) or series.get((*key, ""), {})
        # If the new run is stored already, its own slowdown must not pass for spread.
        stored = [
            (record.seconds, runs[place].commit)
            for place, record in records.items()
            if (runs[place].date, record.seconds) != (date, case.seconds)
        ]
        if len(stored) >= FEWEST_RUNS:
            spreads[name] = _spread(stored[-_MOST_RUNS:], threshold, RISK / len(new.cases))
    return spreads


def _spread(stored: Sequence[tuple[float, str]], threshold: float, risk: float) -> Spread:
    """A lasting step at a new commit is the code's. A disturbed run counts: the next may be one."""
    times, commits = zip(*stored, strict=True)
    steps, _ = steps_and_outliers(times, threshold, risk)
    cuts = [step for step in steps if commits[step - 1] != commits[step]]
    squares = 0.0
    for begin, end in pairwise([0, *cuts, len(times)]):
        logs = [math.log(time) for time in times[begin:end]]
        mean = fmean(logs)
        squares += sum((x - mean) ** 2 for x in logs)
    freedom = len(times) - len(cuts) - 1
    return Spread(squares / freedom, freedom)
