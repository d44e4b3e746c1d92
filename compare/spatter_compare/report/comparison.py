"""The page that compares several machines, each against the first."""

from collections.abc import Iterator, Sequence

from ..charts.model import Axis, Bar, Chart, Columns, Item, Mark, Paragraph, Table, marks_text
from ..gating.intervals import RISK, Interval, interval_of, mean_of
from ..text import counted, figure, listed, span_text
from .machines import Machine, description, headline_rows, leading_series, stream_of
from .merit import GROUPS, Match, Pair, group_of, matches, merit
from .rows import Row, grouped, is_wide, joined, order_of
from .summary import elements_text
from .sweep_charts import BANDWIDTH

_NOT_COVERED = (
    "The interval covers only the noise within each run. It leaves out drift from run to run, "
    "which on a shared machine is far larger, other machines of the same model, and patterns "
    "other than these."
)
_CLOSE = 1.1  # the gate's default threshold
_MOST_DISTURBED = 0.25  # of the cases, for a winner to be named
_MOST_NAMED = 3  # machines in the conclusion


class Comparison:
    def __init__(self, machines: Sequence[Machine]) -> None:
        self._base, *self._others = machines
        self._all = {other: matches(self._base, other) for other in self._others}
        # For each machine that shares a case with the first, the match that its figure is from.
        self._leading = {m: found[0] for m, found in self._all.items() if found and found[0].pairs}

    @property
    def has_shared_cases(self) -> bool:
        return bool(self._leading)

    def opening(self) -> list[Item]:
        return [*self._conclusion(), *self._picture(), self._merit_table()]

    def left_out(self) -> Iterator[Paragraph]:
        texts = []
        if alone := [other.name for other in self._others if other not in self._leading]:
            texts.append(
                f"There is no figure of merit for {listed(alone)}: no case is shared with "
                f"{self._base.name}. Give each machine the same flags."
            )
        if count := sum(match.other_work for found in self._all.values() for match in found[:1]):
            texts.append(
                f"Left out, for other indices or bytes under one name: {counted(count, 'case')}."
            )
        if len({frozenset(pair.base for pair in m.pairs) for m in self._leading.values()}) > 1:
            texts.append(
                f"The machines share different cases with {self._base.name}, so their figures do "
                "not rank them among themselves."
            )
        if texts:
            yield Paragraph(" ".join(texts), "caution")

    def case_tables(self) -> Iterator[Table]:
        for other, found in self._all.items():
            for match in filter(lambda match: match.pairs, found):
                first, names = match.pairs[0], (self._base.name, other.name)
                header = ("Case", "Allocator", "Group", *(f"{name} GB/s" for name in names))
                yield Table(
                    f"{first.other.source.title} against {first.base.source.title}",
                    f"A ratio above 1 means that {other.name} is faster.",
                    (*header, "Ratio", "95% interval", "Marks"),
                    [_case_line(pair) for pair in match.pairs],
                )

    def _conclusion(self) -> Iterator[Paragraph]:
        ranked = sorted(self._leading.items(), key=lambda item: -merit(item[1].pairs).ratio)
        named = ranked if len(ranked) <= _MOST_NAMED else [ranked[0], ranked[-1]]
        text = " ".join(self._verdict(other, match) for other, match in named)
        if len(named) < len(ranked):
            text += f" The other {len(ranked) - 2} lie between them."
        yield Paragraph(text, "conclusion")
        pairs = named[0][1].pairs
        devices = [(self._base, [pair.base for pair in pairs])]
        devices += [(other, [pair.other for pair in match.pairs]) for other, match in named]
        texts = [
            f"{m.name} is {rows[0].source.device} ({description(rows)})" for m, rows in devices
        ]
        text = f"{listed(texts)}. The figure is the geometric mean of the ratios of "
        if len(ranked) > 1:
            text += f"the cases that each shares with {self._base.name}."
        else:
            text += f"the {counted(len(pairs), 'case')} that both measured"
            groups = _by_group(pairs)
            parts = [f"{group} {figure(merit(own).ratio)}x" for group, own in groups.items()]
            text += f": {listed(parts)}." if len(groups) > 1 else "."
        yield Paragraph(f"{text} {_NOT_COVERED}")

    def _verdict(self, other: Machine, match: Match) -> str:
        found = merit(match.pairs)
        reach = f"95% interval {span_text(found.span)}" if found.span else "no interval"
        text = (
            f"{other.name} has {figure(found.ratio)} times the speed of {self._base.name} ({reach})"
        )
        if found.low <= 1 <= found.high:
            return f"{text}, so these runs cannot tell which is faster."
        if (disturbed := _disturbed(match.pairs)) > _MOST_DISTURBED * len(match.pairs):
            share = f"{disturbed} of {counted(len(match.pairs), 'case')}"
            return f"{text}, but with {share} disturbed. Measure again before you rely on it."
        if 1 / _CLOSE < found.ratio < _CLOSE:
            return f"{text}. One machine can differ as much from run to run."
        is_faster = found.ratio > 1
        against = [
            GROUPS[group]
            for group, own in _by_group(match.pairs).items()
            if (merit(own).high < 1 if is_faster else merit(own).low > 1)
        ]
        side, other_side = ("faster", "slower") if is_faster else ("slower", "faster")
        return (
            f"{text}: it is {side}"
            + f", but {other_side} on {listed(against)}" * bool(against)
            + "."
        )

    def _picture(self) -> Iterator[Chart]:
        """Only cases that all machines measured, so that the columns of a label compare."""
        twins = {
            m.name: {p.base: p.other for p in match.pairs} for m, match in self._leading.items()
        }
        first = next(iter(twins.values()))
        twins = {name: own for name, own in twins.items() if not own.keys().isdisjoint(first)}
        shared = [row for row in first if all(row in own for own in twins.values())]
        if not shared:
            return
        twins = {self._base.name: {row: row for row in shared}} | twins
        series = leading_series(shared)
        cases = _cases_to_show(shared, series)
        columns = {
            name: _stream_column([own[row] for row in series or shared])
            + [_column(label, [own[row] for row in rows]) for label, rows in cases.items()]
            for name, own in twins.items()
        }
        reading = "Higher is faster."
        if any(label.startswith(("Gather", "Scatter")) for label in cases):
            reading += f" Gather and Scatter move {elements_text(series[0].name.axes['n'])}."
        title = "Bandwidth side by side"
        yield Chart("machines", title, reading, Axis("Case"), BANDWIDTH, [Columns("", columns)])

    def _merit_table(self) -> Table:
        lines = []
        for other, leading in self._leading.items():
            groups = _by_group(leading.pairs)
            parts = {"all": leading.pairs} | (groups if len(groups) > 1 else {})
            for match in self._all[other][1:]:
                if match.pairs:
                    parts[f"apart from these: all on {match.pairs[0].base.source.backend}"] = (
                        match.pairs
                    )
            lines += [(other.name, group, *_merit_cells(pairs)) for group, pairs in parts.items()]
        return Table(
            f"Speed over that of {self._base.name}",
            "",
            (
                "Machine",
                "Group",
                "Cases",
                "Ratio",
                "95% interval",
                "Range of the cases",
                "Disturbed",
                "In cache",
            ),
            lines,
        )


def _by_group(pairs: Sequence[Pair]) -> dict[str, list[Pair]]:
    groups: dict[str, list[Pair]] = {group: [] for group in GROUPS}
    for pair in pairs:
        groups[group_of(pair.base)].append(pair)
    return {group: own for group, own in groups.items() if own}


def _cases_to_show(shared: Sequence[Row], series: Sequence[Row]) -> dict[str, list[Row]]:
    """The headline rows, and the mean of each group that they do not stand for."""
    cases = {}
    plain = [row for row in series if not row.name.is_shaped]
    for row in (*headline_rows(plain, "Gather"), *headline_rows(plain, "Scatter")):
        axes = row.name.axes
        cases[f"{row.name.kernel}, {order_of(axes['rand'])}, stride {axes['stride']}"] = [row]
    groups = grouped(shared, group_of)
    for group in ["rows", "decks"] if cases else list(GROUPS):
        if own := groups.get(group):
            cases[f"{group.capitalize()}, geometric mean of {len(own)}"] = own
    return cases


def _stream_column(rows: Sequence[Row]) -> list[Bar]:
    stream = stream_of(rows)
    return [Bar("STREAM copy", stream, "the median of the rows' baselines")] if stream else []


def _column(label: str, rows: Sequence[Row]) -> Bar:
    if len(rows) == 1:
        return rows[0].bar(label)
    mean = interval_of(mean_of([row.estimate for row in rows]), RISK)
    marks = [Mark.DISTURBED] * is_wide(mean.ratio, mean.span)
    if all(Mark.IN_CACHE in row.marks for row in rows):
        marks.append(Mark.IN_CACHE)
    elif any(row.is_cached for row in rows):
        marks.append(Mark.PARTLY_IN_CACHE)
    return Bar(label, mean.ratio, "", mean.span, tuple(marks))


def _ratio(pair: Pair) -> Interval:
    return interval_of(pair.speedup, RISK)


def _disturbed(pairs: Sequence[Pair]) -> int:
    return sum(Mark.DISTURBED in (*pair.base.marks, *pair.other.marks) for pair in pairs)


def _merit_cells(pairs: Sequence[Pair]) -> tuple[str, ...]:
    found = merit(pairs)
    ratios = [pair.other.rate / pair.base.rate for pair in pairs]
    cached = sum(pair.base.is_cached or pair.other.is_cached for pair in pairs)
    figures = figure(found.ratio), span_text(found.span), span_text((min(ratios), max(ratios)))
    return (str(len(pairs)), *figures, str(_disturbed(pairs)), str(cached))


def _case_line(pair: Pair) -> tuple[str, ...]:
    base, other, ratio = pair.base, pair.other, _ratio(pair)
    marks = "; ".join(
        f"{r.source.machine}: {marks_text(r.marks)}" for r in (base, other) if r.marks
    )
    case = joined(base.name.described(), base.case.facts.title)
    rates = figure(base.rate), figure(other.rate), figure(ratio.ratio)
    return (case, base.name.allocator, group_of(base), *rates, span_text(ratio.span), marks)
