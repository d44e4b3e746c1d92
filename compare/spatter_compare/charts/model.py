"""What a page shows, as plain data. Every form of a figure is made from the same Chart."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

Point = tuple[float, float, str]  # x, y, and a note for the CSV


@dataclass(frozen=True)
class Axis:
    """`doubling` is logarithmic with a tick at the data; `density` shows a stride s as 1/s."""

    label: str
    scale: Literal["linear", "count", "log", "doubling", "density"] = "linear"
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


@dataclass(frozen=True)
class Bars:
    title: str
    bars: list[tuple[str, float, str]]  # label, length, and a note for the CSV
    rule: Rule | None = None


@dataclass(frozen=True)
class Grid:
    title: str
    unit: str
    cells: dict[tuple[int, int], float]  # by x and y


Panel = Lines | Bars | Grid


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


@dataclass(frozen=True)
class Section:
    title: str
    items: Sequence[Chart | Table]
