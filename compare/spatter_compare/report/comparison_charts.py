"""The pictures that open a comparison. Their error bars are from the spread between runs."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

from ..charts.model import Axis, Bar, Chart, Columns, Mark
from ..gating.intervals import RISK, from_runs, interval_of
from ..text import time_unit
from .decks import Deck
from .machines import Machine, headline_rows, leading_series, stream_of
from .merit import GROUPS, DeckPair, Pair, group_of
from .rows import Row, grouped, joined, order_of
from .summary import elements_text
from .sweep_charts import BANDWIDTH

_MOST_ENTRIES = 5


def deck_picture(base: Machine, decks: dict[Machine, DeckPair]) -> Iterator[Chart]:
    """The total, and the entries whose times differ most."""
    first = next(iter(decks.values())).base
    sides = {base.name: first}
    sides |= {m.name: d.other for m, d in decks.items() if d.base.weights == first.weights}
    entries = list(zip(*(deck.weights for deck in sides.values()), strict=True))

    def spread(rows: Sequence[Row]) -> float:
        times = [deck.seconds_of(row) for deck, row in zip(sides.values(), rows, strict=True)]
        return max(times) - min(times)

    shown = sorted(entries, key=spread, reverse=True)[:_MOST_ENTRIES] * (len(entries) > 1)
    unit, scale = time_unit(max(deck.seconds for deck in sides.values()))
    columns = {}
    for place, (name, deck) in enumerate(sides.items()):
        columns[name] = [_time_column("Whole deck", deck, scale)]
        for rows in shown:
            label = joined(rows[0].name.pattern, rows[0].case.facts.title, rows[0].name.kernel)
            alone = replace(deck, weights={rows[place]: deck.weights[rows[place]]})
            columns[name].append(_time_column(label, alone, scale))
    yield Chart(
        "deck-time",
        f"Time of the deck {first.title}",
        "Lower is faster. An entry's time is its mean pass times its weight, and the entries whose "
        "times differ most are shown.",
        Axis("Entry"),
        Axis(f"Time ({unit})"),
        [Columns("", columns)],
    )


def _time_column(label: str, deck: Deck, scale: float) -> Bar:
    found = interval_of(replace(deck.estimate, mean=math.log(deck.seconds / scale)), RISK)
    return Bar(label, found.ratio, "", found.span, (Mark.DISTURBED,) * deck.is_disturbed)


def cases_picture(base: Machine, cases: dict[Machine, list[Pair]]) -> Iterator[Chart]:
    """Only cases that all machines measured, so that the columns of a label compare."""
    twins = {m.name: {p.base: p.other for p in pairs} for m, pairs in cases.items()}
    first = next(iter(twins.values()))
    twins = {name: own for name, own in twins.items() if not own.keys().isdisjoint(first)}
    shared = [row for row in first if all(row in own for own in twins.values())]
    if not shared:
        return
    twins = {base.name: {row: row for row in shared}} | twins
    series = leading_series(shared)
    disturbed = {row for row in shared if any(own[row].is_disturbed for own in twins.values())}
    shown = _cases_to_show(shared, series, disturbed)
    columns = {
        name: _stream_column([own[row] for row in series or shared])
        + [_column(label, [own[row] for row in rows]) for label, rows in shown.items()]
        for name, own in twins.items()
    }
    reading = "Higher is faster."
    if any(label.startswith(("Gather", "Scatter")) for label in shown):
        reading += f" Gather and Scatter move {elements_text(series[0].name.axes['n'])}."
    title = "Bandwidth side by side"
    yield Chart("machines", title, reading, Axis("Case"), BANDWIDTH, [Columns("", columns)])


def _cases_to_show(
    shared: Sequence[Row], series: Sequence[Row], disturbed: set[Row]
) -> dict[str, list[Row]]:
    """The headline rows, and the mean of each group that they do not stand for."""
    cases = {}
    plain = [row for row in series if not row.name.is_shaped]
    for row in (*headline_rows(plain, "Gather"), *headline_rows(plain, "Scatter")):
        axes = row.name.axes
        cases[f"{row.name.kernel}, {order_of(axes['rand'])}, stride {axes['stride']}"] = [row]
    groups = grouped(shared, group_of)
    for group in ["rows", "patterns"] if cases else list(GROUPS):
        if own := groups.get(group):
            own = [row for row in own if row not in disturbed] or own
            cases[f"{group.capitalize()}, geometric mean of {len(own)}"] = own
    return cases


def _stream_column(rows: Sequence[Row]) -> list[Bar]:
    stream = stream_of(rows)
    return [Bar("STREAM copy", stream, "the median of the rows' baselines")] if stream else []


def _column(label: str, rows: Sequence[Row]) -> Bar:
    mean = interval_of(from_runs([row.logs_by_run for row in rows]), RISK)
    if len(rows) == 1:
        return rows[0].bar(label)._replace(span=mean.span)
    marks = [Mark.DISTURBED] * any(row.is_disturbed for row in rows)
    if all(Mark.IN_CACHE in row.marks for row in rows):
        marks.append(Mark.IN_CACHE)
    elif any(row.is_cached for row in rows):
        marks.append(Mark.PARTLY_IN_CACHE)
    return Bar(label, mean.ratio, "", mean.span, tuple(marks))
