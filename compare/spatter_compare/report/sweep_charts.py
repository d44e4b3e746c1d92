"""The figures of the uniform sweep, which are the Spatter paper's figures 2 to 8."""

from collections.abc import Callable, Iterator, Sequence

from ..charts.model import Axis, Chart, Curve, Grid, Lines, Rule
from .paper_systems import CREDIT
from .rows import Row, fastest, fastest_along, grouped, joined, order_of

_DENSITY = Axis("Density (1/stride)", "density")
_BANDWIDTH = Axis("Best bandwidth (GB/s)")
_PERCENT = Axis("Bandwidth (% of STREAM copy)")
_VEC = Axis("Elements for each work item (vec)", "doubling")

# The metric counts 16 bytes an element, and each index adds 8 that it does not count.
_ONE_INDEX = Rule("66.7%: the limit with one index array", 100 * 16 / 24)
_CEILINGS = {
    "Gather": _ONE_INDEX,
    "Scatter": _ONE_INDEX,
    "GS": Rule("50%: the limit with two (GS)", 100 * 16 / 32),
}


def _stride(row: Row) -> int:
    return row.name.axes["stride"]


def _rand(row: Row) -> int:
    return row.name.axes["rand"]


def _kernel(row: Row) -> str:
    return row.name.kernel


def _note(row: Row) -> str:
    held = f"{row.best:.6g} GB/s against {row.baseline} {row.stream:.6g} GB/s" if row.stream else ""
    return held if row.from_paper else joined(held, row.setting)


def _curve(label: str, rows: list[Row], axis: str, value: Callable[[Row], float | None]) -> Curve:
    points = [
        (float(x), y, _note(row))
        for x, row in fastest_along(rows, axis).items()
        if (y := value(row)) is not None
    ]
    return Curve(label, points, "dashed" if rows[0].from_paper else "solid")


def _by_density(
    rows: Sequence[Row],
    label: Callable[[Row], str],
    value: Callable[[Row], float | None],
    ceilings: bool = False,
) -> list[Lines]:
    """A panel for each kernel, and in it a curve for each label."""
    return [
        Lines(
            kernel,
            [_curve(text, own, "stride", value) for text, own in grouped(members, label).items()],
            _CEILINGS.get(kernel) if ceilings else None,
        )
        for kernel, members in grouped(rows, _kernel).items()
    ]


def _credit(rows: Sequence[Row]) -> str:
    return f" {CREDIT}" if any(row.from_paper for row in rows) else ""


def _moves(rows: Sequence[Row]) -> list[Row]:
    """The paper's three kernels or, in a run without them, whichever have indices."""
    return [r for r in rows if _kernel(r) in _CEILINGS] or [r for r in rows if _kernel(r) != "Copy"]


def effective_bandwidth(rows: Sequence[Row]) -> Iterator[Chart]:
    """Figures 3, 4 and 7."""
    for rand in (0, 100):
        chosen = [row for row in _moves(rows) if row.stream and _rand(row) == rand]
        if not chosen:
            continue
        reading = (
            "The best setting at each stride, as a share of the baseline that the legend names: "
            "a flatter curve loses less to sparsity. Indices are moved but not counted, so where "
            "reads and writes share one limit a perfect kernel reaches the dotted line. Cache, "
            "too few cores to load the memory, or a baseline that drifted can lift a curve past it."
        )
        if credit := _credit(chosen):
            reading += f"{credit} Only impl:plain curves, against plain copy, are like for like."
        yield Chart(
            f"density-{order_of(rand)}",
            f"Effective sparse bandwidth against density, {order_of(rand)} indices",
            reading,
            _DENSITY,
            _PERCENT,
            _by_density(
                chosen, lambda r: f"{r.series} (against {r.baseline})", lambda r: r.percent, True
            ),
        )


def shuffling(rows: Sequence[Row]) -> Iterator[Chart]:
    """Figure 7, beside its ordered twin."""
    for series, members in grouped(_moves(rows), lambda row: row.series).items():
        if set(map(_rand, members)) != {0} or not any(row.stream for row in members):
            yield Chart(
                "shuffled",
                f"Bandwidth by order of the indices: {series}",
                "The best setting at each stride. The same elements are moved in every order, so "
                "a gap between curves is the price of losing locality and prefetching.",
                _DENSITY,
                Axis(_BANDWIDTH.label, "log"),
                _by_density(
                    sorted(members, key=_rand), lambda r: order_of(_rand(r)), lambda r: r.best
                ),
            )


def backends(rows: Sequence[Row]) -> Iterator[Chart]:
    """Figures 5 and 6."""
    ordered = [row for row in _moves(rows) if _rand(row) == 0]
    groups = grouped(ordered, lambda r: (r.host, r.name.options.get("impl"), r.name.axes["n"]))
    for members in groups.values():
        if len({row.name.backend for row in members}) > 1:
            yield Chart(
                "backends",
                "Backend against backend, ordered indices",
                "The best setting of each backend of one host. Where two run on the same device, "
                "the gap is due to the programming model and not to the memory.",
                _DENSITY,
                Axis(_BANDWIDTH.label, "log"),
                _by_density(members, lambda row: row.series, lambda row: row.best),
            )


def energy(rows: Sequence[Row]) -> Iterator[Chart]:
    """Figure 8."""
    if chosen := [row for row in _moves(rows) if row.mb_per_joule and _rand(row) == 0]:
        yield Chart(
            "energy",
            "Data moved for each joule, ordered indices",
            "Megabytes for each joule at the fastest setting; higher is better. The legend names "
            "the source of the watts: a nominal power and a measured one do not compare. The "
            f'paper prints this unit as "B/J".{_credit(chosen)}',
            _DENSITY,
            Axis("Energy efficiency (MB/J)", "log"),
            _by_density(
                chosen, lambda r: f"{r.series} ({r.energy_source})", lambda r: r.mb_per_joule
            ),
        )


def work_per_thread(rows: Sequence[Row]) -> Iterator[Chart]:
    """Figure 2."""
    fixed = [row for row in _moves(rows) if row.name.axes["vec"]]
    for series, members in grouped(fixed, lambda row: row.series).items():
        panels = []
        patterns = grouped(sorted(members, key=_rand), lambda r: (_kernel(r), _rand(r)))
        for (kernel, rand), own in patterns.items():
            strides = grouped(sorted(own, key=_stride), _stride)
            curves = [_curve(f"stride {s}", x, "vec", lambda r: r.best) for s, x in strides.items()]
            if any(len(curve.points) > 1 for curve in curves):
                panels.append(Lines(f"{kernel}, {order_of(rand)}", curves))
        if panels:
            yield Chart(
                "work-per-thread",
                f"Bandwidth against work per thread: {series}",
                "A line for each stride, at its best block size. A peak is the amount of work to "
                "give each thread; a flat line means that the choice does not matter.",
                _VEC,
                Axis(_BANDWIDTH.label, "log" if len(panels[0].curves) > 1 else "linear"),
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
                    cells = {split: fastest(same).best for split, same in splits.items()}
                    title = f"{kernel}, {order_of(rand)}, stride {stride} (GB/s)"
                    panels.append(Grid(title, _BANDWIDTH.label, cells))
                    break
        if panels:
            yield Chart(
                "vec-by-block",
                f"Bandwidth by vec and block: {series}",
                "Each kernel at the densest pattern where both were varied. Brighter is faster, "
                'and a blank was not measured. "auto" is tuned or, with impl:plain, the default.',
                _VEC,
                Axis("Work items in a block"),
                panels,
            )
