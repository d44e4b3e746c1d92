"""Compares two results case by case."""

import math
from collections.abc import Callable, Mapping
from dataclasses import replace

from ..errors import InputError
from ..inputs.names import short_name
from ..inputs.results import Result
from ..text import counted
from . import intervals
from .drift import FEWEST_RUNS, Spread, baseline_change
from .estimates import cautious_time
from .findings import OTHER_INDICES, Comparison, Finding, variant_note
from .intervals import Estimate, Interval, Verdict

_SETTINGS = ("host_name", "num_cpus", "compiler", "compiler_flags", "build_type", "numa_binding")
# These describe the counters, and leave the times alone.
_BOOKKEEPING = ("stream_source", "energy_source")
_WITHIN_RUNS = (
    "They cover the noise within each run, not the machine's drift between the two: for that, "
    "give --history or use `spatter_compare ab`."
)
_BETWEEN_RUNS = "They cover each case's spread from run to run in the history."


def compare(
    old: Result, new: Result, threshold: float, spreads: Mapping[str, Spread] | None = None
) -> Comparison:
    """`spreads` has the cases that a history has seen often enough, if one was given."""
    names = paired_names(old, new)
    findings = broken_cases(old, new)
    for name in names:
        interval, doubt = _interval(name, old, new, spreads, intervals.RISK / len(names))
        findings.append(_judge(name, old, new, interval, doubt, threshold))
    warnings = differences(old, new)
    for result in (old, new):
        single = sum(len(result.cases[name].times) == 1 for name in names)
        if single and spreads is None:
            warnings.append(
                f"{result.path} has one repetition of {counted(single, 'case')}, so there is only "
                "noise_pct to go on; use --benchmark_repetitions=10, or `spatter_compare ab`"
            )
        warnings += [f"{result.path}: {warning}" for warning in result.warnings]
    scope = _WITHIN_RUNS if spreads is None else _BETWEEN_RUNS
    return Comparison(findings, warnings, threshold, scope)


def selected(result: Result, keeps: Callable[[str], bool]) -> Result:
    return replace(
        result,
        cases={name: case for name, case in result.cases.items() if keeps(name)},
        not_measured={name: why for name, why in result.not_measured.items() if keeps(name)},
    )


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
    warnings = other_settings(old.context, new.context)
    for backend in sorted(old.devices.keys() & new.devices.keys()):
        before, after = old.devices[backend], new.devices[backend]
        warnings += [
            _differs(f"{backend} {key}", before[key], after[key])
            for key in before
            if key in after and key not in _BOOKKEEPING and before[key] != after[key]
        ]
    resized = [
        name
        for name, case in new.cases.items()
        if name in old.cases and not math.isclose(case.bytes_moved, old.cases[name].bytes_moved)
    ]
    added = [name for name in new.cases if name not in old.cases]
    return warnings + about(resized, "bytes_moved differs in") + about(added, "no old time for")


def other_settings(old: Mapping[str, object], new: Mapping[str, object]) -> list[str]:
    return [_differs(k, old.get(k), new.get(k)) for k in _SETTINGS if old.get(k) != new.get(k)]


def about(names: list[str], what: str) -> list[str]:
    """One warning for all of these cases, if there are any."""
    return [f"{what} {counted(len(names), 'case')}, first {short_name(names[0])}"] if names else []


def _differs(key: str, was: object, now: object) -> str:
    return f"different machines or settings: {key} was {was} and is {now}"


def _interval(
    name: str, old: Result, new: Result, spreads: Mapping[str, Spread] | None, risk: float
) -> tuple[Interval, str]:
    """The interval, and the reason if it cannot be trusted."""
    cases = old.cases[name], new.cases[name]
    within = intervals.unpaired_interval(cautious_time(cases[0]), cautious_time(cases[1]), risk)
    if spreads is None:
        return within, ""
    if (spread := spreads.get(name)) is None:
        return Interval(within.ratio, 0, math.inf), f"under {FEWEST_RUNS} runs in the history"
    # Each of the two runs strays as the stored ones did, whose spread includes their own noise.
    change = Estimate(math.log(within.ratio), 2 * spread.variance, spread.freedom)
    between = intervals.interval_of(change, risk)
    # Repetitions can show that one of these two runs was noisier than the stored ones.
    is_repeated = all(len(case.times) != 1 for case in cases)
    return within if is_repeated and within.high > between.high else between, ""


def _judge(
    name: str, old: Result, new: Result, interval: Interval, doubt: str, threshold: float
) -> Finding:
    before, after = (result.cases[name].facts for result in (old, new))
    if before.has_other_indices(after):
        return Finding(name, Verdict.UNSURE, note=OTHER_INDICES)
    verdict = intervals.verdict_of(interval, threshold)
    # A verdict stands only if the case could have drifted as far as its baseline, either way.
    change = baseline_change(name, old, new)
    reach = max(change, 1 / change)
    drifted = Interval(interval.ratio, interval.low / reach, interval.high * reach)
    if intervals.verdict_of(drifted, threshold) is not verdict:
        verdict, doubt = Verdict.UNSURE, f"its STREAM baseline moved too, to {change:.2f}x the time"
    notes = filter(None, [doubt, variant_note(before.variant, after.variant)])
    return Finding(name, verdict, interval, "; ".join(notes), drifted.high <= 1 + threshold)
