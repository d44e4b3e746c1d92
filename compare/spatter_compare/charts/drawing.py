"""Draws a Chart with matplotlib."""

import io
import math
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import matplotlib.style
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

from .model import Bars, Chart, Columns, Lines, Mark, Panel
from .panels import Handles, draw_bars, draw_columns, draw_grid, draw_lines, wrapped

MOST_PANELS, MOST_CURVES, MOST_BARS, MOST_SERIES = 12, 21, 64, 8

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
        elif isinstance(panel, Columns):
            panel = replace(panel, series=dict(list(panel.series.items())[:MOST_SERIES]))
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
    heights = [0.85 + 0.19 * n for n in bars] or [3.0] * math.ceil(count / columns)
    labels = _legend_labels(chart.panels)
    entries: list[str | Mark] = [*labels, *_legend_marks(chart.panels)]
    texts = [wrapped(e.value if isinstance(e, Mark) else e, 130, lines=1) for e in entries]
    legend_columns = max(1, min(len(texts), 8, 152 // (max(map(len, texts), default=0) + 10)))
    if sum(len(text) + 10 for text in texts) <= 152:
        legend_columns = max(len(texts), 1)
    legend_height = _LEGEND_LINE * math.ceil(len(texts) / legend_columns) + 0.1 * bool(texts)
    height = sum(heights) + legend_height + 0.35

    figure: Any = Figure(figsize=(_WIDTH, height))
    FigureCanvasAgg(figure)
    layout = figure.add_gridspec(len(heights), columns, height_ratios=heights)
    handles: Handles = {}
    for place, panel in enumerate(chart.panels):
        axes = figure.add_subplot(layout[divmod(place, columns)])
        pad = 16 if isinstance(panel, Lines) and panel.posts else 6  # over the posts' labels
        axes.set_title(wrapped(panel.title, 70 if bars else 126 // columns), pad=pad)
        if isinstance(panel, Lines):
            handles |= draw_lines(axes, chart, panel, labels, _WIDTH / columns)
        elif isinstance(panel, Bars):
            handles |= draw_bars(axes, chart, panel)
        elif isinstance(panel, Columns):
            handles |= draw_columns(axes, chart, panel)
        else:
            handles |= draw_grid(axes, chart, panel)
    figure.suptitle(wrapped(chart.title, 110, lines=1), y=1 - 0.08 / height, fontsize=11)
    if entries:
        legend = figure.legend(
            [handles[entry] for entry in entries],
            ["?"] * len(entries),  # matplotlib would drop a label that starts with "_"
            loc="lower center",
            ncol=legend_columns,
            frameon=False,
            labelspacing=0.35,
            handlelength=2.8,
            markerscale=4 if _is_cloud(chart.panels[0]) else 1,
        )
        for shown, text in zip(legend.get_texts(), texts, strict=True):
            shown.set_text(text)
    figure.tight_layout(rect=(0, legend_height / height, 1, 1))
    figure.set_layout_engine(None)  # or each saved form is laid out again
    return figure


def _is_cloud(panel: Panel) -> bool:
    return isinstance(panel, Lines) and panel.curves[0].style == "cloud"


def _legend_labels(panels: Sequence[Panel]) -> list[str]:
    curves = [c.label for panel in panels if isinstance(panel, Lines) for c in panel.curves]
    series = [name for panel in panels if isinstance(panel, Columns) for name in panel.series]
    rules = [p.rule.label for p in panels if isinstance(p, Lines | Bars) and p.rule]
    return list(dict.fromkeys(curves + series + rules))


def _legend_marks(panels: Sequence[Panel]) -> list[Mark]:
    """Bars and grids carry theirs as text."""
    used: set[Mark] = set()
    for panel in panels:
        if isinstance(panel, Lines):
            used.update(*(point.marks for curve in panel.curves for point in curve.points))
        elif isinstance(panel, Columns):
            used.update(*(bar.marks for bars in panel.series.values() for bar in bars))
    return [mark for mark in Mark if mark in used]
