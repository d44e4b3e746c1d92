"""The page of trends: each case's bandwidth run by run, and where it changed."""

from dataclasses import dataclass

from ..charts.model import Axis, Chart, Curve, Lines, Section, Table
from ..errors import InputError
from ..gating.intervals import RISK
from ..inputs.names import short_name
from ..text import counted
from .changes import SHORTEST_LEVEL, change_points, levels
from .store import Run


@dataclass(frozen=True)
class Trend:
    name: str
    device: str
    runs: list[int]  # places in the history
    rates: list[float]  # GB/s
    cuts: list[int]  # places in `runs`


def trends_of(runs: list[Run], only: str, least_change: float) -> list[Trend]:
    """A case has a trend for each device, since hosted runners change from night to night."""
    series: dict[tuple[str, str], dict[int, float]] = {}
    for place, run in enumerate(runs):
        for record in run.records:
            if only in record.name:
                rates = series.setdefault((record.name, record.device), {})
                rates[place] = record.bytes_per_second / 1e9
    if not series:
        raise InputError(f"no case in the history has '{only}' in its name")
    trends = []
    for (name, device), rates in series.items():
        values = list(rates.values())
        cuts = change_points(values, least_change, RISK / len(series))
        trends.append(Trend(short_name(name), device, list(rates), values, cuts))
    return trends


def change_rows(runs: list[Run], trends: list[Trend]) -> list[tuple[str, ...]]:
    """Newest first."""
    rows: list[tuple[str, ...]] = []
    for trend in trends:
        steps = levels(trend.rates, trend.cuts)
        for cut, before, after in zip(trend.cuts, steps, steps[1:], strict=False):
            run = runs[trend.runs[cut]]
            figures = f"{before:.2f}", f"{after:.2f}", f"{after / before - 1:+.1%}"
            rows.append(
                (f"{run.date:%Y-%m-%d}", run.commit[:12], *figures, trend.name, trend.device)
            )
    return sorted(rows, key=lambda row: row[0], reverse=True)


def trend_sections(runs: list[Run], trends: list[Trend]) -> list[Section]:
    changes = change_rows(runs, trends)
    table = Table(
        f"{counted(len(changes), 'change')} in {counted(len(runs), 'run')}, "
        f"{runs[0].date:%Y-%m-%d} to {runs[-1].date:%Y-%m-%d}",
        f"A change is a step in a case's median bandwidth that lasts at least {SHORTEST_LEVEL} "
        "runs and is too large for its noise. The commit is the first at the new level.",
        ("Date", "Commit", "GB/s before", "GB/s after", "Change", "Case", "Device"),
        changes,
    )
    families: dict[tuple[str, str], list[Trend]] = {}
    for trend in sorted(trends, key=lambda trend: not trend.cuts):
        family = "/".join(trend.name.split("/")[:2])
        families.setdefault((family, trend.device), []).append(trend)
    charts = [
        Chart(
            "trend",
            f"{family} on {device}",
            "Each point is one run's mean bandwidth, and the second line is the median between "
            "change points. Cases that changed come first; --only selects others.",
            Axis("Run, oldest first", "count"),
            Axis("Bandwidth (GB/s)", shared=False),
            [_panel(runs, trend) for trend in members],
        )
        for (family, device), members in families.items()
    ]
    return [Section("Changes", [table]), Section("Trends", charts)]


def _panel(runs: list[Run], trend: Trend) -> Lines:
    points = [
        (place + 1.0, rate, f"{runs[place].date.isoformat()} {runs[place].commit}".strip())
        for place, rate in zip(trend.runs, trend.rates, strict=True)
    ]
    bounds = zip([0, *trend.cuts], [*trend.cuts, len(points)], strict=True)
    steps = [
        (points[place][0], level, "")
        for (begin, end), level in zip(bounds, levels(trend.rates, trend.cuts), strict=True)
        for place in (begin, end - 1)
    ]
    title = " ".join(trend.name.split("/")[2:]).replace(" vec:0 block:0", "")
    return Lines(title, [Curve("run", points, "dots"), Curve("level", steps, "line")])
