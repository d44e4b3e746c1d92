"""Alternates two builds until each case has a verdict or the time is spent."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from ..errors import InputError
from ..inputs.results import Result
from ..text import counted
from . import gate, intervals
from .gate import Comparison, Finding
from .intervals import Verdict

# Verdicts are tried only after these rounds, and once more when time runs out. Each try takes a
# share of the risk: looking after every round until a case seems slower would find false ones.
# They are even, so that each build has gone first equally often.
LOOKS = (6, 10, 14, 20, 30, 44, 66, 100, 150)


class OutOfTime(Exception):
    """The budget ended before a run did."""


class Crashed(Exception):
    """A build ended without a result."""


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
    tally = _Tally(before, after, threshold)
    rounds = 1
    while tally.open and rounds < LOOKS[-1]:
        try:
            _play_round(old, new, tally, new_first=rounds % 2 == 1)
        except OutOfTime:
            break
        rounds += 1
        if rounds in LOOKS:
            tally.look()
            tell(f"after {rounds} rounds, {counted(len(tally.open), 'case')} unsure")
    return tally.finish(rounds)


def _run_old(old: Build, names: Sequence[str]) -> Result:
    """Without the old build there is nothing to hold the new one against."""
    try:
        return old(names)
    except Crashed as crash:
        raise InputError(f"the old build gave no result: {crash}") from None


def _play_round(old: Build, new: Build, tally: "_Tally", new_first: bool) -> None:
    names = list(tally.open)
    try:
        if new_first:
            after, before = new(names), _run_old(old, names)
        else:
            before, after = _run_old(old, names), new(names)
    except Crashed as crash:
        tally.close(_crashed(names, crash))
    else:
        tally.add(before, after)


def _crashed(names: list[str], crash: Crashed) -> list[Finding]:
    return [Finding(name, Verdict.BROKEN, note=f"no result: {crash}") for name in names]


class _Tally:
    """The paired ratios of the cases that are still open, and the findings on the others."""

    def __init__(self, before: Result, after: Result, threshold: float) -> None:
        self.open: dict[str, list[float]] = {name: [] for name in gate.paired_names(before, after)}
        self._closed: dict[str, Finding] = {}
        self._threshold = threshold
        self._risk = intervals.RISK / max(len(self.open), 1) / (len(LOOKS) + 1)
        self._warnings = gate.differences(before, after) + after.warnings
        self.add(before, after)

    def add(self, before: Result, after: Result) -> None:
        self.close(gate.broken_cases(before, after))
        for name, ratios in self.open.items():
            if name in before.cases:  # then it is in `after`, or was closed as broken
                ratios.append(after.cases[name].seconds / before.cases[name].seconds)

    def close(self, findings: list[Finding]) -> None:
        for finding in findings:
            self.open.pop(finding.name, None)
            self._closed[finding.name] = finding

    def look(self) -> None:
        self.close([f for f in map(self._judge, self.open) if f.verdict is not Verdict.UNSURE])

    def finish(self, rounds: int) -> Comparison:
        findings = [*self._closed.values(), *map(self._judge, self.open)]
        comparison = Comparison(findings, self._warnings, self._threshold)
        if unsure := sum(finding.verdict is Verdict.UNSURE for finding in findings):
            advice = "raise --budget or select fewer" if rounds < LOOKS[-1] else "that is the limit"
            warning = f"{counted(unsure, 'case')} unsure after {counted(rounds, 'round')}; {advice}"
            return replace(comparison, warnings=[*self._warnings, warning])
        return comparison

    def _judge(self, name: str) -> Finding:
        ratios = self.open[name]
        interval = intervals.paired_interval(ratios, self._risk)
        verdict = intervals.verdict_of(interval, self._threshold)
        return Finding(name, verdict, interval, counted(len(ratios), "pair"))
