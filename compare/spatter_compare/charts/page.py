"""One HTML page that holds everything it shows, and runs no script."""

import base64
import html
import re
from collections import Counter
from collections.abc import Sequence

from .. import __version__
from ..text import printable
from .drawing import legible_part, render
from .model import Chart, Item, Paragraph, Section, Table
from .spreadsheet import as_csv

_TYPES = {"svg": "image/svg+xml", "png": "image/png", "csv": "text/csv;charset=utf-8"}
_NUMBER = re.compile(r"[-+]?[\d.]*(%| [mµn]?s)?|[\d.]+ to [\d.]+|unbounded|in cache")
_MOST_OPEN_ROWS = 12
_HEAD = """<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy"
      content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<style>
body { font: 15px/1.5 system-ui, sans-serif; color: #1a1a1a; background: white;
       max-width: 68rem; margin: 1.2rem auto; padding: 0 1rem; overflow-wrap: break-word }
h1 { margin: 0 0 .5rem; font-size: 1.6rem }
h2 { margin-top: 2.5rem; border-bottom: 1px solid #ccc }
h3 { margin-bottom: .2rem; font-size: 1rem }
a { color: #0060a0; margin-right: .7rem }
nav { margin-top: 1.5rem }
p { margin: .4rem 0 }
.conclusion { font-size: 1.15rem; font-weight: 600; line-height: 1.4 }
.caution { border-left: 3px solid #e69f00; padding-left: .6rem }
.caution, .reading, figcaption, footer { color: #444; font-size: 13.5px }
figure { margin: 1rem 0 1.5rem }
img { width: 100% }
details { margin: 1rem 0 }
summary { font-weight: 600; cursor: pointer }
.table { overflow-x: auto }
table { border-collapse: collapse; font-size: 13px; font-variant-numeric: tabular-nums }
th, td { padding: .15rem .6rem; text-align: left; vertical-align: top }
th { border-bottom: 1px solid #888 }
tbody tr:nth-child(even) { background: #f4f4f4 }
.number { text-align: right }
td.number { white-space: nowrap }
footer { margin-top: 3rem }
@page { margin: 15mm }
@media print {
  body { font-size: 10pt; margin: 0; padding: 0 }
  .conclusion { font-size: 12pt }
  .caution, .reading, figcaption, footer { font-size: 8.5pt }
  nav, figcaption a { display: none }
  header { break-after: page }
  h2, h3, .reading { break-after: avoid }
  figure, tr { break-inside: avoid }
  img { max-height: 215mm; object-fit: contain }
  table { font-size: 8pt }
  th, td { padding: .1rem .3rem }
  td:last-child:not(.number) { overflow-wrap: anywhere; min-width: 9em }
}
</style>
"""


class Page:
    def __init__(self, title: str, sections: Sequence[Section]) -> None:
        self.files: dict[str, bytes] = {}  # every form of every figure, by file name
        self._slugs: Counter[str] = Counter()
        heading = f"<h1>{_text(title)}</h1>"
        opening = [self._item(item) for s in sections if not s.title for item in s.items]
        parts = [_HEAD, f"<title>{_text(title)}</title>"]
        parts += ["<header>", heading, *opening, "</header>"] if opening else [heading]
        shown = [section for section in sections if section.title and section.items]
        links = (f'<a href="#s{i}">{_text(section.title)}</a>' for i, section in enumerate(shown))
        parts.append(f"<nav>{' '.join(links)}</nav>")
        for place, section in enumerate(shown):
            parts.append(f'<h2 id="s{place}">{_text(section.title)}</h2>')
            parts += map(self._item, section.items)
        parts.append(f"<footer>spatter_compare {__version__}</footer>\n</html>\n")
        self.html = "\n".join(parts).encode()

    def _item(self, item: Item) -> str:
        if isinstance(item, Paragraph):
            return f'<p class="{item.kind}">{_text(item.text)}</p>'
        return self._figure(item) if isinstance(item, Chart) else _table(item)

    def _figure(self, chart: Chart) -> str:
        self._slugs[chart.slug] += 1
        stem = f"{chart.slug}-{self._slugs[chart.slug]}"
        part = legible_part(chart)
        svg, png = render(part)
        addresses = {}
        for kind, content in (("svg", svg), ("png", png), ("csv", as_csv(chart))):
            self.files[f"{stem}.{kind}"] = content
            addresses[kind] = f"data:{_TYPES[kind]};base64,{base64.b64encode(content).decode()}"
        links = " ".join(
            f'<a download="{stem}.{kind}" href="{address}">{kind.upper()}</a>'
            for kind, address in addresses.items()
        )
        cut = (
            ""
            if part.panels == list(chart.panels)
            else " <b>Only a part fits; the CSV has all.</b>"
        )
        return (
            f'<figure><img alt="{_text(chart.title)}" src="{addresses["svg"]}">'
            f"<figcaption>{_text(chart.reading)}{cut} {links}</figcaption></figure>"
        )


def _text(text: str) -> str:
    return html.escape(printable(text))


def _table(table: Table) -> str:
    body = f'<p class="reading">{_text(table.reading)}</p>' if table.reading else ""
    body += _grid(table) if table.rows else ""
    if table.may_fold and len(table.rows) > _MOST_OPEN_ROWS:
        summary = f"<summary>{_text(table.title)} ({len(table.rows)} rows)</summary>"
        return f"<details>{summary}{body}</details>"
    return f"<h3>{_text(table.title)}</h3>{body}"


def _grid(table: Table) -> str:
    classes = [
        ' class="number"' if all(map(_NUMBER.fullmatch, column)) and any(column) else ""
        for column in zip(*table.rows, strict=True)
    ]

    def row(tag: str, cells: Sequence[str]) -> str:
        pairs = zip(classes, cells, strict=True)
        return f"<tr>{''.join(f'<{tag}{kind}>{_text(cell)}</{tag}>' for kind, cell in pairs)}</tr>"

    body = "\n".join(row("td", cells) for cells in table.rows)
    return (
        f'<div class="table"><table><thead>{row("th", table.header)}</thead>\n'
        f"<tbody>{body}</tbody></table></div>"
    )
