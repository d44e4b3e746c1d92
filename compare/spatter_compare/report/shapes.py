"""Rows of several elements, other types and skew: what `--sweep=shapes` measures."""

from collections import Counter
from collections.abc import Iterator, Sequence

from ..charts.model import Axis, Bars, Chart, Curve, Lines, Rule
from ..text import figure, size_text
from .rows import Row, grouped, joined, representative
from .sweep_charts import BANDWIDTH

# A copy of rows has indices to read as well, and STREAM is a best pass.
FULL_PERCENT = 80
_ROW_BYTES = Axis("Size of a row", "bytes")
# A sweep may hold the table's bytes constant, and reach the smallest row only in floats.
_ALONG_A_CURVE = ("width", "type", "n", "rows", "vec", "block")

Curves = dict[tuple[str, str], list[Row]]  # by kernel and label; the smallest rows first


def row_curves(rows: Sequence[Row]) -> Curves:
    """One device's random look-ups that differ only in the size of a row."""
    tables = _curves([row for row in rows if row.name.pattern == "table"])
    # Beside tables, shuffled rows are there to be held against fields, in the chart of shapes.
    return tables or _curves([row for row in rows if row.name.axes.get("rand") == 100])


def _curves(random: Sequence[Row]) -> Curves:
    curves = {}
    for key, members in grouped(random, lambda row: (row.name.kernel, _label(row))).items():
        types = Counter(row.name.options.get("type") for row in members)
        sizes = grouped(members, lambda row: row.name.row_bytes)
        if len({row.name.options.get("width") for row in members}) > 1 and len(sizes) > 1:
            curves[key] = [_one_of(sizes[size], types) for size in sorted(sizes)]
    # Beside real curves, two sizes are better told as bars.
    return {key: curve for key, curve in curves.items() if len(curve) > 2} or curves


def _label(row: Row) -> str:
    hidden = ["rand"] + ["stride"] * (row.name.axes.get("stride") == 1)
    order = "random" if row.name.pattern == "table" else "shuffled"
    return joined(order, row.name.settings(*_ALONG_A_CURVE, *hidden))


def _one_of(rows: list[Row], types: Counter[str | None]) -> Row:
    """Of those with one size of row: the commonest type, and the most data."""
    kinds = grouped(
        rows, lambda r: (types[r.name.options.get("type")], not r.is_cached, r.name.axes["n"])
    )
    return representative(kinds[max(kinds)])


def full_bandwidth_sentence(curves: Curves) -> str:
    """From the plainest curve of Gather: one without skew, and with the fewest options."""
    plain = [key for key in curves if key[0] == "Gather" and "zipf:" not in key[1]]
    key = min(plain, key=lambda key: (key[1].count(":"), -len(curves[key])), default=None)
    curve = curves[key] if key else []
    shares = [(row, row.percent) for row in curve if row.percent and not row.is_disturbed]
    if not shares:
        return ""
    aside = " Disturbed sizes are left out." * any(row.is_disturbed for row in curve)
    full = [
        (row, percent) for row, percent in shares if percent >= FULL_PERCENT and not row.is_cached
    ]
    if not full:
        row, percent = max(shares, key=lambda share: (not share[0].is_cached, share[1]))
        return (
            f"No size of random row that comes from memory is gathered at full bandwidth "
            f"({FULL_PERCENT}% of STREAM); the best is {percent:.0f}%, at "
            f"{size_text(row.name.row_bytes)}.{aside}"
        )
    row, percent = full[0]
    text = (
        f"Random rows are gathered at full bandwidth ({FULL_PERCENT}% of STREAM or more) from "
        f"{size_text(row.name.row_bytes)} a row, where they reach {percent:.0f}%"
    )
    text += f" and {figure(row.lookups)} million look-ups a second" if row.lookups else ""
    larger = [(r, p) for r, p in shares if r.name.row_bytes > row.name.row_bytes]
    lowest, percent = min(larger, key=lambda share: share[1], default=(row, percent))
    if percent < FULL_PERCENT:
        text += f"; at {size_text(lowest.name.row_bytes)} they fall back to {percent:.0f}%"
    return f"{text}.{aside}"


def row_charts(curves: Curves) -> Iterator[Chart]:
    if not curves:
        return
    title = next(iter(curves.values()))[0].source.title
    full = Rule(f"{FULL_PERCENT}%: full bandwidth", FULL_PERCENT)
    if panels := _panels(curves, "percent", full):
        yield Chart(
            "row-bandwidth",
            f"Share of STREAM against the size of a row: {title}",
            "Random rows of each size, as a share of each one's own STREAM copy. Skew (zipf) asks "
            "for some rows far more often, and can pass STREAM. Rows wholly in cache are left out.",
            _ROW_BYTES,
            Axis("Bandwidth (% of STREAM copy)"),
            panels,
        )
    if panels := _panels(curves, "lookups", None):
        yield Chart(
            "row-lookups",
            f"Look-ups a second against the size of a row: {title}",
            "Where a curve is flat, a larger row takes no longer. Where it halves with each "
            "doubling, the GB/s stay the same.",
            _ROW_BYTES,
            Axis("Look-ups (millions a second)", "log"),
            panels,
        )


def _panels(curves: Curves, value: str, rule: Rule | None) -> list[Lines]:
    kernels: dict[str, list[Curve]] = {}
    for (kernel, label), rows in curves.items():
        if points := [r.point(r.name.row_bytes, y) for r in rows if (y := getattr(r, value))]:
            kernels.setdefault(kernel, []).append(Curve(label, points))
    return [Lines(kernel, own, rule) for kernel, own in kernels.items()]


def other_shapes(rows: Sequence[Row], curves: Curves) -> Iterator[Chart]:
    """One device's shaped cases that are on no curve, such as fields against width."""
    drawn = {_case(row) for curve in curves.values() for row in curve}
    # A skewed case keeps its uniform twin for company.
    drawn -= {
        _case(row, "zipf") for row in rows if "zipf" in row.name.options and _case(row) not in drawn
    }
    shaped = [r for r in rows if r.name.is_shaped and not r.name.is_users and _case(r) not in drawn]
    families = grouped(shaped, lambda row: _case(row, "zipf", "fields", "width", "rows", "n"))
    shaped = [row for family in families.values() for row in sorted(family, key=_bytes_of_an_index)]
    if bars := [representative(same).bar(case) for case, same in grouped(shaped, _case).items()]:
        yield Chart(
            "shapes",
            f"Types, fields and skew: {rows[0].source.title}",
            "width:K is a structure of K elements, and fields:K is K separate arrays, read through "
            "one list. Fields can meet in the same cache sets; Allocators has padding's gain.",
            Axis("Case"),
            BANDWIDTH,
            [Bars("", bars)],
        )


def _bytes_of_an_index(row: Row) -> int:
    return row.name.row_bytes * int(row.name.options.get("fields", 1))


def _case(row: Row, *without: str) -> str:
    return row.name.described("vec", "block", *without)
