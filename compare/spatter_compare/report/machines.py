"""The result files as machines, each with its rows, and the rows that stand for a device."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import median

from ..charts.model import Rule
from ..errors import at_place
from ..inputs.results import Result
from ..text import counted
from .baselines import given_baselines
from .pooling import merged, pooled_row, require_one_machine
from .rows import Row, axis, grouped, joined, representative, row_of
from .sources import Source, machine_names, sources_of

# Smaller arrays stay in a GPU's L2.
GPU_ELEMENTS = 1 << 26
# From this stride on each access has a cache line of its own.
_RANDOM_STRIDE = 8
WORKER_OPTIONS = ("omp_threads", "ranks")


@dataclass(frozen=True, eq=False)
class Machine:
    name: str
    runs: list[Result]
    result: Result  # the runs as one, with the cases of the rows
    devices: dict[Source, list[Row]]  # those with rows; the report leads with the first

    @property
    def rows(self) -> list[Row]:
        return [row for rows in self.devices.values() for row in rows]


def machines_of(
    results: Sequence[Result], labels: Sequence[str], streams: Sequence[str]
) -> list[Machine]:
    names = machine_names(results, labels)
    with at_place("--stream"):
        given = given_baselines(results, streams)
    runs: dict[str, list[Result]] = {}
    for name, result in zip(names, results, strict=True):
        runs.setdefault(name, []).append(result)
    is_named = bool(labels) or len(results) > 1
    return [_machine(name, own, given, is_named) for name, own in runs.items()]


def _machine(name: str, runs: list[Result], given: dict[str, float], is_named: bool) -> Machine:
    require_one_machine(name, runs)
    result = merged(runs)
    sources = sources_of(result, name, is_named)
    rows = {}
    for text, case in result.cases.items():
        if source := sources.get(case.name.backend):  # a plain BENCHMARK has none
            own = [
                row_of(source, run.cases[text], given.get(source.backend), place)
                for place, run in enumerate(runs)
                if text in run.cases
            ]
            rows[text] = pooled_row(own) if len(own) > 1 else own[0]
    devices: dict[Source, list[Row]] = {source: [] for source in sources.values()}
    usual = {kind: stream_of(own) for kind, own in grouped(rows.values(), _baseline_kind).items()}
    for row in rows.values():
        devices[row.source].append(replace(row, usual_stream=usual[_baseline_kind(row)]))
    result = replace(result, cases=result.cases | {text: row.case for text, row in rows.items()})
    return Machine(name, runs, result, {source: own for source, own in devices.items() if own})


def _baseline_kind(row: Row) -> tuple[Source | str | None, ...]:
    return (row.source, row.baseline, *map(row.name.options.get, ("pages", *WORKER_OPTIONS)))


def leading_series(rows: Sequence[Row]) -> list[Row]:
    """Of one device's uniform rows, the series that says most about its memory."""

    def rank(series: list[Row]) -> tuple[int, ...]:
        name = series[0].name
        return (
            not name.is_shaped,
            series[0].source.is_gpu and name.axes["n"] == GPU_ELEMENTS,
            len(set(map(axis("stride"), series))),
            name.options.keys() <= {*WORKER_OPTIONS, "scaling"},
            name.axes["n"],
            int(name.options.get("omp_threads", 0)),
        )

    moves = [
        r for r in rows if r.name.is_uniform and not r.name.is_change and r.name.kernel != "Copy"
    ]
    return max(grouped(moves, lambda row: row.series).values(), key=rank, default=[])


def headline_rows(rows: Sequence[Row], kernel: str) -> list[Row]:
    """Of a series, the densest ordered row, and the shuffled one that is nearest to random."""
    orders = grouped((row for row in rows if row.name.kernel == kernel), axis("rand"))
    found = []
    for rand, wanted in ((0, 1), (100, _RANDOM_STRIDE)):
        if strides := grouped(orders.get(rand, []), axis("stride")):
            nearest = min(strides, key=lambda stride: (abs(math.log2(stride / wanted)), -stride))
            found.append(representative(strides[nearest]))
    return found


def baselines(rows: Sequence[Row]) -> list[float]:
    """Each row has the STREAM figure of its own moment. These are of the first row's kind."""
    held = [row for row in rows if row.stream]
    alike = [row for row in held if _baseline_kind(row) == _baseline_kind(held[0])]
    return [row.stream for row in alike if row.stream]


def stream_rule(rows: Sequence[Row]) -> Rule | None:
    stream = stream_of(rows)
    return Rule(f"STREAM ({rows[0].baseline.removesuffix(' STREAM')})", stream) if stream else None


def stream_of(rows: Sequence[Row]) -> float | None:
    found = baselines(rows)
    return median(found) if found else None


def description(rows: Sequence[Row]) -> str:
    """The backend and the workers of one device's rows, such as "OpenMP, 2 threads"."""
    source = rows[0].source
    parts = [source.backend]
    for option, noun in zip(WORKER_OPTIONS, ("thread", "rank"), strict=True):
        default = source.facts.get("threads", "") if option == "omp_threads" else ""
        counts = {row.name.options.get(option, default) for row in rows}
        if len(counts) == 1 and (count := counts.pop()).isdecimal():
            parts.append(counted(int(count[:19]), noun))
    return joined(*parts)
