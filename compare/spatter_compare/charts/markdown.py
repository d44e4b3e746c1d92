"""Tables and charts as Markdown for GitHub, with each chart's SVG in a file beside the page."""

from collections import Counter
from collections.abc import Iterable

from ..text import markdown, shortened
from .drawing import legible_part, render
from .model import Chart, Table

# GitHub cuts a README at 500 KiB.
_MOST_ROWS = 200
_MOST_OPEN_ROWS = 12


class MarkdownPage:
    def __init__(self, items: Iterable[Chart | Table]) -> None:
        self.files: dict[str, bytes] = {}
        self._slugs: Counter[str] = Counter()
        parts = [self._figure(item) if isinstance(item, Chart) else _table(item) for item in items]
        self.text = ("\n\n".join(parts) + "\n").encode()

    def _figure(self, chart: Chart) -> str:
        self._slugs[chart.slug] += 1
        name = f"{chart.slug}-{self._slugs[chart.slug]}.svg"
        part = legible_part(chart)
        self.files[name], _ = render(part)
        title = markdown(chart.title)
        cut = " Only a part fits." * (part.panels != list(chart.panels))
        return f"### {title}\n\n{markdown(chart.reading)}{cut}\n\n![{title}]({name})"


def _table(table: Table) -> str:
    parts = [f"### {markdown(table.title)}", markdown(table.reading)]
    if table.rows:
        lines = [table.header, ["---"] * len(table.header), *table.rows[:_MOST_ROWS]]
        grid = "\n".join(
            f"| {' | '.join(markdown(shortened(cell, 400)) for cell in line)} |" for line in lines
        )
        if len(table.rows) > _MOST_ROWS:
            grid += f"\n\nThese are the first {_MOST_ROWS} of {len(table.rows)} rows."
        if len(table.rows) > _MOST_OPEN_ROWS:
            grid = f"<details><summary>{len(table.rows)} rows</summary>\n\n{grid}\n\n</details>"
        parts.append(grid)
    return "\n\n".join(filter(None, parts))
