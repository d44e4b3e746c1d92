"""Finds the places where a series moves to a new level. Pure functions."""

import math
from collections.abc import Sequence
from itertools import pairwise
from statistics import median

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ..gating.intervals import critical_t

# A level must last this many runs, so that one bad night is not a change.
SHORTEST_LEVEL = 3
# A running median over this many runs follows every level, and no shorter excursion.
_WINDOW = 2 * SHORTEST_LEVEL - 1
# The median distance between neighbours, in standard deviations of normal noise.
_MEDIAN_DISTANCE = 0.954
_OUTLIER_DEVIATIONS = 5


def outliers(values: Sequence[float], least_change: float) -> list[int]:
    """The places of disturbed runs: far from the median of their neighbours, as Hampel has it."""
    if len(values) < _WINDOW:
        return []
    logs = np.log(values)
    noise = float(np.median(np.abs(np.diff(logs)))) / _MEDIAN_DISTANCE
    limit = max(_OUTLIER_DEVIATIONS * noise, math.log1p(least_change))
    kept = np.arange(len(values))
    # Worst first, since an outlier beside a step makes its neighbour look like one.
    while len(kept) >= _WINDOW:
        medians = np.median(sliding_window_view(logs[kept], _WINDOW), axis=1)
        distances = np.abs(logs[kept] - np.pad(medians, _WINDOW // 2, mode="edge"))
        if distances.max() <= limit:
            break
        kept = np.delete(kept, distances.argmax())
        if len(kept) < 0.75 * len(values):
            return []  # so many are the machine's ordinary noise
    return sorted(set(range(len(values))) - set(kept.tolist()))


def steps_and_outliers(
    values: Sequence[float], least_change: float, risk: float
) -> tuple[list[int], list[int]]:
    """Change points that an outlier can neither hide nor fake, and the outliers."""
    disturbed = outliers(values, least_change)
    kept = sorted(set(range(len(values))) - set(disturbed))
    cuts = change_points([values[place] for place in kept], least_change, risk)
    return [kept[cut] for cut in cuts], disturbed


def change_points(values: Sequence[float], least_change: float, risk: float) -> list[int]:
    """The index at which each new level starts, by binary segmentation of the logarithms.

    `risk` is the chance of finding one in a level series. A step between medians of less than the
    fraction `least_change` is dropped, however sure it is.
    """
    logs = [math.log(value) for value in values]
    cuts = []
    pending = [(0, len(logs))]
    while pending:
        begin, end = pending.pop()
        if cut := _best_cut(logs[begin:end], risk):
            cuts.append(begin + cut)
            pending += [(begin, begin + cut), (begin + cut, end)]
    cuts.sort()
    # A cut that was chosen with other steps in view can be a run or two off, and blame the wrong
    # commit. So each is placed again between its neighbours.
    edges = [0, *cuts, len(logs)]
    for place in range(1, len(edges) - 1):
        begin, end = edges[place - 1], edges[place + 1]
        if cut := _best_cut(logs[begin:end], risk):
            edges[place] = begin + cut
    cuts = edges[1:-1]
    while cuts:
        steps = [abs(b - a) for a, b in pairwise(levels(logs, cuts))]
        if min(steps) >= math.log1p(least_change):
            break
        del cuts[steps.index(min(steps))]
    return cuts


def levels(values: Sequence[float], cuts: Sequence[int]) -> list[float]:
    return [median(values[begin:end]) for begin, end in pairwise([0, *cuts, len(values)])]


def _best_cut(logs: list[float], risk: float) -> int | None:
    count = len(logs)
    if count < 2 * SHORTEST_LEVEL:
        return None
    sizes = np.arange(SHORTEST_LEVEL, count - SHORTEST_LEVEL + 1)
    sums = np.cumsum(np.array(logs) - np.mean(logs))[sizes - 1]
    contrasts = np.abs(sums) * np.sqrt(count / (sizes * (count - sizes)))
    cut = int(sizes[contrasts.argmax()])
    # Noise is judged from neighbours, whose differences the other steps hardly touch. They
    # overlap, and so carry about two thirds of a degree of freedom each.
    differences = np.delete(np.diff(logs), cut - 1)
    noise = math.sqrt(np.mean(differences**2) / 2)
    limit = noise * critical_t(2 / 3 * len(differences), risk / len(sizes))
    return cut if contrasts.max() > max(limit, 1e-9) else None
