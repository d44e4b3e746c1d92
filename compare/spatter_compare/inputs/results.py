"""Reads a result file of spatter_bench."""

from dataclasses import dataclass
from pathlib import Path

from ..errors import InputError, at_place
from .documents import (
    SMALLEST,
    Object,
    field,
    number,
    objects,
    optional_interval,
    optional_number,
    read_object,
)
from .explanations import Explanation, Speedup, explanations_of, speedup_of
from .facts import Facts, facts_of
from .names import Name, name_of
from .older_rows import older_deck, older_facts, older_name

_SECONDS = {"ns": 1e-9, "us": 1e-6, "ms": 1e-3, "s": 1.0}
# What a plain BENCHMARK need not have.
_NO_COUNTERS = dict.fromkeys(
    ("noise_pct", "bytes_moved", "bytes_per_second", "best_bytes_per_second"), 0
)


@dataclass(frozen=True)
class Aggregates:
    """All that --benchmark_report_aggregates_only leaves of the repetitions."""

    mean: float
    stddev: float
    count: int


@dataclass(frozen=True)
class Case:
    """The counters are those of the median repetition. Rates are in bytes a second."""

    name: Name
    facts: Facts
    seconds: float
    times: list[float]
    aggregates: Aggregates | None
    passes: float
    noise: float
    bytes_moved: float
    mean_rate: float
    best_rate: float
    stream_rate: float | None
    watts: float | None
    speedups: tuple[Speedup, ...] = ()  # one for each repetition
    rate_interval: tuple[float, float] | None = None  # of `mean_rate`, at 95%
    item_rate: float | None = None
    ns_per_access: float | None = None
    flop_rate: float | None = None
    cpu_wait: float = 0  # the part of the time for which a thread waited for a CPU


@dataclass(frozen=True)
class NotMeasured:
    status: str
    reason: str


@dataclass(frozen=True)
class Result:
    path: Path
    context: dict[str, str]
    devices: dict[str, dict[str, str]]  # by backend
    warnings: list[str]
    cases: dict[str, Case]
    not_measured: dict[str, NotMeasured]
    caches: dict[int, float]  # the bytes of the host's data caches, by level
    explanations: list[Explanation]


def read_result(path: Path) -> Result:
    with at_place(path):
        return result_of(read_object(path), path)


def result_of(document: Object, path: Path) -> Result:
    context = _context_of(document)
    with at_place("context"):
        devices = {
            field(device, "backend", str): _facts(device) | {"name": field(device, "name", str)}
            for device in objects(context, "devices")
        }
        warnings = [str(warning) for warning in field(context, "warnings", list, [])]
        if field(context, "interrupted", bool, False):
            warnings.append("the run was interrupted")
        caches = _caches_of(context)
    not_measured = {}
    for index, row in enumerate(objects(document, "not_measured")):
        with at_place(f"not_measured[{index}]"):
            not_measured[field(row, "name", str)] = NotMeasured(
                field(row, "status", str), field(row, "reason", str)
            )
    cases = _cases_of(objects(document, "benchmarks"))
    if not cases and not not_measured:
        raise InputError("it holds no case")
    if unknown := {case.name.backend for case in cases.values()} - {"", *devices}:
        raise InputError(f"context: 'devices' lacks the backend {min(unknown)}")
    explanations = explanations_of(document)
    return Result(
        path, _facts(context), devices, warnings, cases, not_measured, caches, explanations
    )


def _context_of(document: Object) -> Object:
    context = document.get("context")
    if not isinstance(context, dict) or "spatter_format" not in context:
        raise InputError("it is not a result of spatter_bench: no 'spatter_format' in its context")
    version = field(context, "spatter_format", str)
    if version != "1":
        raise InputError(f"its format is {version:.20} and this release reads 1; use a newer one")
    return context


def _caches_of(context: Object) -> dict[int, float]:
    caches = {}
    for index, cache in enumerate(objects(context, "caches") if "caches" in context else []):
        with at_place(f"caches[{index}]"):
            if cache.get("type") != "Instruction" and (size := number(cache, "size", 0)):
                caches[int(number(cache, "level", 0))] = size
    return caches


def _facts(parent: Object) -> dict[str, str]:
    return {key: str(value) for key, value in parent.items() if isinstance(value, str | int)}


def _cases_of(rows: list[Object]) -> dict[str, Case]:
    repetitions: dict[str, list[tuple[float, int]]] = {}
    aggregates: dict[str, dict[str, int]] = {}
    for index, row in enumerate(rows):
        try:  # not at_place, which costs more than the row
            name = field(row, "run_name", str)
            if row.get("error_occurred") or row.get("skipped"):
                raise InputError("a row that failed or was skipped stands among the results")
            if row.get("aggregate_name") in ("BigO", "RMS"):  # a fit over several cases
                continue
            times = repetitions.setdefault(name, [])
            if row.get("run_type") == "aggregate":
                aggregates.setdefault(name, {})[field(row, "aggregate_name", str)] = index
            else:
                times.append((_seconds(row), index))
        except InputError as error:
            raise InputError(f"benchmarks[{index}]: {error}") from None
    return {
        name: _case_of(name, rows, sorted(times), aggregates.get(name, {}))
        for name, times in repetitions.items()
    }


def _seconds(row: Object, may_be_zero: bool = False) -> float:
    unit = _SECONDS.get(field(row, "time_unit", str))
    if unit is None:
        raise InputError("'time_unit' should be ns, us, ms or s")
    return unit * (number(row, "real_time", 0) if may_be_zero else number(row, "real_time"))


def _case_of(
    name: str, rows: list[Object], times: list[tuple[float, int]], places: dict[str, int]
) -> Case:
    aggregates = None
    if times:
        index = times[len(times) // 2][1]
        labelled = index
    elif places.keys() >= {"mean", "median", "stddev"}:
        index, labelled = places["median"], places["mean"]
        with at_place(f"the aggregates of {name}"):
            aggregates = Aggregates(
                _seconds(rows[labelled]),
                _seconds(rows[places["stddev"]], may_be_zero=True),
                int(number(rows[labelled], "repetitions", 2)),
            )
    else:
        raise InputError(f"{name} has neither repetitions nor their mean, median and stddev")
    speedups = []
    for place in [place for _, place in times] or [index]:
        if "speedup" in rows[place]:
            with at_place(f"benchmarks[{place}]"):
                speedups.append(speedup_of(rows[place]))
    row = rows[index]
    with at_place(f"benchmarks[{index}]"):
        passes = number(row, "iterations")
        if "case" not in row:
            parts = older_name(name)
            facts = older_facts(field(rows[labelled], "label", str, ""), passes, older_deck(parts))
        elif row["case"] is None:
            parts, facts = Name(name, "", "", "", {}, {}), Facts()
            row = _NO_COUNTERS | row
        else:
            with at_place("case"):
                parts, facts = name_of(field(row, "case", dict)), facts_of(row["case"])
        least = 0 if parts.is_plain else SMALLEST
        return Case(
            name=parts,
            facts=facts,
            seconds=_seconds(row),
            times=[seconds for seconds, _ in times],
            aggregates=aggregates,
            passes=passes,
            noise=number(row, "noise_pct", 0) / 100,
            bytes_moved=number(row, "bytes_moved", least),
            mean_rate=number(row, "bytes_per_second", least),
            best_rate=number(row, "best_bytes_per_second", least),
            stream_rate=optional_number(row, "stream_bytes_per_second"),
            watts=None if parts.is_plain else optional_number(row, "watts"),
            speedups=tuple(speedups),
            rate_interval=optional_interval(row, "bytes_per_second"),
            item_rate=None if parts.is_plain else optional_number(row, "items_per_second"),
            ns_per_access=optional_number(row, "ns_per_access"),
            flop_rate=None if parts.is_plain else optional_number(row, "flops_per_second"),
            cpu_wait=number(row, "cpu_wait_pct", 0) / 100 if "cpu_wait_pct" in row else 0,
        )
