"""What a page shows, as plain data. Every form of a figure is made from the same Chart."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import Enum
from typing import Literal, NamedTuple

Span = tuple[float, float]  # the ends of an interval


class Mark(Enum):
    """Why a value should not be quoted as it stands."""

    DISTURBED = "disturbed"
    BASELINE_MOVED = "STREAM moved"
    IN_CACHE = "in cache"
    PARTLY_IN_CACHE = "partly in cache"


def marks_text(marks: Sequence[Mark]) -> str:
    return ", ".join(mark.value for mark in marks)


class Point(NamedTuple):
    x: float
    y: float
    note: str = ""  # for the CSV
    span: Span | None = None
    marks: tuple[Mark, ...] = ()


class Bar(NamedTuple):
    label: str
    value: float
    note: str = ""  # for the CSV
    span: Span | None = None
    marks: tuple[Mark, ...] = ()


@dataclass(frozen=True)
class Axis:
    """`doubling` is logarithmic with a tick at the data. So are `density`, which shows a stride s
    as 1/s, and `bytes`."""

    label: str
    scale: Literal["linear", "count", "log", "doubling", "density", "bytes"] = "linear"
    shared: bool = True  # whether all panels have the same range of y
    names: Mapping[float, str] | None = None  # shown in place of the numbers of a count


@dataclass(frozen=True)
class Curve:
    label: str
    points: list[Point]
    style: Literal["solid", "dashed", "dots", "cloud", "line", "crosses"] = "solid"


@dataclass(frozen=True)
class Rule:
    """A value to hold the data against."""

    label: str
    value: float


@dataclass(frozen=True)
class Lines:
    title: str
    curves: list[Curve]
    rule: Rule | None = None
    posts: Sequence[Rule] = ()  # upright, at values of x


@dataclass(frozen=True)
class Bars:
    title: str
    bars: list[Bar]
    rule: Rule | None = None


@dataclass(frozen=True)
class Columns:
    """Upright bars. Those of one label stand side by side, one from each series."""

    title: str
    series: dict[str, list[Bar]]


@dataclass(frozen=True)
class Grid:
    title: str
    unit: str
    cells: dict[tuple[int, int], Bar]  # by x and y


Panel = Lines | Bars | Columns | Grid


@dataclass(frozen=True)
class Chart:
    """The panels are of one kind. For bars, `x` names the labels and `y` the lengths."""

    slug: str
    title: str
    reading: str
    x: Axis
    y: Axis
    panels: Sequence[Panel]


@dataclass(frozen=True)
class Table:
    title: str
    reading: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    may_fold: bool = True


@dataclass(frozen=True)
class Paragraph:
    text: str
    kind: Literal["conclusion", "plain", "caution"] = "plain"


Item = Chart | Table | Paragraph


@dataclass(frozen=True)
class Section:
    """One without a title opens the page, and is printed on a sheet of its own."""

    title: str
    items: Sequence[Item]
