"""The verdict on padding, for each case and for the whole."""

import math
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean, variance

from .gating.intervals import RISK, Estimate, Interval, critical_t, interval_of
from .inputs.results import Case
from .text import counted, printable

_COLUMNS = 100
# A row does not say how many rounds it had. Taking few errs towards a wide interval.
_MOST_FREEDOM = 15


@dataclass(frozen=True)
class _Judged:
    case: str
    verdict: str
    speedup: float
    interval: Interval | None


def padding_verdicts(twins: Sequence[tuple[Case, Case]], threshold: float) -> str:
    """`twins` holds each default case with its padded one."""
    risk = RISK / max(sum(bool(padded.speedups) for _, padded in twins), 1)
    judged = [_judge(default, padded, risk, threshold) for default, padded in twins]
    lines = ["", f"{'Padding':14}{'Speedup':>7}  {'Interval':16}Case"]
    for row in judged:
        reach = f"{row.interval.low:.3f} to {row.interval.high:.3f}" if row.interval else "-"
        start = f"{row.verdict:14}{row.speedup:7.3f}  {reach:15} "
        indent = " " * len(start)
        lines += textwrap.wrap(row.case, _COLUMNS, initial_indent=start, subsequent_indent=indent)
    legend = "A speedup is default's time over padded's."
    if any(row.interval for row in judged):
        legend += (
            f" The intervals hold together at {1 - RISK:.0%}, and that of a gain or a loss lies "
            f"wholly more than {100 * threshold:g}% from 1."
        )
    lines += ["", *textwrap.wrap(legend, _COLUMNS), *textwrap.wrap(_conclusion(judged), _COLUMNS)]
    return "\n".join(lines) + "\n"


def _judge(default: Case, padded: Case, risk: float, threshold: float) -> _Judged:
    name = default.name
    pattern = name.pattern if name.pattern not in ("uniform", "dense") else ""
    case = printable(" ".join(filter(None, (name.kernel, name.backend, pattern, name.settings()))))
    if not padded.speedups:
        return _Judged(case, "unknown", default.seconds / padded.seconds, None)
    interval = interval_of(_estimate(padded), risk)
    verdict = "no difference"
    if interval.low > 1 + threshold:
        verdict = "gain"
    elif interval.high < 1 / (1 + threshold):
        verdict = "loss"
    return _Judged(case, verdict, interval.ratio, interval)


def _estimate(padded: Case) -> Estimate:
    """From the rows' 95% intervals, or from the repetitions' spread where that is wider."""
    freedom = max(min(padded.passes - 1, _MOST_FREEDOM), 1)
    logs = [math.log(speedup.ratio) for speedup in padded.speedups]
    widths = [math.log(speedup.high / speedup.low) for speedup in padded.speedups]
    within = fmean((width / 2 / critical_t(freedom, RISK)) ** 2 for width in widths)
    between = variance(logs) if len(logs) > 1 else 0
    return Estimate(fmean(logs), max(within, between) / len(logs), freedom)


def _conclusion(judged: list[_Judged]) -> str:
    known = [row for row in judged if row.interval]
    if not known:
        return "No verdict: these rows were not timed in turns, so any difference may be drift."
    parts = []
    for verdict, verb, best in (("gain", "gains", max), ("loss", "loses", min)):
        if rows := [row for row in known if row.verdict == verdict]:
            top = best(rows, key=lambda row: row.speedup)
            parts.append(f"{verb} in {len(rows)} ({top.case.split()[0]} {top.speedup:.2f}x)")
    if not parts:
        return f"Padding shows no difference in {counted(len(known), 'case')} timed in turns."
    return f"Of {counted(len(known), 'case')}, padding {' and '.join(parts)}."
