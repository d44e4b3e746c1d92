"""Latency, misses in flight, and bandwidth by footprint: what `--sweep=machine` measures."""

from collections.abc import Iterator, Sequence

from ..charts.model import Axis, Chart, Curve, Lines, Point, Rule
from ..text import figure, size_text
from .machines import stream_rule
from .rows import Row, along, axis, grouped, joined, order_of, representative
from .sources import Source
from .sweep_charts import BANDWIDTH

_FOOTPRINT = Axis("Footprint", "bytes")
# Fewer sizes than this are separate series, such as a GPU's two in a standard sweep.
_FEWEST_FOOTPRINTS = 4


def footprint(row: Row) -> int:
    """The bytes of the array that a row walks through, or gathers from."""
    fields = int(row.name.options.get("fields", 1))
    return row.name.axes["n"] * row.name.axes.get("stride", 1) * row.name.row_bytes * fields


def _chases(rows: Sequence[Row]) -> list[Row]:
    return [r for r in rows if r.nanoseconds and r.name.axes.keys() >= {"n", "chains"}]


def _nanoseconds(row: Row) -> float:
    assert row.nanoseconds
    return row.nanoseconds


def _label(row: Row, *without: str) -> str:
    pages = "" if row.source.is_gpu else f"{row.name.options.get('pages', 'huge')} pages"
    settings = row.name.settings("pages", "n", "chains", "vec", "block", *without)
    return joined(pages, settings) or row.name.kernel


def _posts(source: Source) -> list[Rule]:
    return [Rule(f"{name} {size_text(size)}", size) for name, size in source.caches.items()]


def limit_sentences(rows: Sequence[Row]) -> list[str]:
    """Of one device. Each compares rows that differ in one thing only."""
    single = [row for row in _chases(rows) if row.name.axes["chains"] == 1]
    if not single:
        return []
    sizes = grouped(single, lambda row: (footprint(row), "pages" not in row.name.options))
    chosen = representative(sizes[max(sizes)])
    size = footprint(chosen)
    if chosen.is_disturbed:
        return list(
            filter(None, ["The latency was disturbed, and is left out.", _flight_sentence(rows)])
        )
    is_memory = not chosen.is_cached and size >= 2 * max(chosen.source.caches.values(), default=0)
    text = (
        f"{'Memory latency' if is_memory else 'Latency, with help from the caches,'} is "
        f"{figure(_nanoseconds(chosen))} ns over {size_text(size)}"
        f"{_tlb_clause(chosen, single)}."
    )
    return list(filter(None, [text, _flight_sentence(rows)]))


def _tlb_clause(huge: Row, single: Sequence[Row]) -> str:
    def but_pages(row: Row) -> str:
        return row.name.settings("pages")

    bases = [r for r in single if "pages" in r.name.options and but_pages(r) == but_pages(huge)]
    if "pages" in huge.name.options:
        return " on base pages"
    if not bases or huge.source.is_gpu:
        return ""
    if huge.case.facts.lacks_huge_pages or huge.source.facts.get("pages_granted") == "base":
        return "; huge pages were not all granted, so the TLB's cost is unknown"
    base = representative(bases)
    if base.is_disturbed:
        return " on huge pages; base pages were disturbed, so the TLB's cost is unknown"
    spans = [row.span_of(_nanoseconds(row), is_time=True) for row in (huge, base)]
    text = f" on huge pages and {figure(_nanoseconds(base))} ns on base pages"
    if spans[0] and spans[1] and spans[1][0] > spans[0][1]:
        cost = _nanoseconds(base) - _nanoseconds(huge)
        return f"{text}, so the TLB costs {figure(cost)} ns an access"
    return f"{text}, so the TLB has no cost that this run can tell"


def _chain_curves(rows: Sequence[Row]) -> list[dict[int, Row]]:
    """By the number of chains. Those over the most memory, and on huge pages, come first."""
    groups = grouped(_chases(rows), lambda row: row.name.settings("chains")).values()
    curves = [curve for group in groups if len(curve := along(group, axis("chains"))) > 1]
    firsts = [(next(iter(curve.values())), curve) for curve in curves]
    firsts.sort(key=lambda pair: (-footprint(pair[0]), "pages" in pair[0].name.options))
    return [curve for _, curve in firsts]


def _flight_sentence(rows: Sequence[Row]) -> str:
    """Little's law: the misses in flight are the latency over the time for each access."""
    curve = next((curve for curve in _chain_curves(rows) if 1 in curve), None)
    if curve is None:
        return ""
    chains, fastest = min(curve.items(), key=lambda item: _nanoseconds(item[1]))
    if curve[1].is_disturbed or fastest.is_disturbed:
        return "The misses in flight were disturbed, and are left out."
    # A chain has one miss in flight at most, so a greater ratio is drift between the rows.
    flight = min(_nanoseconds(curve[1]) / _nanoseconds(fastest), chains)
    # A curve that still falls steeply at its end has not found the limit.
    before = _nanoseconds(curve[sorted(curve)[-2]])
    is_open = chains == max(curve) and before > 1.2 * _nanoseconds(fastest)
    is_open |= any(row.is_disturbed for count, row in curve.items() if count > chains)
    text = (
        f"{'The device' if fastest.source.is_gpu else 'A thread'} keeps "
        f"{'at least' if is_open else 'about'} {flight:.0f} misses in flight "
        f"({figure(_nanoseconds(fastest))} ns an access with {chains} chains)"
    )
    if fastest.lookups:
        text += f", and random lines arrive at {figure(fastest.lookups)} million a second in all"
        if line := fastest.source.line_bytes:
            text += f" ({figure(fastest.lookups * line / 1e3)} GB/s)"
    return text + "."


def latency_charts(rows: Sequence[Row]) -> Iterator[Chart]:
    source = rows[0].source
    single = [row for row in _chases(rows) if row.name.axes["chains"] == 1]
    curves = [
        Curve(label, _times(along(own, footprint)))
        for label, own in grouped(single, _label).items()
    ]
    if curves := [curve for curve in curves if len(curve.points) > 1]:
        yield Chart(
            "latency",
            f"Latency against footprint: {source.title}",
            "Each load waits for the one before. The upright lines are the sizes of the caches, "
            "and the curves differ in the size of their pages or in the options named.",
            _FOOTPRINT,
            Axis("Time for an access (ns)", "log"),
            [Lines("", curves, posts=_posts(source))],
        )
    curves = []
    for curve in _chain_curves(rows):
        first = next(iter(curve.values()))
        curves.append(Curve(joined(size_text(footprint(first)), _label(first)), _times(curve)))
    if curves:
        yield Chart(
            "chains",
            f"Time for an access against chains followed at once: {source.title}",
            "Chains are independent, so their misses overlap. Where a curve levels off no more fit "
            "in flight, and its first value over that level is their number.",
            Axis(f"Chains {'on the device' if source.is_gpu else 'for each thread'}", "doubling"),
            Axis("Time for an access (ns)", "log"),
            [Lines("", curves)],
        )


def _times(rows: dict[int, Row]) -> list[Point]:
    return [row.point(x, _nanoseconds(row), is_time=True) for x, row in rows.items()]


def footprint_scans(rows: Sequence[Row]) -> dict[str, list[Row]]:
    """One device's gathers, scatters and copies that differ only in n, by their label."""

    def label(row: Row) -> str:
        order = order_of(row.name.axes["rand"])
        hidden = ["stride"] * (row.name.axes["stride"] == 1)
        return joined(
            row.name.kernel,
            order * (row.name.kernel != "Copy"),
            row.name.settings("n", "rand", "vec", "block", *hidden),
        )

    scans = grouped((row for row in rows if row.name.is_uniform), label).items()
    return {k: own for k, own in scans if len(set(map(footprint, own))) >= _FEWEST_FOOTPRINTS}


def footprint_chart(scans: dict[str, list[Row]]) -> Iterator[Chart]:
    if not scans:
        return
    rows = [row for own in scans.values() for row in own]
    curves = [
        Curve(label, [row.point(size, row.rate) for size, row in along(own, footprint).items()])
        for label, own in scans.items()
    ]
    yield Chart(
        "footprint",
        f"Bandwidth against footprint: {rows[0].source.title}",
        "The footprint is that of one array; the other side and the indices need room too. "
        "The upright lines are the sizes of the caches.",
        _FOOTPRINT,
        Axis(BANDWIDTH.label, "log"),
        [Lines("", curves, stream_rule(rows), _posts(rows[0].source))],
    )
