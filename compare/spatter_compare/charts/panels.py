"""Draws one panel of each kind. Each function returns its entries for the legend."""

import math
import textwrap
from collections.abc import Sequence
from typing import Any

from ..text import figure, printable, shortened
from .model import Bar, Bars, Chart, Columns, Grid, Lines, Mark, Point, Rule, Span, marks_text
from .scales import scale_x, scale_y

Handles = dict[str | Mark, Any]

# Okabe and Ito's colours, with grey for the yellow. Eight colours and seven markers or hatches give
# 56 pairs, so nothing is told by its colour alone.
_COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000", "#999999")
_MARKERS = "os^Dvp>"
_HATCHES = ("", "//", "..", "\\\\", "xx", "--", "oo")
_STYLES: dict[str, dict[str, Any]] = {
    "solid": {"linewidth": 1.8, "markersize": 4.5, "zorder": 3},
    "dashed": {"linewidth": 1, "markersize": 4, "linestyle": "--", "markerfacecolor": "white"},
    "dots": {"linestyle": "", "markersize": 3},
    "cloud": {"linestyle": "", "markersize": 1.5, "markeredgewidth": 0},
    "line": {"linewidth": 1.5, "marker": ""},
    "crosses": {"linestyle": "", "marker": "x", "markersize": 8, "color": "#000000"},
}
_MARKS = {
    Mark.DISTURBED: {"marker": "x", "markersize": 8},
    Mark.BASELINE_MOVED: {"marker": "D", "markersize": 8.5},
    Mark.IN_CACHE: {"marker": "s", "markersize": 9.5},
    Mark.PARTLY_IN_CACHE: {"marker": "o", "markersize": 10},
}
_INK = "#222222"
# A wild interval must not squeeze the data, so it runs off the panel beyond this.
_MOST_REACH = 1.5


def wrapped(text: str, width: int, lines: int = 3) -> str:
    text = printable(text)
    if lines == 1:
        return shortened(text, width)
    return "\n".join(textwrap.wrap(shortened(text, (width - 8) * lines), width))


def draw_lines(axes: Any, chart: Chart, panel: Lines, labels: list[str], inches: float) -> Handles:
    peers = [p for p in chart.panels if isinstance(p, Lines)] if chart.y.shared else [panel]
    values = [peer.rule.value for peer in peers if peer.rule]
    for point in (point for peer in peers for curve in peer.curves for point in curve.points):
        values += [point.y] if chart.y.scale == "log" else [point.y, _top(point.y, point.span)]
    handles = _draw_rule(axes.axhline, panel.rule)
    for curve in panel.curves:
        place = labels.index(curve.label)
        colour = _COLOURS[place % len(_COLOURS)]
        look = {"color": colour, "marker": _MARKERS[place % len(_MARKERS)]} | _STYLES[curve.style]
        xs, ys = [p.x for p in curve.points], [p.y for p in curve.points]
        (handles[curve.label],) = axes.plot(xs, ys, **look)
        _draw_spans(axes, curve.points, colour)
    points = [point for curve in panel.curves for point in curve.points]
    handles |= _draw_marks(axes, points)
    xs = sorted({point.x for point in points})
    scale_x(axes, chart.x, xs, inches)
    scale_y(axes, chart.y, values)
    for post in panel.posts:
        if xs[0] <= post.value <= xs[-1]:
            axes.axvline(post.value, color="#777777", linestyle="-.", linewidth=0.8)
            where = {"xy": (post.value, 1), "xycoords": ("data", "axes fraction")}
            shift = {"xytext": (0, 1), "textcoords": "offset points"}
            axes.annotate(post.label, **where, **shift, ha="center", va="bottom", size=7.5)
    axes.set(xlabel=chart.x.label, ylabel=chart.y.label)
    axes.grid(True)
    return handles


def draw_bars(axes: Any, chart: Chart, panel: Bars) -> Handles:
    places = range(len(panel.bars))
    axes.barh(places, [bar.value for bar in panel.bars], color=_COLOURS[5], height=0.7)
    ends = [_top(bar.value, bar.span) for bar in panel.bars]
    texts = [_bar_text(bar) for bar in panel.bars]
    look = {"va": "center", "size": 8, "bbox": {"color": "white", "pad": 0.5}}  # over the rule
    for place, bar, end, text in zip(places, panel.bars, ends, texts, strict=True):
        if bar.span:
            caps = [0, 1] if end == bar.span[1] else [0]
            ink = {"color": _INK, "linewidth": 0.9, "marker": "|", "markersize": 5}
            axes.plot([bar.span[0], end], [place, place], markevery=caps, **ink)
        axes.annotate(text, (end, place), xytext=(4, 0), textcoords="offset points", **look)
    axes.set_yticks(places, [wrapped(bar.label, 64, lines=1) for bar in panel.bars], size=8)
    axes.set(xlabel=chart.y.label, ylim=(len(places) - 0.4, -0.6))
    # A character takes about a seventieth of the narrowest panel.
    room = [end / (1 - (len(text) + 3) / 75) for end, text in zip(ends, texts, strict=True)]
    axes.set_xlim(0, max(*room, 1.1 * panel.rule.value if panel.rule else 0))
    axes.grid(True, axis="x")
    return _draw_rule(axes.axvline, panel.rule)


def draw_columns(axes: Any, chart: Chart, panel: Columns) -> Handles:
    labels = list(dict.fromkeys(bar.label for bars in panel.series.values() for bar in bars))
    width = 0.8 / len(panel.series)
    is_crowded = len(labels) * len(panel.series) > 18
    top = max(_top(bar.value, bar.span) for bars in panel.series.values() for bar in bars)
    handles: Handles = {}
    flags = []
    for place, (name, bars) in enumerate(panel.series.items()):
        xs = [labels.index(bar.label) - 0.4 + (place + 0.5) * width for bar in bars]
        look = {"color": _COLOURS[place % len(_COLOURS)], "hatch": _HATCHES[place % len(_HATCHES)]}
        handles[name] = axes.bar(xs, [b.value for b in bars], width, edgecolor="white", **look)
        for x, bar in zip(xs, bars, strict=True):
            end = _top(bar.value, bar.span)
            _draw_spans(axes, [Point(x, bar.value, span=bar.span and (bar.span[0], end))], _INK)
            shift = {"xytext": (0, 3), "textcoords": "offset points", "rotation": 90 * is_crowded}
            axes.annotate(figure(bar.value), (x, end), ha="center", size=8, **shift)
            flags.append(Point(x, end + (0.21 if is_crowded else 0.12) * top, marks=bar.marks))
    axes.set_xticks(range(len(labels)), [wrapped(x, 132 // max(len(labels), 6)) for x in labels])
    axes.tick_params(axis="x", length=0, labelsize=8.5)
    axes.set(ylabel=chart.y.label, ylim=(0, (1.27 if is_crowded else 1.17) * top))
    margin = max(3 - len(labels), 0) / 2 + 0.5
    axes.set_xlim(-margin, len(labels) - 1 + margin)
    axes.grid(True, axis="y")
    return handles | _draw_marks(axes, flags)


def draw_grid(axes: Any, chart: Chart, panel: Grid) -> Handles:
    xs, ys = (sorted(set(values)) for values in zip(*panel.cells, strict=True))
    values = {cell: bar.value for cell, bar in panel.cells.items()}
    rows = [[values.get((x, y), math.nan) for x in xs] for y in ys]
    top = max(values.values())
    mesh = axes.pcolormesh(rows, cmap="cividis", vmin=0, vmax=top)
    step = math.ceil(len(ys) / 14)
    axes.set_xticks([i + 0.5 for i in range(len(xs))], [x or "auto" for x in xs], size=8)
    axes.set_yticks([i + 0.5 for i in range(0, len(ys), step)], [y or "auto" for y in ys[::step]])
    axes.set(xlabel=chart.x.label, ylabel=chart.y.label)
    if step > 1:  # no room for numbers
        axes.figure.colorbar(mesh, ax=axes, label=panel.unit)
        return {}
    for (x, y), bar in panel.cells.items():
        colour = "black" if bar.value > 0.55 * top else "white"
        place = xs.index(x) + 0.5, ys.index(y) + 0.5
        text = figure(bar.value) + "*" * (Mark.DISTURBED in bar.marks)
        axes.text(*place, text, ha="center", va="center", size=7, color=colour)
    return {}


def _top(value: float, span: Span | None) -> float:
    return min(max(span[1], value), _MOST_REACH * value) if span else value


def _bar_text(bar: Bar) -> str:
    return figure(bar.value) + (f" ({marks_text(bar.marks)})" if bar.marks else "")


def _draw_rule(draw: Any, rule: Rule | None) -> Handles:
    return {rule.label: draw(rule.value, color="#555555", linestyle=":")} if rule else {}


def _draw_spans(axes: Any, points: Sequence[Point], colour: str) -> None:
    spans = [(p.x, p.y, *p.span) for p in points if p.span]
    if spans:
        xs, ys, lows, highs = zip(*spans, strict=True)
        # Neither zero nor infinity has a place on a logarithmic axis.
        below = [y - min(max(low, y / 1e6), y) for y, low in zip(ys, lows, strict=True)]
        above = [max(min(high, y * 1e6), y) - y for y, high in zip(ys, highs, strict=True)]
        axes.errorbar(xs, ys, [below, above], fmt="none", ecolor=colour, lw=0.9, capsize=2)


def _draw_marks(axes: Any, points: Sequence[Point]) -> Handles:
    handles: Handles = {}
    ink = {"linestyle": "", "color": _INK, "fillstyle": "none", "markeredgewidth": 0.8, "zorder": 4}
    for mark, look in _MARKS.items():
        if marked := [point for point in points if mark in point.marks]:
            xs, ys = [p.x for p in marked], [p.y for p in marked]
            (handles[mark],) = axes.plot(xs, ys, **look, **ink)
    return handles
