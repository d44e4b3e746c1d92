"""Measurements from all sources in one form, and the ways to group them."""

import math
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

from ..charts.model import Bar, Mark, Point, Span
from ..gating.estimates import MOST_DISTURBANCE, is_disturbed, rate_span, rate_within_run
from ..gating.intervals import Estimate
from ..inputs.names import Name
from ..inputs.results import Case
from .sources import Source

K = TypeVar("K", bound=Hashable)

PAPER_ELEMENTS = 1 << 22
# A baseline has moved if it is this factor or more from the usual one, to either side.
_MOVED = 1.2

_MARKED_NOTES = {
    "fits in cache": Mark.IN_CACHE,
    "partly in cache": Mark.PARTLY_IN_CACHE,
}


@dataclass(frozen=True, eq=False)
class Row:
    """Rates are in GB/s, and all but `best` follow from the mean time of a pass."""

    source: Source
    case: Case
    stream: float | None
    baseline: str  # what `stream` is
    run: int = 0  # which of its machine's files it is from
    usual_stream: float | None = None  # the median of the device's baselines of the same kind

    @property
    def name(self) -> Name:
        return self.case.name

    @cached_property
    def estimate(self) -> Estimate:
        """Of the logarithm of the rate."""
        return rate_within_run(self.case)

    @property
    def runs(self) -> tuple["Row", ...]:
        """The rows that the rate is from."""
        return (self,)

    @property
    def logs_by_run(self) -> dict[int, float]:
        return {row.run: row.estimate.mean for row in self.runs}

    @property
    def rate(self) -> float:
        return math.exp(self.estimate.mean)

    @cached_property
    def span(self) -> Span | None:
        """The rate's 95% interval."""
        return rate_span(self.case)

    @cached_property
    def is_disturbed(self) -> bool:
        return is_disturbed(self.case)

    @cached_property
    def marks(self) -> tuple[Mark, ...]:
        found = {_MARKED_NOTES.get(note) for note in self.case.facts.conditions}
        if self.is_disturbed:
            found.add(Mark.DISTURBED)
        if (
            self.stream
            and self.usual_stream
            and not 1 / _MOVED < self.stream / self.usual_stream < _MOVED
        ):
            found.add(Mark.BASELINE_MOVED)
        return tuple(mark for mark in Mark if mark in found)

    @property
    def is_cached(self) -> bool:
        return Mark.IN_CACHE in self.marks or Mark.PARTLY_IN_CACHE in self.marks

    @property
    def seconds(self) -> float:
        """Of a pass."""
        return self.case.seconds / self._over_median

    @property
    def gigaflops(self) -> float | None:
        return self.case.flop_rate and self.case.flop_rate / 1e9 * self._over_median

    @property
    def megabytes_per_joule(self) -> float | None:
        return self.case.watts and self.rate * 1e3 / self.case.watts

    @property
    def best(self) -> float:
        return self.case.best_rate / 1e9

    @property
    def percent(self) -> float | None:
        """Of STREAM, which says nothing about a row that never went to memory."""
        if self.stream is None or Mark.IN_CACHE in self.marks:
            return None
        return 100 * self.rate / self.stream

    @property
    def lookups(self) -> float | None:
        """Millions a second."""
        if self.case.item_rate:
            return self.case.item_rate / 1e6 * self._over_median
        # Older files have no such counter, and count 16 bytes for each of these indices.
        return self.rate * 1e3 / 16 if self.name.is_uniform and not self.name.is_shaped else None

    @property
    def nanoseconds(self) -> float | None:
        """For each access of one thread, or of a whole GPU."""
        return self.case.ns_per_access and self.case.ns_per_access / self._over_median

    @property
    def _over_median(self) -> float:
        """A case's counters are those of its median repetition."""
        return self.rate * 1e9 / self.case.mean_rate

    @property
    def series(self) -> str:
        """Uniform rows of one series differ only in kernel, pattern and how the work was split."""
        hidden = ["n"] if self.name.axes.get("n") == PAPER_ELEMENTS else []
        settings = self.name.settings("stride", "rand", "vec", "block", *hidden)
        return joined(self.source.title, settings)

    @property
    def setting(self) -> str:
        axes, notes = self.name.axes, self.case.facts.notes()
        chosen = (f"{key}:{axes[key]}" for key in ("vec", "block", "d") if axes.get(key))
        split = " ".join(word for word in chosen if word not in self.case.facts.variant.split())
        return joined(self.name.allocator, split, notes)

    def span_of(self, value: float, is_time: bool = False) -> Span | None:
        """The interval of a value that grows with the rate or, for a time, falls with it."""
        if self.span is None:
            return None
        low, high = (end / self.rate for end in self.span)
        return (value / high, value / low) if is_time else (value * low, value * high)

    def point(self, x: float, y: float, is_time: bool = False) -> Point:
        return Point(float(x), y, self.setting, self.span_of(y, is_time), self.marks)

    def bar(self, label: str) -> Bar:
        return Bar(label, self.rate, self.setting, self.span, self.marks)


def row_of(source: Source, case: Case, given: float | None, run: int) -> Row:
    """`given` is the user's own baseline, in bytes a second."""
    if given or source.facts.get("stream_source") == "given":
        baseline = "given STREAM"
    else:
        baseline = "plain copy" if case.name.options.get("impl") == "plain" else "tuned copy"
    stream = given or case.stream_rate
    return Row(source, case, stream and stream / 1e9, baseline, run)


def is_wide(value: float, span: Span | None) -> bool:
    return span is not None and max(value - span[0], span[1] - value) > MOST_DISTURBANCE * value


def joined(*parts: str) -> str:
    return ", ".join(filter(None, parts))


def grouped(rows: Iterable[Row], key: Callable[[Row], K]) -> dict[K, list[Row]]:
    groups: dict[K, list[Row]] = {}
    for row in rows:
        groups.setdefault(key(row), []).append(row)
    return groups


def representative(rows: Iterable[Row]) -> Row:
    """The tuned row on the default allocator, or else the fastest of those nearest to it.

    The fastest of many noisy rows would flatter a longer sweep.
    """

    def rank(row: Row) -> tuple[bool, bool, float]:
        is_tuned = not row.name.axes.get("vec") and not row.name.axes.get("block")
        return row.name.allocator == "default", is_tuned, row.rate

    return max(rows, key=rank)


def along(rows: Iterable[Row], x: Callable[[Row], int]) -> dict[int, Row]:
    """One row for each value of x, in order."""
    groups = grouped(rows, x)
    return {value: representative(groups[value]) for value in sorted(groups)}


def axis(key: str) -> Callable[[Row], int]:
    return lambda row: row.name.axes[key]


def order_of(rand: int) -> str:
    return {0: "ordered", 100: "shuffled"}.get(rand, f"{rand}% shuffled")
