"""A Chart's numbers as CSV: all of them, also where the figure shows a part."""

import csv
import io
from collections.abc import Iterator

from ..text import csv_cell
from .model import Bars, Chart, Grid

Row = tuple[str | float, ...]


def as_csv(chart: Chart) -> bytes:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(
        [csv_cell(cell) if isinstance(cell, str) else f"{cell:.12g}" for cell in row]
        for row in _rows(chart)
    )
    return text.getvalue().encode()


def _rows(chart: Chart) -> Iterator[Row]:
    x = "Stride" if chart.x.scale == "density" else chart.x.label
    for place, panel in enumerate(chart.panels):
        header: Row
        rows: list[Row]
        if isinstance(panel, Grid):
            header = x, chart.y.label, panel.unit
            rows = [(*cell, value) for cell, value in panel.cells.items()]
        elif isinstance(panel, Bars):
            header, rows = (x, chart.y.label, "Note"), list(panel.bars)
        else:
            header = "Series", x, chart.y.label, "Note"
            rows = [(curve.label, *point) for curve in panel.curves for point in curve.points]
        if place == 0:
            yield ("Panel", *header)
        yield from ((panel.title, *row) for row in rows)
