"""Several runs of one machine as one. Their spread is the only measure of its drift."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations
from statistics import fmean, geometric_mean
from typing import TypeVar

from ..charts.model import Span
from ..errors import InputError
from ..gating.intervals import RISK, Estimate, from_runs, interval_of
from ..inputs.names import short_name
from ..inputs.results import Result
from .rows import Row

T = TypeVar("T")


@dataclass(frozen=True, eq=False)
class PooledRow(Row):
    """A case in several runs. `case` is that of the median run among those that count."""

    members: tuple[Row, ...] = ()  # the undisturbed ones, or all if there is none

    @property
    def runs(self) -> tuple[Row, ...]:
        return self.members

    @cached_property
    def estimate(self) -> Estimate:
        return from_runs([{row.run: row.estimate.mean for row in self.members}])

    @cached_property
    def span(self) -> Span | None:
        return interval_of(self.estimate, RISK).span

    @cached_property
    def is_disturbed(self) -> bool:
        return self.members[0].is_disturbed


def pooled_row(rows: Sequence[Row]) -> Row:
    members = sorted([row for row in rows if not row.is_disturbed] or rows, key=lambda r: r.rate)
    middle = members[len(members) // 2]
    streams = [row.stream for row in members if row.stream]
    watts = [row.case.watts for row in members if row.case.watts]
    case = replace(
        middle.case,
        speedups=tuple(speedup for row in members for speedup in row.case.speedups),
        watts=fmean(watts) if watts else None,
    )
    stream = geometric_mean(streams) if streams else None
    return PooledRow(middle.source, case, stream, middle.baseline, members=tuple(members))


def merged(results: Sequence[Result]) -> Result:
    """All that any of the runs has. Where several have a thing, the first one's stands."""
    whole = results[0]
    for result in results[1:]:
        whole = replace(
            whole,
            devices=_first_of(whole.devices, result.devices),
            warnings=whole.warnings + result.warnings,
            cases=_first_of(whole.cases, result.cases),
            not_measured=_first_of(whole.not_measured, result.not_measured),
            explanations=whole.explanations or result.explanations,
        )
    return whole


def _first_of(first: dict[str, T], second: dict[str, T]) -> dict[str, T]:
    return first | {key: value for key, value in second.items() if key not in first}


def require_one_machine(label: str, results: Sequence[Result]) -> None:
    for first, second in combinations(results, 2):
        if cause := _why_not_two_runs(first, second):
            raise InputError(f"{first.path} and {second.path} share the label {label}, but {cause}")


def _why_not_two_runs(first: Result, second: Result) -> str:
    for backend in sorted(first.devices.keys() & second.devices.keys()):
        for key in ("name", "threads"):
            values = [result.devices[backend].get(key) for result in (first, second)]
            if values[0] != values[1]:
                return f"their {backend} devices differ in {key}: {values[0]} and {values[1]}"
    shared = [(n, case, second.cases[n]) for n, case in first.cases.items() if n in second.cases]
    for name, one, other in shared:
        is_resized = not math.isclose(one.bytes_moved, other.bytes_moved, rel_tol=1e-6)
        if is_resized or one.facts.has_other_indices(other.facts):
            return f"{short_name(name)} did other work in each"
    # A copy would pass for a run that agrees exactly, and make the interval vanish.
    if shared and all(one.seconds == other.seconds for _, one, other in shared):
        return "they hold the same run"
    return ""
