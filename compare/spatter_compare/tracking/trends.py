"""The page of trends: each case's bandwidth run by run, and where it changed."""

from collections import Counter
from dataclasses import dataclass, field

from ..charts.model import Axis, Chart, Curve, Lines, Point, Section, Table
from ..errors import InputError
from ..gating.intervals import RISK
from ..inputs.names import short_name
from ..text import counted
from .changes import SHORTEST_LEVEL, levels, steps_and_outliers
from .store import Run, series_of


@dataclass(frozen=True)
class Trend:
    name: str
    device: str
    runs: list[int]  # places in the history
    rates: list[float]
    cuts: list[int]  # places in `runs`
    disturbed: list[int] = field(default_factory=list)  # places in `runs`
    unit: str = "GB/s"


def trends_of(runs: list[Run], only: str, least_change: float) -> list[Trend]:
    series = {key: records for key, records in series_of(runs).items() if only in key[0]}
    if not series:
        raise InputError(f"no case in the history has '{only}' in its name")
    versions = Counter((name, device) for name, device, _ in series)
    trends = []
    for (name, device, digest), records in series.items():
        rates = [record.rate for record in records.values()]
        cuts, disturbed = steps_and_outliers(rates, least_change, RISK / len(series))
        title = short_name(name) + (f"/digest:{digest}" if versions[name, device] > 1 else "")
        unit = records[max(records)].unit
        trends.append(Trend(title, device, list(records), rates, cuts, disturbed, unit))
    return trends


def disturbed_rows(runs: list[Run], trends: list[Trend]) -> list[tuple[str, ...]]:
    """Date, commit and how many of its cases stand apart, newest first."""
    measured = Counter(place for trend in trends for place in trend.runs)
    apart = Counter(trend.runs[place] for trend in trends for place in trend.disturbed)
    return [
        (*_stamp(runs[place]), f"{apart[place]} of {counted(measured[place], 'case')}")
        for place in sorted(apart, reverse=True)
    ]


def change_rows(runs: list[Run], trends: list[Trend]) -> list[tuple[str, ...]]:
    """Newest first."""
    rows: list[tuple[str, ...]] = []
    for trend in trends:
        steps = levels(trend.rates, trend.cuts)
        for cut, before, after in zip(trend.cuts, steps, steps[1:], strict=False):
            figures = [f"{level:.2f} {trend.unit}" for level in (before, after)]
            figures.append(f"{after / before - 1:+.1%}")
            rows.append((*_stamp(runs[trend.runs[cut]]), *figures, trend.name, trend.device))
    return sorted(rows, key=lambda row: row[0], reverse=True)


def change_table(runs: list[Run], trends: list[Trend]) -> Table:
    changes = change_rows(runs, trends)
    return Table(
        f"{counted(len(changes), 'change')} in {counted(len(runs), 'run')}, "
        f"{runs[0].date:%Y-%m-%d} to {runs[-1].date:%Y-%m-%d}",
        f"A change is a step in a case's median bandwidth that lasts at least {SHORTEST_LEVEL} "
        "runs and is too large for its noise. The commit is the first at the new level.",
        ("Date", "Commit", "Before", "After", "Change", "Case", "Device"),
        changes,
        may_fold=False,
    )


def run_axis(runs: list[Run]) -> Axis:
    ticks = {i + 1.0: f"{run.date:%Y-%m-%d}\n{run.commit[:7]}" for i, run in enumerate(runs)}
    return Axis("Run, oldest first", "count", names=ticks)


def trend_sections(runs: list[Run], trends: list[Trend]) -> list[Section]:
    tables = [change_table(runs, trends)]
    if disturbed := disturbed_rows(runs, trends):
        reading = (
            "These stand far from their neighbours, and are left out of the search for changes. "
            "The newest may yet turn out to be the start of a new level."
        )
        title = counted(len(disturbed), "disturbed run")
        tables.append(Table(title, reading, ("Date", "Commit", "Cases"), disturbed))
    families: dict[tuple[str, str, str], list[Trend]] = {}
    for trend in sorted(trends, key=lambda trend: not trend.cuts):
        family = "/".join(trend.name.split("/")[:2])
        families.setdefault((family, trend.device, trend.unit), []).append(trend)
    charts = [
        Chart(
            "trend",
            f"{family} on {device}",
            "Each point is one run's mean bandwidth, and the second line is the median between "
            "change points. A cross is a disturbed run. Cases that changed come first; --only "
            "selects others.",
            run_axis(runs),
            Axis(f"Rate ({unit})", shared=False),
            [_panel(runs, trend) for trend in members],
        )
        for (family, device, unit), members in families.items()
    ]
    return [Section("Changes", tables), Section("Trends", charts)]


def _stamp(run: Run) -> tuple[str, str]:
    return f"{run.date:%Y-%m-%d}", run.commit[:12]


def _panel(runs: list[Run], trend: Trend) -> Lines:
    points = [
        Point(place + 1.0, rate, f"{runs[place].date.isoformat()} {runs[place].commit}".strip())
        for place, rate in zip(trend.runs, trend.rates, strict=True)
    ]
    bounds = zip([0, *trend.cuts], [*trend.cuts, len(points)], strict=True)
    steps = [
        Point(points[place].x, level)
        for (begin, end), level in zip(bounds, levels(trend.rates, trend.cuts), strict=True)
        for place in (begin, end - 1)
    ]
    title = " ".join(trend.name.split("/", 2)[-1].split("/")).replace(" vec:0 block:0", "")
    curves = [Curve("run", points, "dots"), Curve("level", steps, "line")]
    if trend.disturbed:
        curves.append(Curve("disturbed", [points[place] for place in trend.disturbed], "crosses"))
    return Lines(title, curves)
