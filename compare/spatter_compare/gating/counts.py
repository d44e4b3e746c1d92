"""Compares two profiles kernel by kernel. The counts have no noise."""

import math
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from difflib import SequenceMatcher
from pathlib import PurePath

from ..errors import InputError
from ..inputs.kernel_counts import Kernel, KernelCounts, Line
from ..text import counted
from .findings import Comparison, Finding
from .intervals import Interval, Verdict, verdict_of

# The counts that changed their meaning: the format that changed it, and how.
_REDEFINED = {"wavefronts": (2, "counts apart the shared accesses that ptxas merges")}


def compare_counts(
    old: KernelCounts, new: KernelCounts, threshold: float, keeps: Callable[[str], bool]
) -> Comparison:
    before, after = ({k: v for k, v in side.kernels.items() if keeps(k)} for side in (old, new))
    if before.keys().isdisjoint(after):
        first = [next(iter(kernels), "nothing") for kernels in (before, after)]
        raise InputError(
            f"no kernel pairs: the old profile starts with {first[0]}, the new with {first[1]}"
        )
    kinds, left_out = _comparable_kinds(old, new)
    # What a newer format counts, and an older one cannot be held against, may have risen.
    unseen = [k for k in new.kinds if k not in kinds] if old.version < new.version else []
    labels = _labels(before | after)
    findings, relaunched = [], []
    for name, kernel in before.items():
        if name not in after:
            findings.append(
                Finding(labels[name], Verdict.BROKEN, note="missing from the new profile")
            )
            continue
        if (kernel.launches, kernel.shapes) != (after[name].launches, after[name].shapes):
            relaunched.append(name)
        findings += _judge_kernel(labels[name], kernel, after[name], kinds, unseen, threshold)
    added = [name for name in after if name not in before]
    warnings = [
        f"{what} {counted(len(names), 'kernel')}, first {labels[names[0]]}"
        for names, what in ((relaunched, "the launches differ in"), (added, "no old counts for"))
        if names
    ]
    warnings += left_out
    warnings += [f"{side.path}: {doubt}" for side in (old, new) for doubt in side.doubts]
    return Comparison(findings, warnings, threshold, is_exact=True)


def _comparable_kinds(old: KernelCounts, new: KernelCounts) -> tuple[list[str], list[str]]:
    """The counts to compare, and why each other one is left out."""
    kinds, reasons = [], []
    older, newer = sorted((old, new), key=lambda side: side.version)
    for kind in dict.fromkeys(old.kinds + new.kinds):
        version, how = _REDEFINED.get(kind, (0, ""))
        if lacking := [side for side in (old, new) if kind not in side.kinds]:
            reasons.append(f"{lacking[0].path} has no {kind}, so they are not compared")
        elif older.version < version <= newer.version:
            reasons.append(
                f"{older.path} is from a release that {how}, so {kind} are not compared; "
                "profile it again"
            )
        else:
            kinds.append(kind)
    return kinds, reasons


def _judge_kernel(
    label: str, old: Kernel, new: Kernel, kinds: list[str], unseen: list[str], threshold: float
) -> list[Finding]:
    """A count that fell is a gain only if nothing else explains or offsets the fall."""
    doubts = [f"it has {new.launches} launches for {old.launches}"] * (new.launches < old.launches)
    doubts += [f"its {k} rose" for k in kinds if new.costs[k].total() > old.costs[k].total()]
    doubts += [f"its {k} are not compared" for k in unseen if new.costs[k].total()]
    findings = []
    for kind in kinds:
        if old.costs[kind] or new.costs[kind] or kind == kinds[0]:
            finding = _judge(f"{label}/{kind}", old, new, kind, threshold)
            if finding.verdict is Verdict.FASTER and doubts:
                note = f"{finding.note}, but {doubts[0]}"
                finding = replace(finding, verdict=Verdict.UNSURE, note=note)
            findings.append(finding)
    return findings


def _labels(kernels: dict[str, Kernel]) -> dict[str, str]:
    """Thrust's names run to a thousand letters. Short forms that are alike get a number."""
    uses: Counter[str] = Counter()
    labels = {}
    for name, kernel in kernels.items():
        label = kernel.label or name
        uses[label] += 1
        labels[name] = label if uses[label] == 1 else f"{label} #{uses[label]}"
    return labels


def _ratio(now: int, was: int) -> float:
    return now / was if was else math.inf if now else 1


def _judge(name: str, old: Kernel, new: Kernel, kind: str, threshold: float) -> Finding:
    was, now = old.costs[kind].total(), new.costs[kind].total()
    note = f"{was} to {now}" if was != now else str(now)
    ratio = _ratio(now, was)
    interval = Interval(ratio, ratio, ratio)
    verdict = verdict_of(interval, threshold)
    # An unsure access may cost anything up to its count, unless both sides have the same ones.
    before, after = old.unsure[kind], new.unsure[kind]
    if sorted(before.values()) != sorted(after.values()):
        low, high = _ratio(now - after.total(), was), _ratio(now, was - before.total())
        if verdict_of(Interval(ratio, low, high), threshold) is Verdict.UNSURE:
            file, line = (after or before).most_common(1)[0][0]
            note += f", but ptxas may merge the accesses at {file}:{line}"
            return Finding(name, Verdict.UNSURE, note=note)
    if verdict is Verdict.SLOWER:
        (file, line), start, end = _largest_rise(old.costs[kind], new.costs[kind])
        note += f"; most at {file}:{line}, {start} to {end}"
    return Finding(name, verdict, interval, note)


def _largest_rise(old: Counter[Line], new: Counter[Line]) -> tuple[Line, int, int]:
    """An edit moves lines, and a checkout moves files. So lines are aligned by their counts."""
    before, after = (
        sorted(side, key=lambda at: (PurePath(at[0]).name, at[1])) for side in (old, new)
    )
    olds, news = [old[line] for line in before], [new[line] for line in after]
    starts = olds
    if len(olds) != len(news):
        starts = [0] * len(news)
        for _, begin, end, first, last in SequenceMatcher(None, olds, news).get_opcodes():
            paired = min(end - begin, last - first)
            starts[first : first + paired] = olds[begin : begin + paired]
    return max(zip(after, starts, news, strict=True), key=lambda rise: rise[2] - rise[1])
