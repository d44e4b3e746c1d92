"""A Chart's numbers as CSV: all of them, also where the figure shows a part."""

import csv
import io
from collections.abc import Iterator

from ..text import csv_cell
from .model import Bar, Bars, Chart, Columns, Grid, Point, marks_text

Row = tuple[str | float, ...]

_DETAILS = ("Note", "Low", "High", "Marks")


def as_csv(chart: Chart) -> bytes:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(
        [csv_cell(cell) if isinstance(cell, str) else f"{cell:.12g}" for cell in row]
        for row in _rows(chart)
    )
    return text.getvalue().encode()


def _rows(chart: Chart) -> Iterator[Row]:
    x = "Stride" if chart.x.scale == "density" else chart.x.label
    x += " (bytes)" if chart.x.scale == "bytes" else ""
    for place, panel in enumerate(chart.panels):
        header: Row
        rows: list[Row]
        if isinstance(panel, Grid):
            header = x, chart.y.label, panel.unit
            rows = [(*cell, *_cells(bar)[1:]) for cell, bar in panel.cells.items()]
        elif isinstance(panel, Bars):
            header, rows = (x, chart.y.label), list(map(_cells, panel.bars))
        elif isinstance(panel, Columns):
            header = "Series", x, chart.y.label
            rows = [(name, *_cells(bar)) for name, bars in panel.series.items() for bar in bars]
        else:
            header = "Series", x, chart.y.label
            rows = [(curve.label, *_cells(p)) for curve in panel.curves for p in curve.points]
        if place == 0:
            yield ("Panel", *header, *_DETAILS)
        yield from ((panel.title, *row) for row in rows)


def _cells(item: Point | Bar) -> Row:
    return (item[0], item[1], item.note, *(item.span or ("", "")), marks_text(item.marks))
