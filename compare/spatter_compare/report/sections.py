"""Puts the report together, from whatever the data allow."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from ..charts.model import Chart, Item, Paragraph, Section
from ..errors import InputError, at_place
from ..inputs.documents import read_object
from ..inputs.profiles import Profile, is_profile, profile_of
from ..inputs.results import Result, result_of
from . import allocator_charts, case_charts, limits, shapes, sweep_charts, tables
from .comparison import Comparison
from .decks import deck_tables
from .explanations import explanation_items
from .machines import Machine, leading_series, machines_of
from .paper_systems import paper_rows
from .rows import Row, axis, grouped
from .sources import Source
from .summary import caution, machine_paragraphs

# The first of these that a run has is the picture that opens its report.
_PICTURES = (
    *("explanation", "shuffled", "latency", "row-bandwidth", "row-lookups", "patterns"),
    *("chains", "footprint", "shapes", "one-stride", "padding", "offset-scan"),
)


class Report(NamedTuple):
    sections: list[Section]
    is_whole: bool  # none of its results is without a row


def report_of(
    paths: Sequence[Path],
    streams: Sequence[str],
    paper: bool,
    labels: Sequence[str] = (),
    shows_hosts: bool = False,
) -> Report:
    if not paths and not paper:
        raise InputError("give a result file, or --paper-systems")
    results, profiles = _read(paths if labels else list(dict.fromkeys(paths)))
    machines = machines_of(results, labels, streams)
    body = _body(machines, paper_rows() if paper else [], profiles, shows_hosts)
    if not any(body.values()):
        raise InputError(f"{paths[0]}: the profile has no visit to draw")
    opening: list[Item] = []
    if len(machines) == 1:
        opening = [*machine_paragraphs(machines[0]), *_take_picture(body), caution(machines)]
    elif machines:
        comparison = Comparison(machines)
        each = [
            Paragraph(f"{machine.name}: {' '.join(p.text for p in machine_paragraphs(machine))}")
            for machine in machines
        ]
        if comparison.has_shared_cases:
            opening = [*comparison.opening(), *comparison.left_out(), caution(machines)]
            body["Machines"][:0] = each
            body["Machines"] += comparison.details()
        else:
            opening = [*comparison.left_out(), *each, *_take_picture(body), caution(machines)]
    sections = [Section("", opening), *(Section(title, items) for title, items in body.items())]
    return Report(sections, all(result.cases for result in results))


def _read(paths: Sequence[Path]) -> tuple[list[Result], list[Profile]]:
    results, profiles = [], []
    for path in paths:
        with at_place(path):
            document = read_object(path)
            if is_profile(document):
                profiles.append(profile_of(document))
            else:
                results.append(result_of(document, path))
    return results, profiles


def _body(
    machines: Sequence[Machine], papers: list[Row], profiles: Sequence[Profile], shows_hosts: bool
) -> dict[str, list[Item]]:
    # The trials of --explain may reorder their accesses, so they stand only in its own section.
    devices = [
        given
        for machine in machines
        for rows in machine.devices.values()
        if (given := [row for row in rows if not row.name.is_change])
    ]
    rows = [row for own in devices for row in own]
    sweeps = [row for own in devices for row in _stride_sweeps(own)]
    leaders = [next(iter(machine.devices.values()), []) for machine in machines]
    summarised = {own[0].source for own in leaders if own}
    twins = [item for machine in machines for item in allocator_charts.twins_of(machine).items()]
    return {
        "Machines": [*sweep_charts.side_by_side([r for x in leaders for r in leading_series(x)])],
        "Explanations": [i for m in machines for i in explanation_items(m, len(machines) > 1)],
        "Order": [*sweep_charts.shuffling(sweeps)],
        "Density": [*sweep_charts.effective_bandwidth(sweeps + papers)],
        "Latency and footprint": [i for own in devices for i in _limit_items(own, summarised)],
        "Rows": [i for own in devices for i in _shape_items(own, summarised)],
        "Patterns": [*(t for own in devices for t in deck_tables(own)), *case_charts.decks(rows)],
        "Allocators": [
            *(allocator_charts.padding(source, own) for source, own in twins),
            *allocator_charts.offset_scan(rows),
        ],
        "Backends": [*sweep_charts.backends(sweeps)],
        "Tuning": [*sweep_charts.work_per_thread(sweeps), *sweep_charts.vec_by_block(sweeps)],
        "Energy": [*sweep_charts.energy(sweeps + papers)],
        "Scaling": [*case_charts.scaling(rows)],
        "Access graphs": [chart for p in profiles for chart in case_charts.access_graph(p)],
        "Runs": [
            *tables.runs(machines, shows_hosts),
            *([tables.paper_table(papers)] if papers else []),
        ],
    }


def _stride_sweeps(rows: Sequence[Row]) -> list[Row]:
    """One device's uniform series, the leading one first.

    A series with one stride for each kernel is left to the figures of footprints and shapes, where
    they show it.
    """
    uniform = [row for row in rows if row.name.is_uniform]
    elsewhere = {row for scan in limits.footprint_scans(rows).values() for row in scan}
    elsewhere.update(row for row in uniform if row.name.is_shaped)
    leading = set(leading_series(rows)[:1])
    kept = [
        series
        for series in grouped(uniform, lambda row: row.series).values()
        if _varies_stride(series) or elsewhere.isdisjoint(series)
    ]
    return [row for series in sorted(kept, key=leading.isdisjoint) for row in series]


def _varies_stride(series: Sequence[Row]) -> bool:
    kernels = grouped(series, lambda row: row.name.kernel).values()
    return any(len(set(map(axis("stride"), own))) > 1 for own in kernels)


def _limit_items(rows: Sequence[Row], summarised: set[Source]) -> list[Item]:
    charts = [*limits.latency_charts(rows), *limits.footprint_chart(limits.footprint_scans(rows))]
    return [*_statement(rows, summarised, " ".join(limits.limit_sentences(rows))), *charts]


def _shape_items(rows: Sequence[Row], summarised: set[Source]) -> list[Item]:
    curves = shapes.row_curves(rows)
    charts = [*shapes.row_charts(curves), *shapes.other_shapes(rows, curves)]
    return [*_statement(rows, summarised, shapes.full_bandwidth_sentence(curves)), *charts]


def _statement(rows: Sequence[Row], summarised: set[Source], text: str) -> list[Paragraph]:
    """For a device whose sentences do not open the page."""
    source = rows[0].source
    return [Paragraph(f"{source.title}: {text}")] if text and source not in summarised else []


def _take_picture(body: dict[str, list[Item]]) -> list[Chart]:
    """Moves the most telling chart out of its section."""
    for slug in _PICTURES:
        for items in body.values():
            for place, item in enumerate(items):
                if isinstance(item, Chart) and item.slug == slug:
                    del items[place]
                    return [item]
    return []
