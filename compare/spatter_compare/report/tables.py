"""The report's tables: the summary that opens it, and the facts of each run."""

from collections.abc import Sequence

from ..charts.model import Table
from ..inputs.names import short_name
from ..inputs.results import Result
from .rows import Row, fastest, grouped, joined, order_of

_FACTS = ("date", "host_name", "spatter_version", "compiler", "compiler_flags", "ranks", "seed")
_FIGURES = ("Best GB/s", "% of STREAM", "STREAM GB/s", "MB/J")


def summary(rows: Sequence[Row]) -> list[Table]:
    """A table for each series of uniform rows, and one for each source's other cases."""
    tables = []
    uniform = [row for row in rows if row.name.is_uniform]
    for series, members in grouped(uniform, lambda row: row.series).items():
        kernels = list(grouped(members, lambda row: row.name.kernel))
        points = grouped(
            members,
            lambda r: (r.name.kernel, r.name.axes["rand"], r.name.axes["stride"]),
        )
        lines = [
            (kernel, order_of(rand), str(stride), *_figures(fastest(points[kernel, rand, stride])))
            for kernel, rand, stride in sorted(points, key=lambda p: (kernels.index(p[0]), p))
        ]
        reading = f"The fastest pass of the best setting. {_baselines(members)}"
        tables.append(_table(series, reading, ("Kernel", "Indices", "Stride"), lines))
    others = [row for row in rows if not row.name.is_uniform]
    for source, members in grouped(others, lambda row: row.source).items():
        cases = grouped(
            members,
            lambda r: (
                r.name.kernel,
                joined(r.name.pattern, r.title),
                r.name.settings("vec", "block", "d"),
            ),
        )
        lines = [(*case, *_figures(fastest(settings))) for case, settings in cases.items()]
        reading = f"The fastest pass of the best setting. {_baselines(members)}"
        title = f"{source}: patterns and array kernels"
        tables.append(_table(title, reading, ("Kernel", "Pattern", "Size and options"), lines))
    return tables


def _figures(row: Row) -> tuple[str, ...]:
    optional = (row.percent, row.stream, row.mb_per_joule)
    return (f"{row.best:.2f}", *(f"{x:.1f}" if x else "" for x in optional), row.setting)


def _baselines(rows: list[Row]) -> str:
    kinds = sorted({row.baseline for row in rows if row.stream})
    text = f"Baseline: {' or '.join(kinds)}." if kinds else "There is no STREAM baseline."
    return text + (
        f" Energy: {rows[0].energy_source}." if any(r.mb_per_joule for r in rows) else ""
    )


def _table(title: str, reading: str, keys: Sequence[str], lines: Sequence[Sequence[str]]) -> Table:
    """Without the columns that no row fills."""
    header = (*keys, *_FIGURES, "Setting")
    used = [place for place in range(len(header)) if any(line[place] for line in lines)]
    return Table(title, reading, [header[i] for i in used], [[x[i] for i in used] for x in lines])


def cautions(results: Sequence[Result]) -> list[Table]:
    """What a reader should know before quoting a number."""
    lines = [(str(result.path), warning) for result in results for warning in result.warnings]
    for result in results:
        for status in ("failed", "skipped"):
            if count := sum(case.status == status for case in result.not_measured.values()):
                lines.append((str(result.path), f"cases {status}: {count}; see Runs"))
    return [Table("Warnings", "", ("File", "Warning"), lines)] if lines else []


def runs(results: Sequence[Result]) -> list[Table]:
    tables = []
    for result in results:
        facts = [(key, result.context[key]) for key in _FACTS if key in result.context]
        for backend, device in result.devices.items():
            details = (f"{key}: {value}" for key, value in device.items() if key != "backend")
            facts.append((backend, "; ".join(details)))
        tables.append(Table(str(result.path), "", ("Fact", "Value"), facts))
        missing = [(short_name(n), m.status, m.reason) for n, m in result.not_measured.items()]
        if missing:
            title = f"{result.path}: not measured"
            tables.append(Table(title, "", ("Case", "Status", "Reason"), missing))
    return tables
