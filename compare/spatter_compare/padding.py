"""The verdict on padding, for each case and for the whole."""

import math
import textwrap
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from .gating.estimates import cautious_time, paired_speedup
from .gating.intervals import RISK, Interval, Verdict, interval_of, verdict_of
from .inputs.names import Name
from .inputs.results import Case, Result
from .text import counted, listed, printable

_COLUMNS = 100
LEAST_DIFFERENCE = 0.02  # the default of `spatter_compare allocators`
# A speedup is a ratio of times, upside down.
_WORDS = {
    Verdict.SLOWER: "gain",
    Verdict.FASTER: "loss",
    Verdict.SAME: "no difference",
    Verdict.UNSURE: "unsure",
}


@dataclass(frozen=True)
class Judged:
    name: Name
    verdict: str
    speedup: float
    interval: Interval | None


def allocator_pairs(result: Result) -> dict[str, str]:
    """The name of each default case that has a padded twin, and the twin's name."""

    def named(allocator: str) -> dict[tuple[str, ...], str]:
        return {
            (name.kernel, name.backend, name.pattern, name.settings()): text
            for text, case in result.cases.items()
            if (name := case.name).allocator == allocator and not name.is_change
        }

    padded = named("padded")
    return {text: padded[key] for key, text in named("default").items() if key in padded}


def padding_verdicts(twins: Sequence[tuple[Case, Case]], threshold: float) -> str:
    """`twins` holds each default case with its padded one."""
    judged = judge_twins(twins, threshold)
    lines = ["", f"{'Padding':14}{'Speedup':>7}  {'Interval':16}Case"]
    for row in judged:
        reach = f"{row.interval.low:.3f} to {row.interval.high:.3f}" if row.interval else "-"
        start = f"{row.verdict:14}{row.speedup:7.3f}  {reach:15} "
        indent = " " * len(start)
        kernel, _, rest = row.name.described().partition(" ")
        case = printable(f"{kernel} {row.name.backend} {rest}")
        lines += textwrap.wrap(case, _COLUMNS, initial_indent=start, subsequent_indent=indent)
    legend = "A speedup is default's time over padded's."
    if any(row.interval for row in judged):
        legend += (
            f" The intervals hold together at {1 - RISK:.0%}, and that of a gain or a loss lies "
            f"wholly more than {100 * threshold:g}% from 1. No difference lies wholly within that."
        )
    lines += ["", *textwrap.wrap(legend, _COLUMNS), *textwrap.wrap(_conclusion(judged), _COLUMNS)]
    return "\n".join(lines) + "\n"


def judge_twins(twins: Sequence[tuple[Case, Case]], threshold: float) -> list[Judged]:
    """The intervals hold together, so that chance makes no gain in a long sweep."""
    risk = RISK / max(sum(bool(padded.speedups) for _, padded in twins), 1)
    return [_judge(default, padded, risk, threshold) for default, padded in twins]


def _judge(default: Case, padded: Case, risk: float, threshold: float) -> Judged:
    if (estimate := paired_speedup(padded)) is None:
        speedup = math.exp(cautious_time(default).mean - cautious_time(padded).mean)
        return Judged(default.name, "unknown", speedup, None)
    interval = interval_of(estimate, risk)
    return Judged(default.name, _WORDS[verdict_of(interval, threshold)], interval.ratio, interval)


def _conclusion(judged: list[Judged]) -> str:
    known = [row for row in judged if row.interval]
    if not known:
        return "No verdict: these rows were not timed in turns, so any difference may be drift."
    parts = []
    for verdict, verb, best in (("gain", "gains", max), ("loss", "loses", min)):
        if rows := [row for row in known if row.verdict == verdict]:
            top = best(rows, key=lambda row: row.speedup)
            parts.append(f"{verb} in {len(rows)} ({printable(top.name.kernel)} {top.speedup:.2f}x)")
    counts = Counter(row.verdict for row in known)
    for verdict, words in (("no difference", "makes no difference"), ("unsure", "is unsure")):
        parts += [f"{words} in {counts[verdict]}"] * bool(counts[verdict])
    return f"Of {counted(len(known), 'case')}, padding {listed(parts)}."
