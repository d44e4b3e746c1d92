"""Finds the places where a series moves to a new level. Pure functions."""

import math
from collections.abc import Sequence
from itertools import pairwise
from statistics import median

import numpy as np

from ..gating.intervals import critical_t

# A level must last this many runs, so that one bad night is not a change.
SHORTEST_LEVEL = 3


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
