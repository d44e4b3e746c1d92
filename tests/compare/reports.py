"""Ways to look into a report."""

import csv
import io
from itertools import combinations

from matplotlib.text import Text
from spatter_compare.charts.drawing import drawn, legible_part
from spatter_compare.charts.model import Chart, Paragraph, Table
from spatter_compare.charts.spreadsheet import as_csv
from spatter_compare.report.sections import report_of


def items(*paths, streams=(), paper=False, labels=()):
    sections = report_of(paths, streams, paper, labels).sections
    return [item for section in sections for item in section.items]


def charts(*paths, **keys):
    """The first of each kind."""
    found = reversed(items(*paths, **keys))
    return {item.slug: item for item in found if isinstance(item, Chart)}


def opening(*paths, labels=()):
    """The first screen's text, and its one picture."""
    first = report_of(paths, (), False, labels).sections[0].items
    (picture,) = (item for item in first if isinstance(item, Chart))
    return " ".join(item.text for item in first if isinstance(item, Paragraph)), picture


def table(title, *paths, **keys):
    """The lines of the first table whose title starts so, each by the header."""
    found = (i for i in items(*paths, **keys) if isinstance(i, Table) and i.title.startswith(title))
    first = next(found)
    return [dict(zip(first.header, line, strict=True)) for line in first.rows]


def numbers(chart, column=None):
    """The CSV's values, or the text of another column, by the cells that stand before them."""
    header, *lines = csv.reader(io.StringIO(as_csv(chart).decode()))
    place = header.index("Note") - 1
    return {
        tuple(line[:place]): line[header.index(column)] if column else float(line[place])
        for line in lines
    }


def overlaps(chart):
    """Texts that touch each other or leave the figure."""
    shown = []
    with drawn(legible_part(chart)) as figure:
        assert all(axes.has_data() for axes in figure.axes)
        # Ticks outside an axis's range exist, but are not drawn.
        for text in figure.findobj(Text):
            text.draw = lambda renderer, text=text: shown.append(text)
        figure.draw_without_rendering()
        boxes = [
            (text.get_text(), text.get_window_extent(figure.canvas.get_renderer()))
            for text in dict.fromkeys(shown)
            if text.get_visible() and text.get_text()
        ]
        assert len(boxes) > 4
        outside = [text for text, box in boxes if figure.bbox.count_contains(box.corners()) < 4]
    return outside + [(a, b) for (a, x), (b, y) in combinations(boxes, 2) if x.overlaps(y)]
