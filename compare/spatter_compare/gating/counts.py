"""Compares two profiles kernel by kernel. The counts are exact, so no verdict is unsure."""

import math
from collections import Counter
from collections.abc import Callable
from difflib import SequenceMatcher
from pathlib import PurePath

from ..errors import InputError
from ..inputs.kernel_counts import Kernel, KernelCounts, Line
from ..text import counted
from .findings import Comparison, Finding
from .intervals import Interval, Verdict, verdict_of


def compare_counts(
    old: KernelCounts, new: KernelCounts, threshold: float, keeps: Callable[[str], bool]
) -> Comparison:
    before, after = ({k: v for k, v in side.kernels.items() if keeps(k)} for side in (old, new))
    if before.keys().isdisjoint(after):
        first = [next(iter(kernels), "nothing") for kernels in (before, after)]
        raise InputError(
            f"no kernel pairs: the old profile starts with {first[0]}, the new with {first[1]}"
        )
    kinds = [kind for kind in old.kinds if kind in new.kinds]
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
        for kind in kinds:
            was, now = kernel.costs[kind], after[name].costs[kind]
            if was or now or kind == kinds[0]:
                findings.append(_judge(f"{labels[name]}/{kind}", was, now, threshold))
    added = [name for name in after if name not in before]
    warnings = [
        f"{what} {counted(len(names), 'kernel')}, first {labels[names[0]]}"
        for names, what in ((relaunched, "the launches differ in"), (added, "no old counts for"))
        if names
    ]
    for side, other in ((old, new), (new, old)):
        lacking = [kind for kind in other.kinds if kind not in side.kinds]
        warnings += [f"{side.path} has no {kind}, so they are not compared" for kind in lacking]
        warnings += [f"{side.path}: {doubt}" for doubt in side.doubts]
    return Comparison(findings, warnings, threshold, is_exact=True)


def _labels(kernels: dict[str, Kernel]) -> dict[str, str]:
    """Thrust's names run to a thousand letters. Short forms that are alike get a number."""
    uses: Counter[str] = Counter()
    labels = {}
    for name, kernel in kernels.items():
        label = kernel.label or name
        uses[label] += 1
        labels[name] = label if uses[label] == 1 else f"{label} #{uses[label]}"
    return labels


def _judge(name: str, old: Counter[Line], new: Counter[Line], threshold: float) -> Finding:
    was, now = old.total(), new.total()
    ratio = now / was if was else math.inf if now else 1
    interval = Interval(ratio, ratio, ratio)
    verdict = verdict_of(interval, threshold)
    note = f"{was} to {now}" if was != now else str(now)
    if verdict is Verdict.SLOWER:
        (file, line), start, end = _largest_rise(old, new)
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
