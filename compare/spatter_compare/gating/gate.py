"""Compares two results case by case."""

import math
from dataclasses import dataclass

from ..errors import InputError
from ..inputs.names import short_name
from ..inputs.results import Case, Result
from ..text import counted
from . import intervals
from .intervals import Estimate, Interval, Verdict

_SETTINGS = ("host_name", "num_cpus", "compiler", "compiler_flags", "build_type", "numa_binding")
# These describe the counters, and leave the times alone.
_BOOKKEEPING = ("stream_source", "energy_source")


@dataclass(frozen=True)
class Finding:
    name: str
    verdict: Verdict
    interval: Interval | None = None
    note: str = ""


@dataclass(frozen=True)
class Comparison:
    findings: list[Finding]
    warnings: list[str]
    threshold: float

    @property
    def fails(self) -> bool:
        return any(f.verdict in (Verdict.SLOWER, Verdict.BROKEN) for f in self.findings)


def compare(old: Result, new: Result, threshold: float) -> Comparison:
    names = paired_names(old, new)
    findings = broken_cases(old, new)
    for name in names:
        interval = intervals.unpaired_interval(
            _estimate(old.cases[name]), _estimate(new.cases[name]), intervals.RISK / len(names)
        )
        findings.append(Finding(name, intervals.verdict_of(interval, threshold), interval))
    warnings = differences(old, new)
    for result in (old, new):
        if single := sum(len(result.cases[name].times) == 1 for name in names):
            warnings.append(
                f"{result.path} has one repetition of {counted(single, 'case')}, so there is only "
                "noise_pct to go on; use --benchmark_repetitions=10, or `spatter_compare ab`"
            )
        warnings += [f"{result.path}: {warning}" for warning in result.warnings]
    return Comparison(findings, warnings, threshold)


def paired_names(old: Result, new: Result) -> list[str]:
    names = [name for name in old.cases if name in new.cases]
    # A case that the new run tried and lost is a finding, not a mix-up of files.
    if not names and old.cases.keys().isdisjoint(new.not_measured):
        first = [next(iter(result.cases), "nothing") for result in (old, new)]
        raise InputError(
            f"no case pairs: the old run starts with {first[0]}, the new with {first[1]}"
        )
    return names


def broken_cases(old: Result, new: Result) -> list[Finding]:
    causes = {name: "missing from the new run" for name in old.cases if name not in new.cases}
    for name, missing in new.not_measured.items():
        if name in causes or missing.status == "failed":
            causes[name] = f"{missing.status}: {missing.reason}"
    return [Finding(name, Verdict.BROKEN, note=cause) for name, cause in causes.items()]


def differences(old: Result, new: Result) -> list[str]:
    """Whatever differs besides the code, and so could explain a ratio."""
    facts = [(key, old.context.get(key), new.context.get(key)) for key in _SETTINGS]
    for backend in sorted(old.devices.keys() & new.devices.keys()):
        before, after = old.devices[backend], new.devices[backend]
        facts += [
            (f"{backend} {key}", before[key], after[key])
            for key in before
            if key in after and key not in _BOOKKEEPING
        ]
    warnings = [
        f"different machines or settings: {key} was {was} and is {now}"
        for key, was, now in facts
        if was != now
    ]
    resized = [
        name
        for name, case in new.cases.items()
        if name in old.cases and not math.isclose(case.bytes_moved, old.cases[name].bytes_moved)
    ]
    added = [name for name in new.cases if name not in old.cases]
    for names, what in ((resized, "bytes_moved differs in"), (added, "no old time for")):
        if names:
            warnings.append(f"{what} {counted(len(names), 'case')}, first {short_name(names[0])}")
    return warnings


def _estimate(case: Case) -> Estimate:
    if summary := case.aggregates:
        return intervals.from_moments(summary.mean, summary.stddev, summary.count)
    if len(case.times) > 1:
        return intervals.from_repetitions(case.times)
    return intervals.from_noise(case.seconds, case.noise, case.passes)
