"""The range and the ticks of an axis."""

import math
from typing import Any

from matplotlib import ticker

from ..text import printable, size_text
from .model import Axis


def scale_y(axes: Any, axis: Axis, values: list[float]) -> None:
    if axis.scale == "log":
        axes.set_yscale("log")
        axes.set_ylim(min(values) / 1.6, max(values) * 1.6)
        is_narrow = max(values) < 1000 * min(values)
        axes.yaxis.set_major_locator(ticker.LogLocator(subs=(1, 2, 5) if is_narrow else (1,)))
        axes.yaxis.set_major_formatter(ticker.StrMethodFormatter("{x:g}"))
        axes.yaxis.set_minor_locator(ticker.NullLocator())
    else:
        axes.set_ylim(min(0, *values), 1.08 * max(values) if max(values) > 0 else 1)


def scale_x(axes: Any, axis: Axis, values: list[float], inches: float) -> None:
    """`values` are sorted, and `inches` is the width of the panel."""
    if axis.scale not in ("doubling", "density", "bytes"):
        _scale_linear_x(axes, axis, values)
        return
    axes.set_xscale("log", base=2)
    axes.set_xlim(values[0] / 1.25, values[-1] * 1.25)
    # Odd strides crowd on a logarithmic axis, so a tick is dropped where its label has no room.
    label_inches = 0.5 if values[-1] < 1000 and axis.scale != "bytes" else 0.8
    least_gap = math.log(values[-1] / values[0]) * label_inches / (inches + 0.01)
    ticks = values[:1]
    for value in values[1:]:
        if math.log(value / ticks[-1]) >= least_gap:
            ticks.append(value)
    axes.set_xticks(ticks, [_tick_label(axis, tick) for tick in ticks])
    axes.xaxis.set_minor_locator(ticker.NullLocator())
    axes.tick_params(axis="x", labelsize=7.5)


def _tick_label(axis: Axis, value: float) -> str:
    if axis.scale == "bytes":
        return size_text(value)
    return f"1/{value:.0f}" if axis.scale == "density" and value > 1 else f"{value:.0f}"


def _scale_linear_x(axes: Any, axis: Axis, values: list[float]) -> None:
    locator = ticker.MaxNLocator(5, steps=[1, 2, 5, 10], integer=True, min_n_ticks=1)
    axes.xaxis.set_major_locator(locator)
    axes.xaxis.set_major_formatter(ticker.EngFormatter(sep=""))
    if len(values) == 1:
        axes.set_xlim(values[0] - 0.9, values[0] + 0.9)
    if axis.names:
        named = values[:: math.ceil(len(values) / 4)]
        names = ["\n".join(map(printable, axis.names[x].split("\n", 1))) for x in named]
        axes.set_xticks(named, names, size=7)
