"""What padding gained: a sentence, the bars, and the offset scan."""

from collections.abc import Iterator, Sequence

from ..charts.model import Axis, Bar, Bars, Chart, Curve, Lines, Mark, Rule
from ..gating.estimates import paired_speedup
from ..gating.intervals import RISK, Estimate, interval_of, mean_of
from ..padding import LEAST_DIFFERENCE, allocator_pairs, judge_twins
from ..text import counted, figure, listed, span_text
from .glossary import explained_case, kernel_notes
from .machines import Machine
from .merit import Pair
from .rows import Row, along, axis, grouped, is_wide
from .sources import Source
from .sweep_charts import BANDWIDTH


def _is_paired(twins: Pair) -> bool:
    return paired_speedup(twins.other.case) is not None


def _speedup(twins: Pair) -> Estimate:
    return paired_speedup(twins.other.case) or twins.speedup


def twins_of(machine: Machine) -> dict[Source, list[Pair]]:
    """Each default row with its padded one."""
    rows = {id(row.case): row for row in machine.rows}
    found: dict[Source, list[Pair]] = {source: [] for source in machine.devices}
    for names in allocator_pairs(machine.result).items():
        default, padded = (rows[id(machine.result.cases[name])] for name in names)
        found[default.source].append(Pair(default, padded))
    return {source: twins for source, twins in found.items() if twins}


def padding_sentence(twins: Sequence[Pair]) -> str:
    cases = [(twin.base.case, twin.other.case) for twin in twins if not twin.is_disturbed]
    if not cases:
        return ""
    judged = judge_twins(cases, LEAST_DIFFERENCE)
    known = [row for row in judged if row.interval]
    if not known:
        top = max(judged, key=lambda row: row.speedup)
        return (
            f"Padded arrays ran at up to {figure(top.speedup)}x the speed of default ones "
            f"({top.name.described()}), but the two did not take turns, so that includes drift."
        )
    parts = []
    for verdict, verb, extreme in (("gain", "gains", max), ("loss", "loses", min)):
        if rows := [row for row in known if row.verdict == verdict]:
            top = extreme(rows, key=lambda row: row.speedup)
            reach = span_text(top.interval.span if top.interval else None)
            most = "most " * (len(rows) > 1)
            parts.append(
                f"{verb} in {len(rows)} of {counted(len(known), 'case')}, {most}on "
                f"{explained_case(top.name)} ({figure(top.speedup)}x; {reach})"
            )
    unsure = sum(row.verdict == "unsure" for row in known)
    if not parts:
        found = "no sure gain or loss" if unsure else "no difference"
        parts = [f"shows {found} in {counted(len(known), 'case')}"]
    text = f"Padding the arrays {listed(parts)}."
    return text + f" It is unsure in {unsure}." * (0 < unsure < len(known))


def padding(source: Source, twins: Sequence[Pair]) -> Chart:
    """A single field cannot conflict with itself, so those cases share a bar for each kernel."""
    cases: dict[str, list[Pair]] = {}
    for twin in twins:
        name = twin.base.name
        is_one_field = "vec" in name.axes and "fields" not in name.options
        cases.setdefault(name.kernel if is_one_field else name.described(), []).append(twin)
    how = "The two took turns in the same rounds."
    if not all(_is_paired(twin) for twin in twins):
        how = "The two were not timed in turns, so a bar includes drift that its interval does not."
    return Chart(
        "padding",
        f"Padded against default: {source.title}",
        "Past the dotted line, padding was faster. Padding starts each array in other cache "
        f"sets. {how}{kernel_notes([twin.base.name for twin in twins])}",
        Axis("Case"),
        Axis("Speed of padded over default"),
        [Bars("", [_bar(label, own) for label, own in cases.items()], Rule("no difference", 1))],
    )


def _bar(label: str, twins: list[Pair]) -> Bar:
    interval = interval_of(mean_of([_speedup(twin) for twin in twins]), RISK)
    first = twins[0]
    if len(twins) > 1:
        ratios = [interval_of(_speedup(twin), RISK).ratio for twin in twins]
        label = f"{label}, geometric mean of {len(twins)} cases"
        note = f"from {min(ratios):.3g} to {max(ratios):.3g}"
    else:
        label = first.base.name.described()
        note = f"{first.other.rate:.6g} / {first.base.rate:.6g} GB/s"
    # Drift that disturbs both rows alike leaves their ratio sure.
    marks = [Mark.DISTURBED] * is_wide(interval.ratio, interval.span)
    shared = (m for m in first.base.marks if all(m in twin.base.marks for twin in twins))
    marks += [mark for mark in shared if mark in (Mark.IN_CACHE, Mark.PARTLY_IN_CACHE)]
    return Bar(label, interval.ratio, note, interval.span, tuple(marks))


def offset_scan(rows: Sequence[Row]) -> Iterator[Chart]:
    padded = {(r.source, r.name.described()): r.rate for r in rows if r.name.allocator == "padded"}
    scanned = [row for row in rows if "d" in row.name.axes]
    for key, members in grouped(scanned, lambda r: (r.source, r.name.described("d"))).items():
        source, case = key
        points = [row.point(d, row.rate) for d, row in along(members, axis("d")).items()]
        if all(Mark.IN_CACHE in point.marks for point in points):  # once is enough
            case += ", all in cache"
            points = [p._replace(marks=tuple(set(p.marks) - {Mark.IN_CACHE})) for p in points]
        rule = Rule("the padded allocator", padded[key]) if key in padded else None
        yield Chart(
            "offset-scan",
            f"Offset scan: {source.title}",
            "Each array starts d cells of the bank geometry after the one before. The points "
            "were measured one after another, so a shallow dip may be drift.",
            Axis("Distance d between arrays (cells)", "count"),
            BANDWIDTH,
            [Lines(case, [Curve("offset set by hand", points)], rule)],
        )
