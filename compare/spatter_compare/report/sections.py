"""Puts the report together, from whatever the data allow."""

from collections.abc import Sequence
from pathlib import Path

from ..charts.model import Section
from ..errors import InputError, at_place
from ..inputs.documents import read_object
from ..inputs.profiles import is_profile, profile_of
from ..inputs.results import result_of
from . import case_charts, sweep_charts, tables
from .paper_systems import paper_rows
from .rows import rows_of


def report_sections(paths: Sequence[Path], streams: Sequence[str], paper: bool) -> list[Section]:
    if not paths and not paper:
        raise InputError("give a result file, or --paper-systems")
    results, profiles = [], []
    for path in dict.fromkeys(paths):
        with at_place(path):
            document = read_object(path)
            if is_profile(document):
                profiles.append(profile_of(document))
            else:
                results.append(result_of(document, path))
    rows = rows_of(results, streams)
    own = [row for row in rows if row.name.is_uniform]
    systems = own + (paper_rows() if paper else [])
    sections = [
        Section("Summary", tables.cautions(results) + tables.summary(rows or systems)),
        Section("Density", list(sweep_charts.effective_bandwidth(systems))),
        Section("Order", list(sweep_charts.shuffling(own))),
        Section("Backends", list(sweep_charts.backends(own))),
        Section("Tuning", [*sweep_charts.work_per_thread(own), *sweep_charts.vec_by_block(own)]),
        Section("Energy", list(sweep_charts.energy(systems))),
        Section("Allocators", [*case_charts.padding(rows), *case_charts.offset_scan(rows)]),
        Section("Patterns", list(case_charts.decks(rows))),
        Section("Scaling", list(case_charts.scaling(rows))),
        Section("Access graphs", [c for p in profiles for c in case_charts.access_graph(p)]),
        Section("Runs", tables.runs(results)),
    ]
    if not any(section.items for section in sections):
        raise InputError(f"{paths[0]}: the profile has no visit to draw")
    return sections
