"""Alternates whole runs of two builds, for those that cannot take turns pass by pass."""

from collections.abc import Callable, Sequence

from ..errors import InputError
from ..inputs.labels import parse_label
from ..inputs.results import Result
from . import gate, intervals
from .children import Crashed, OutOfTime
from .findings import Comparison, Finding
from .intervals import Verdict
from .tally import Plan, Tally

# They are even, so that each build has gone first equally often.
LOOKS = (6, 10, 14, 20, 30, 44, 66, 100, 150)
_PLAN = Plan(LOOKS, "pair", intervals.TRIMMED)

# Measures the cases named; with none, all that the user's flags select.
Build = Callable[[Sequence[str]], Result]


def alternate(old: Build, new: Build, threshold: float, tell: Callable[[str], None]) -> Comparison:
    try:
        before = _run_old(old, ())
        after = new(())
    except Crashed as crash:
        return Comparison(_crashed(list(before.cases), crash), [], threshold)
    except OutOfTime:
        raise InputError("the budget ended in the first round; raise --budget") from None
    tally = Tally(gate.paired_names(before, after), threshold, _PLAN)
    tally.warnings += gate.differences(before, after) + after.warnings
    _add(tally, before, after)
    return tally.play(lambda new_first: _play_round(old, new, tally, new_first), tell)


def _run_old(old: Build, names: Sequence[str]) -> Result:
    """Without the old build there is nothing to hold the new one against."""
    try:
        return old(names)
    except Crashed as crash:
        raise InputError(f"the old build gave no result: {crash}") from None


def _play_round(old: Build, new: Build, tally: Tally, new_first: bool) -> None:
    names = list(tally.open)
    try:
        if new_first:
            after, before = new(names), _run_old(old, names)
        else:
            before, after = _run_old(old, names), new(names)
    except Crashed as crash:
        tally.close(_crashed(names, crash))
    else:
        _add(tally, before, after)


def _crashed(names: list[str], crash: Crashed) -> list[Finding]:
    return [Finding(name, Verdict.BROKEN, note=f"no result: {crash}") for name in names]


def _add(tally: Tally, before: Result, after: Result) -> None:
    tally.close(gate.broken_cases(before, after))
    for name in list(tally.open):
        if name in before.cases:  # then it is in `after`, or was closed as broken
            old, new = before.cases[name], after.cases[name]
            labels = parse_label(old.label), parse_label(new.label)
            tally.add(name, new.seconds / old.seconds, *labels)
