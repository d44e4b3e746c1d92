"""Draws a Chart with matplotlib."""

import io
import math
import textwrap
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import matplotlib.style
from matplotlib import ticker
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

from ..text import printable, shortened
from .model import Axis, Bars, Chart, Grid, Lines, Panel, Rule

MOST_PANELS, MOST_CURVES, MOST_BARS = 12, 21, 64

# Okabe and Ito's colours, with grey for the yellow. Eight colours and seven markers give 56 pairs,
# so no curve is told by its colour alone.
_COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000", "#999999")
_MARKERS = "os^Dvp>"
_STYLES: dict[str, dict[str, Any]] = {
    "solid": {"linewidth": 2, "markersize": 5, "zorder": 3},
    "dashed": {"linewidth": 1, "markersize": 4, "linestyle": "--", "markerfacecolor": "white"},
    "dots": {"linestyle": "", "markersize": 3},
    "cloud": {"linestyle": "", "markersize": 1.5, "markeredgewidth": 0},
    "line": {"linewidth": 1.5, "marker": ""},
    "crosses": {"linestyle": "", "marker": "x", "markersize": 8, "color": "#000000"},
}
_SETTINGS = {
    "text.parse_math": False,  # a name such as $x^$ is text
    "svg.fonttype": "none",
    "svg.hashsalt": "spatter",  # the same data give the same file
    "font.size": 9,
    "axes.titlesize": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "grid.color": "#e4e4e4",
}
_WIDTH = 10.5  # inches
_LEGEND_LINE = 0.19


def legible_part(chart: Chart) -> Chart:
    """As much of a chart as one figure can show."""
    panels: list[Panel] = []
    bars_left = 2 * MOST_BARS
    for panel in chart.panels[:MOST_PANELS]:
        if isinstance(panel, Lines):
            panel = replace(panel, curves=panel.curves[:MOST_CURVES])
        elif isinstance(panel, Bars):
            if bars_left == 0:
                break
            panel = replace(panel, bars=panel.bars[: min(MOST_BARS, bars_left)])
            bars_left -= len(panel.bars)
        panels.append(panel)
    return replace(chart, panels=panels)


def render(chart: Chart) -> tuple[bytes, bytes]:
    """The SVG and the PNG."""
    svg, png = io.BytesIO(), io.BytesIO()
    with drawn(chart) as figure:
        figure.savefig(png, format="png", dpi=130, metadata={"Software": None})
        figure.savefig(svg, format="svg", metadata={"Date": None, "Creator": None})
    return svg.getvalue(), png.getvalue()


@contextmanager
def drawn(chart: Chart) -> Iterator[Any]:
    """The figure, laid out, while the settings that it needs are in force."""
    with matplotlib.style.context(["default", _SETTINGS]), warnings.catch_warnings():
        # The SVG holds the text itself, so a browser shows what matplotlib's font lacks.
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        yield _figure(chart)


def _figure(chart: Chart) -> Any:
    count = len(chart.panels)
    bars = [len(panel.bars) for panel in chart.panels if isinstance(panel, Bars)]
    columns = 1 if bars else 2 if count == 4 else min(count, 3)
    heights = [0.85 + 0.19 * n for n in bars] or [3.1] * math.ceil(count / columns)
    labels = _legend_labels(chart.panels)
    longest = max(map(len, labels), default=0)
    legend_columns = max(1, min(len(labels), 8, 152 // (min(longest, 130) + 10)))
    legend_height = _LEGEND_LINE * math.ceil(len(labels) / legend_columns) + 0.1 * bool(labels)
    height = sum(heights) + legend_height + 0.35

    figure: Any = Figure(figsize=(_WIDTH, height))
    FigureCanvasAgg(figure)
    layout = figure.add_gridspec(len(heights), columns, height_ratios=heights)
    handles: dict[str, Any] = {}
    for place, panel in enumerate(chart.panels):
        axes = figure.add_subplot(layout[divmod(place, columns)])
        axes.set_title(_wrapped(panel.title, 70 if bars else 126 // columns))
        if isinstance(panel, Lines):
            handles |= _draw_lines(axes, chart, panel, labels)
        elif isinstance(panel, Bars):
            handles |= _draw_bars(axes, chart, panel)
        else:
            _draw_grid(axes, chart, panel)
    figure.suptitle(_wrapped(chart.title, 110, lines=1), y=1 - 0.08 / height, fontsize=11)
    if labels:
        legend = figure.legend(
            [handles[label] for label in labels],
            ["?"] * len(labels),  # matplotlib would drop a label that starts with "_"
            loc="lower center",
            ncol=legend_columns,
            frameon=False,
            labelspacing=0.35,
            handlelength=2.8,
            markerscale=4 if _is_cloud(chart.panels[0]) else 1,
        )
        for text, label in zip(legend.get_texts(), labels, strict=True):
            text.set_text(_wrapped(label, 130, lines=1))
    figure.tight_layout(rect=(0, legend_height / height, 1, 1))
    figure.set_layout_engine(None)  # or each saved form is laid out again
    return figure


def _is_cloud(panel: Panel) -> bool:
    return isinstance(panel, Lines) and panel.curves[0].style == "cloud"


def _wrapped(text: str, width: int, lines: int = 3) -> str:
    text = printable(text)
    if lines == 1:
        return shortened(text, width)
    return "\n".join(textwrap.wrap(shortened(text, (width - 8) * lines), width))


def _legend_labels(panels: Sequence[Panel]) -> list[str]:
    curves = [c.label for panel in panels if isinstance(panel, Lines) for c in panel.curves]
    rules = [panel.rule.label for panel in panels if not isinstance(panel, Grid) and panel.rule]
    return list(dict.fromkeys(curves + rules))


def _draw_rule(draw: Any, rule: Rule | None) -> dict[str, Any]:
    return {rule.label: draw(rule.value, color="#555555", linestyle=":")} if rule else {}


def _draw_lines(axes: Any, chart: Chart, panel: Lines, labels: list[str]) -> dict[str, Any]:
    handles = _draw_rule(axes.axhline, panel.rule)
    for curve in panel.curves:
        place = labels.index(curve.label)
        look = {"color": _COLOURS[place % len(_COLOURS)], "marker": _MARKERS[place % len(_MARKERS)]}
        xs, ys, _ = zip(*curve.points, strict=True)
        (handles[curve.label],) = axes.plot(xs, ys, **(look | _STYLES[curve.style]))
    _scale_x(axes, chart.x, sorted({x for curve in panel.curves for x, _, _ in curve.points}))
    peers = [p for p in chart.panels if isinstance(p, Lines)] if chart.y.shared else [panel]
    values = [y for peer in peers for curve in peer.curves for _, y, _ in curve.points]
    _scale_y(axes, chart.y, values + [peer.rule.value for peer in peers if peer.rule])
    axes.set(xlabel=chart.x.label, ylabel=chart.y.label)
    axes.grid(True)
    return handles


def _scale_y(axes: Any, axis: Axis, values: list[float]) -> None:
    if axis.scale == "log":
        axes.set_yscale("log")
        axes.set_ylim(min(values) / 1.6, max(values) * 1.6)
        is_narrow = max(values) < 1000 * min(values)
        axes.yaxis.set_major_locator(ticker.LogLocator(subs=(1, 2, 5) if is_narrow else (1,)))
        axes.yaxis.set_major_formatter(ticker.StrMethodFormatter("{x:g}"))
        axes.yaxis.set_minor_locator(ticker.NullLocator())
    else:
        axes.set_ylim(min(0, *values), 1.08 * max(values) if max(values) > 0 else 1)


def _scale_x(axes: Any, axis: Axis, values: list[float]) -> None:
    if axis.scale not in ("doubling", "density"):
        locator = ticker.MaxNLocator(5, steps=[1, 2, 5, 10], integer=True, min_n_ticks=1)
        axes.xaxis.set_major_locator(locator)
        axes.xaxis.set_major_formatter(ticker.EngFormatter(sep=""))
        if len(values) == 1:
            axes.set_xlim(values[0] - 0.9, values[0] + 0.9)
        if axis.names:
            named = values[:: math.ceil(len(values) / 4)]
            names = ["\n".join(map(printable, axis.names[x].split("\n", 1))) for x in named]
            axes.set_xticks(named, names, size=7)
        return
    axes.set_xscale("log", base=2)
    axes.set_xlim(values[0] / 1.25, values[-1] * 1.25)
    # Odd strides crowd on a logarithmic axis; eight labels are what a narrow panel holds.
    least_gap = math.log(values[-1] / values[0]) / (7.01 if values[-1] < 1000 else 4)
    ticks = values[:1]
    for value in values[1:]:
        if math.log(value / ticks[-1]) >= least_gap:
            ticks.append(value)
    is_density = axis.scale == "density"
    axes.set_xticks(ticks, [f"1/{t:.0f}" if is_density and t > 1 else f"{t:.0f}" for t in ticks])
    axes.xaxis.set_minor_locator(ticker.NullLocator())
    axes.tick_params(axis="x", labelsize=7.5)


def _draw_bars(axes: Any, chart: Chart, panel: Bars) -> dict[str, Any]:
    labels, values, _ = zip(*panel.bars, strict=True)
    places = range(len(values))
    bars = axes.barh(places, values, color=_COLOURS[0], height=0.7)
    backing = {"facecolor": "white", "edgecolor": "none", "pad": 0.5}  # over the rule
    axes.bar_label(bars, [_figures(value) for value in values], padding=3, size=8, bbox=backing)
    axes.set_yticks(places, [_wrapped(label, 64, lines=1) for label in labels], size=8)
    axes.set(xlabel=chart.y.label, ylim=(len(values) - 0.4, -0.6))
    axes.set_xlim(0, 1.1 * max(*values, panel.rule.value if panel.rule else 0))
    axes.grid(True, axis="x")
    return _draw_rule(axes.axvline, panel.rule)


def _draw_grid(axes: Any, chart: Chart, panel: Grid) -> None:
    xs, ys = (sorted(set(values)) for values in zip(*panel.cells, strict=True))
    rows = [[panel.cells.get((x, y), math.nan) for x in xs] for y in ys]
    top = max(panel.cells.values())
    mesh = axes.pcolormesh(rows, cmap="cividis", vmin=0, vmax=top)
    step = math.ceil(len(ys) / 14)
    axes.set_xticks([i + 0.5 for i in range(len(xs))], [x or "auto" for x in xs], size=8)
    axes.set_yticks([i + 0.5 for i in range(0, len(ys), step)], [y or "auto" for y in ys[::step]])
    axes.set(xlabel=chart.x.label, ylabel=chart.y.label)
    if step > 1:  # no room for numbers
        axes.figure.colorbar(mesh, ax=axes, label=panel.unit)
        return
    for (x, y), value in panel.cells.items():
        colour = "black" if value > 0.55 * top else "white"
        place = xs.index(x) + 0.5, ys.index(y) + 0.5
        axes.text(*place, _figures(value), ha="center", va="center", size=7, color=colour)


def _figures(value: float) -> str:
    return f"{value:.0f}" if value >= 99.95 else f"{value:#.3g}"
