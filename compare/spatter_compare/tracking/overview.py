"""The three counters over time, on a page of Markdown that GitHub shows as it is."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from ..charts.model import Axis, Chart, Curve, Lines, Mark, Point, Table
from ..inputs.names import short_name
from ..report.glossary import kernel_notes
from ..text import figure
from .store import Record, Run, series_of
from .trends import Trend, change_table, run_axis

_MOST_RUNS = 90
_MOST_DEVICES = 4  # hosted runners change from night to night
_NO_ENERGY = "No run has energy: give spatter_bench a meter, or --tdp=WATTS."


class _Measure(NamedTuple):
    slug: str
    title: str
    unit: str
    reading: str
    of: Callable[[Record], float | None]


_MEASURES = (
    _Measure(
        "bandwidth",
        "Bandwidth",
        "GB/s",
        "The mean pass of each run. It moves with the machine as well as with the code.",
        lambda record: record.bytes_per_second / 1e9,
    ),
    _Measure(
        "stream",
        "Share of STREAM",
        "% of STREAM",
        "The same over the STREAM copy of the same rounds. Rows known to be in cache are left out.",
        lambda record: record.percent,
    ),
    _Measure(
        "energy",
        "Data for each joule",
        "MB/J",
        'The same over the watts. The Spatter paper prints this unit as "B/J".',
        lambda record: record.megabytes_per_joule,
    ),
)


def overview(runs: Sequence[Run], trends: list[Trend]) -> Iterator[Chart | Table]:
    yield change_table(list(runs), trends)
    recent = list(runs[-_MOST_RUNS:])
    devices = dict.fromkeys(record.device for run in reversed(recent) for record in run.records)
    for measure in _MEASURES:
        charts = [_chart(recent, device, measure) for device in list(devices)[:_MOST_DEVICES]]
        yield from (chart for chart in charts if chart.panels)
        if measure.unit == "MB/J" and not any(chart.panels for chart in charts):
            yield Table(measure.title, _NO_ENERGY, (), ())
    lines = [
        (
            short_name(record.name),
            *(figure(value) if (value := measure.of(record)) else "" for measure in _MEASURES),
            "disturbed" * record.is_disturbed,
        )
        for record in runs[-1].records
    ]
    header = ("Case", *(measure.unit for measure in _MEASURES), "Marks")
    yield Table(f"Every case of {runs[-1].date:%Y-%m-%d}", "", header, lines)


def _chart(runs: list[Run], device: str, measure: _Measure) -> Chart:
    """A panel for each kernel. A padded twin is left to the table."""
    panels: dict[str, dict[str, list[Curve]]] = {}
    for (_, own_device, _), records in series_of(runs).items():
        record = records[max(records)]
        # Earlier releases did not store that a row was in cache.
        points = [
            Point(place + 1, value, marks=(Mark.DISTURBED,) * own.is_disturbed)
            for place, own in records.items()
            if (
                value := measure.of(replace(own, is_in_cache=own.is_in_cache or record.is_in_cache))
            )
        ]
        if points and own_device == device and record.parts:
            name = record.parts
            order = {0: "ordered", 100: "shuffled"}.get(name.axes.get("rand", -1), "")
            title = f"{name.kernel} {name.backend}" + f", {order}" * bool(order)
            label = name.described(*["rand"] * bool(order)).partition(" ")[2] or name.kernel
            twins = panels.setdefault(title, {})
            twins.setdefault(name.allocator, []).append(Curve(label, points))
    shown = [
        Lines(title, twins.get("default") or next(iter(twins.values())))
        for title, twins in panels.items()
    ]
    title = f"{measure.title} on {device}"
    y = Axis(measure.unit, "log", shared=False)
    names = [record.parts for record in runs[-1].records if record.parts]
    reading = measure.reading + kernel_notes(names) * (measure is _MEASURES[0])
    return Chart(measure.slug, title, reading, run_axis(runs), y, shown)
