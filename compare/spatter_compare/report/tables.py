"""The report's tables: every row, and the facts of each run."""

from collections.abc import Iterator, Sequence

from ..charts.model import Mark, Table
from ..inputs.names import short_name
from ..inputs.results import Result
from ..text import figure, span_text, without_folders
from .glossary import explained_fact, kernel_notes
from .machines import Machine
from .rows import Row, grouped, joined

_FACTS = ("date", "spatter_version", "compiler", "compiler_flags", "ranks", "seed")
_HEADER = (
    *("Case", "Allocator", "GB/s", "95% interval", "STREAM GB/s", "% of STREAM"),
    *("Million look-ups/s", "ns an access", "GFLOP/s", "Best pass GB/s", "MB/J", "Notes"),
)


def row_table(rows: Sequence[Row], shows_hosts: bool) -> Table:
    """Of one device, without the columns that no row fills."""
    lines = [_line(row, shows_hosts) for row in rows]
    used = [place for place in range(len(_HEADER)) if any(line[place] for line in lines)]
    source = rows[0].source
    kinds = sorted({row.baseline for row in rows if row.stream})
    reading = f"Baseline: {' or '.join(kinds)}." if kinds else "There is no STREAM baseline."
    if any(row.case.watts for row in rows):
        reading += f" MB/J is GB/s over the watts of {source.facts.get('energy_source', '')}."
    reading += kernel_notes([row.name for row in rows])
    cells = [[line[place] for place in used] for line in lines]
    return Table(f"Every row of {source.title}", reading, [_HEADER[i] for i in used], cells)


def _line(row: Row, shows_hosts: bool) -> tuple[str, ...]:
    def optional(value: float | None) -> str:
        return figure(value) if value else ""

    doubts = [mark.value for mark in (Mark.DISTURBED, Mark.BASELINE_MOVED) if mark in row.marks]
    notes = row.case.facts.notes(shows_hosts)
    return (
        joined(row.name.described(), row.case.facts.title),
        row.name.allocator,
        figure(row.rate),
        span_text(row.span),
        optional(row.stream),
        "in cache" if row.stream and not row.percent else optional(row.percent),
        *map(optional, (row.lookups, row.nanoseconds, row.gigaflops, row.best)),
        optional(row.megabytes_per_joule),
        "; ".join(filter(None, [*doubts, notes])),
    )


def paper_table(rows: Sequence[Row]) -> Table:
    lines = [
        (source.title, row.name.described("n"), figure(row.best), figure(row.percent or 0))
        for source, own in grouped(rows, lambda row: row.source).items()
        for row in own
    ]
    return Table(
        "The paper's systems", "", ("System", "Case", "Best pass GB/s", "% of STREAM"), lines
    )


def _facts_table(title: str, result: Result, shows_hosts: bool) -> Table:
    keys = [*_FACTS, *["host_name"] * shows_hosts]
    facts = [("file", result.path.name)]
    facts += [(key, without_folders(result.context[key])) for key in keys if key in result.context]
    for backend, device in result.devices.items():
        details = (explained_fact(*fact) for fact in device.items() if fact[0] != "backend")
        facts.append((backend, "; ".join(details)))
    return Table(title, "", ("Fact", "Value"), facts)


def runs(machines: Sequence[Machine], shows_hosts: bool) -> Iterator[Table]:
    warnings = [
        (m.name, without_folders(warning)) for m in machines for warning in m.result.warnings
    ]
    if warnings:
        yield Table("Warnings", "", ("Run", "Warning"), warnings)
    for machine in machines:
        result = machine.result
        if missing := [
            (short_name(n), m.status, without_folders(m.reason))
            for n, m in result.not_measured.items()
        ]:
            yield Table(f"Not measured: {machine.name}", "", ("Case", "Status", "Reason"), missing)
        yield from (_facts_table(machine.name, run, shows_hosts) for run in machine.runs)
        if plain := [
            (name, figure(1e9 * case.seconds), figure(case.mean_rate / 1e9) * (case.mean_rate > 0))
            for name, case in result.cases.items()
            if case.name.is_plain
        ]:
            header = "Benchmark", "ns an iteration", "GB/s"
            yield Table(f"Other benchmarks: {machine.name}", "", header, plain, may_fold=False)
        yield from (row_table(rows, shows_hosts) for rows in machine.devices.values())
