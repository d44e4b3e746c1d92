"""The figures of the uniform sweep, which are the Spatter paper's figures 2 to 8."""

from collections.abc import Callable, Iterator, Sequence

from ..charts.model import Axis, Bars, Chart, Curve, Grid, Lines, Point, Rule
from .machines import stream_rule
from .paper_systems import CREDIT
from .rows import Row, along, axis, grouped, joined, order_of, representative

BANDWIDTH = Axis("Bandwidth (GB/s)")
_LOG_BANDWIDTH = Axis(BANDWIDTH.label, "log")
_DENSITY = Axis("Density (1/stride)", "density")
_VEC = Axis("Elements for each work item (vec)", "doubling")

# The metric counts 16 bytes an element, and each index adds 8 that it does not count.
_ONE_INDEX = Rule("66.7%: data and one index at STREAM's rate", 100 * 16 / 24)
_INDEX_SHARES = {
    "Gather": _ONE_INDEX,
    "Scatter": _ONE_INDEX,
    "GS": Rule("50%: data and two indices (GS)", 100 * 16 / 32),
}
_stride, _rand = axis("stride"), axis("rand")

# The point of those rows that share an x, if they give one.
Plot = Callable[[int, list[Row]], Point | None]


def _kernel(row: Row) -> str:
    return row.name.kernel


def _rate(x: int, rows: list[Row]) -> Point:
    row = representative(rows)
    return row.point(x, row.rate)


def _share(x: int, rows: list[Row]) -> Point | None:
    row = representative(rows)
    return row.point(x, row.percent)._replace(note=_held(row, row.rate)) if row.percent else None


def _best_share(x: int, rows: list[Row]) -> Point | None:
    """As the paper has it: the best pass of the best setting."""
    row = max(rows, key=lambda row: row.best)
    if not row.percent:
        return None
    return Point(x, row.percent * row.best / row.rate, _held(row, row.best), marks=row.marks)


def _held(row: Row, rate: float) -> str:
    held = f"{rate:.6g} GB/s against {row.baseline} {row.stream:.6g} GB/s"
    return held if row.source.from_paper else joined(held, row.setting)


def _megabytes_per_joule(x: int, rows: list[Row]) -> Point | None:
    row = representative(rows)
    joule = row.megabytes_per_joule
    return row.point(x, joule)._replace(span=None) if joule else None


def _best_megabytes_per_joule(x: int, rows: list[Row]) -> Point | None:
    row = max(rows, key=lambda row: row.best)
    joule = row.megabytes_per_joule
    return Point(x, joule * row.best / row.rate, row.setting, marks=row.marks) if joule else None


def _by_density(rows: Sequence[Row], label: Callable[[Row], str], plot: Plot) -> list[Lines]:
    """A panel for each kernel, and in it a curve for each label."""
    panels = []
    for kernel, members in grouped(rows, _kernel).items():
        curves = []
        for text, own in grouped(members, label).items():
            points = [
                p for x, same in sorted(grouped(own, _stride).items()) if (p := plot(x, same))
            ]
            if points:
                curves.append(
                    Curve(text, points, "dashed" if own[0].source.from_paper else "solid")
                )
        if curves:
            panels.append(Lines(kernel, curves))
    return panels


def _moves(rows: Sequence[Row]) -> list[Row]:
    """The paper's three kernels or, in a run without them, whichever have indices."""
    papers = [row for row in rows if _kernel(row) in _INDEX_SHARES]
    return papers or [row for row in rows if _kernel(row) != "Copy"]


def effective_bandwidth(rows: Sequence[Row]) -> Iterator[Chart]:
    """Figures 3, 4 and 7."""
    has_paper = any(row.source.from_paper for row in rows)
    for rand in (0, 100):
        chosen = [row for row in _moves(rows) if _rand(row) == rand]
        plot = _best_share if has_paper else _share
        panels = _by_density(chosen, lambda r: f"{r.series} (against {r.baseline})", plot)
        reading = (
            "Each curve is a share of its own baseline, so a flatter one loses less to sparsity, "
            "and a higher one need not be faster. Rows in cache are left out."
        )
        if rand == 0 and not any(row.name.is_shaped for row in chosen):
            panels = [Lines(p.title, p.curves, _INDEX_SHARES.get(p.title)) for p in panels]
            reading += (
                " Indices are moved but not counted, hence the dotted line. A kernel passes it "
                "where reads cost less than writes."
            )
        if has_paper:
            reading += (
                f" {CREDIT} They kept the best pass of the best setting, and so do all curves "
                "here. Only impl:plain curves, against plain copy, are like for like."
            )
        if panels:
            yield Chart(
                f"density-{order_of(rand)}",
                f"Effective sparse bandwidth against density, {order_of(rand)} indices",
                reading,
                _DENSITY,
                Axis(f"{'Best pass' if has_paper else 'Bandwidth'} (% of STREAM copy)"),
                panels,
            )


def shuffling(rows: Sequence[Row]) -> Iterator[Chart]:
    """Figure 7, beside its ordered twin."""
    for series, members in grouped(rows, lambda row: row.series).items():
        moves = sorted(_moves(members), key=_rand)
        rule = stream_rule(members)
        if len(set(map(_stride, members))) == 1:
            cases = grouped(
                members, lambda r: r.name.described("n", "vec", "block", *r.name.options)
            )
            yield Chart(
                "one-stride",
                f"Bandwidth: {series}",
                "rand is the percentage of the indices that are shuffled.",
                Axis("Case"),
                BANDWIDTH,
                [Bars("", [representative(own).bar(case) for case, own in cases.items()], rule)],
            )
        elif panels := _by_density(moves, lambda row: order_of(_rand(row)), _rate):
            yield Chart(
                "shuffled",
                f"Bandwidth by order of the indices: {series}",
                "To the right the indices lie further apart. Each curve moves the same elements, "
                "in another order. The points were measured one after another.",
                _DENSITY,
                _LOG_BANDWIDTH,
                [Lines(panel.title, panel.curves, rule) for panel in panels],
            )


def side_by_side(rows: Sequence[Row]) -> Iterator[Chart]:
    """Several machines in absolute figures."""
    for rand in (0, 100):
        chosen = [row for row in _moves(rows) if _rand(row) == rand]
        if len({row.source for row in chosen}) > 1:
            yield Chart(
                f"machines-{order_of(rand)}",
                f"Machine against machine, {order_of(rand)} indices",
                "Each machine's GB/s at each stride. On this scale an even gap is an even ratio.",
                _DENSITY,
                _LOG_BANDWIDTH,
                _by_density(chosen, lambda row: row.series, _rate),
            )


def backends(rows: Sequence[Row]) -> Iterator[Chart]:
    """Figures 5 and 6."""
    ordered = [row for row in _moves(rows) if _rand(row) == 0]
    hosts = grouped(
        ordered, lambda r: (r.source.host, r.name.options.get("impl"), r.name.axes["n"])
    )
    for members in hosts.values():
        if len({row.name.backend for row in members}) > 1:
            yield Chart(
                "backends",
                "Backend against backend, ordered indices",
                "The backends of one host. They were measured one after the other, so a gap "
                "includes whatever the machine drifted in between.",
                _DENSITY,
                _LOG_BANDWIDTH,
                _by_density(members, lambda row: row.series, _rate),
            )


def energy(rows: Sequence[Row]) -> Iterator[Chart]:
    """Figure 8."""
    chosen = [row for row in _moves(rows) if _rand(row) == 0]
    has_paper = any(row.source.from_paper for row in chosen)
    panels = _by_density(
        chosen,
        lambda row: f"{row.series} ({row.source.facts.get('energy_source', '')})",
        _best_megabytes_per_joule if has_paper else _megabytes_per_joule,
    )
    if panels:
        yield Chart(
            "energy",
            "Data moved for each joule, ordered indices",
            f"The {'best' if has_paper else 'mean'} pass's rate over the watts, whose source the "
            "legend names. A meter's watts and a nominal power do not compare. The paper prints "
            'this unit as "B/J".' + f" {CREDIT}" * has_paper,
            _DENSITY,
            Axis("Energy efficiency (MB/J)", "log"),
            panels,
        )


def work_per_thread(rows: Sequence[Row]) -> Iterator[Chart]:
    """Figure 2."""
    fixed = [row for row in _moves(rows) if row.name.axes["vec"]]
    for series, members in grouped(fixed, lambda row: row.series).items():
        panels = []
        patterns = grouped(sorted(members, key=_rand), lambda r: (_kernel(r), _rand(r)))
        for (kernel, rand), own in patterns.items():
            curves = [
                Curve(f"stride {s}", [r.point(v, r.rate) for v, r in along(x, axis("vec")).items()])
                for s, x in sorted(grouped(own, _stride).items())
            ]
            if any(len(curve.points) > 1 for curve in curves):
                panels.append(Lines(f"{kernel}, {order_of(rand)}", curves))
        if panels:
            yield Chart(
                "work-per-thread",
                f"Bandwidth against work per thread: {series}",
                "A line for each stride, at its best block size. The points were measured one "
                "after another, so a small peak may be drift.",
                _VEC,
                _LOG_BANDWIDTH if len(panels[0].curves) > 1 else BANDWIDTH,
                panels,
            )


def vec_by_block(rows: Sequence[Row]) -> Iterator[Chart]:
    for series, members in grouped(_moves(rows), lambda row: row.series).items():
        panels = []
        for kernel, own in grouped(members, _kernel).items():
            for (rand, stride), point in sorted(
                grouped(own, lambda r: (_rand(r), _stride(r))).items()
            ):
                splits = grouped(point, lambda r: (r.name.axes["vec"], r.name.axes["block"]))
                if all(len(set(values)) > 1 for values in zip(*splits, strict=True)):
                    cells = {split: representative(same).bar("") for split, same in splits.items()}
                    title = f"{kernel}, {order_of(rand)}, stride {stride} (GB/s)"
                    panels.append(Grid(title, BANDWIDTH.label, cells))
                    break
        if panels:
            yield Chart(
                "vec-by-block",
                f"Bandwidth by vec and block: {series}",
                "Each kernel at the densest pattern where both were varied. Brighter is faster, "
                'a * is disturbed, and a blank was not measured. "auto" is tuned or, with '
                "impl:plain, the default. The CSV has the intervals.",
                _VEC,
                Axis("Work items in a block"),
                panels,
            )
