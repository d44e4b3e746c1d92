"""A deck's time: the mean passes of its entries, by their weights."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ..charts.model import Table
from ..gating.estimates import MOST_DISTURBANCE
from ..gating.intervals import RISK, Estimate, from_runs, interval_of
from ..text import counted, time_text
from .case_charts import entry_name
from .rows import Row, grouped, joined

# The parts of a name that set a row apart from the other rows of its entry.
Way = frozenset[tuple[str, str]]


@dataclass(frozen=True)
class Deck:
    """One row of each entry that ran in one way, with its weight."""

    name: str
    way: str
    weights: dict[Row, float]

    @property
    def title(self) -> str:
        return self.name + f" ({self.way})" * bool(self.way)

    def seconds_of(self, row: Row) -> float:
        return self.weights[row] * row.seconds

    @property
    def seconds(self) -> float:
        return sum(map(self.seconds_of, self.weights))

    @property
    def is_disturbed(self) -> bool:
        """A disturbance adds time, so an entry that is a small part cannot move the total much."""
        doubtful = sum(self.seconds_of(row) for row in self.weights if row.is_disturbed)
        return doubtful > MOST_DISTURBANCE * self.seconds

    @property
    def estimate(self) -> Estimate:
        """Of the logarithm of the time. An entry's drift counts by its share of that time."""
        total = self.seconds
        rows = [row for row in self.weights if len(row.runs) > 1]
        shares = [self.seconds_of(row) / total for row in rows]
        if sum(shares) < 1 - MOST_DISTURBANCE:
            return Estimate(math.log(total), 0, 0)
        spread = from_runs([row.logs_by_run for row in rows], shares)
        return Estimate(math.log(total), spread.variance, spread.freedom)


def decks_of(rows: Sequence[Row]) -> list[list[Deck]]:
    """Of one device: each deck in each way that it ran, the plainest way first."""
    own = [row for row in rows if row.case.facts.deck and not row.name.is_change]
    found = []
    for name, members in grouped(own, lambda row: row.case.facts.deck).items():
        entries = [_ways_of(same) for same in grouped(members, lambda r: r.name.pattern).values()]
        ways = dict.fromkeys(way for entry in entries for way in entry)
        # An option need not apply to every entry, so one way can be a part of another.
        whole = [way for way in ways if not any(way < other for other in ways)]
        decks = []
        for way in sorted(whole, key=_rank):
            chosen = [row for entry in entries for part, row in entry.items() if part <= way]
            words = " ".join(f"{key}:{value or 'default'}" for key, value in sorted(way))
            decks.append(Deck(name, words, {row: row.case.facts.weight or 1 for row in chosen}))
        found.append(sorted(decks, key=lambda deck: -len(deck.weights)))
    return found


def _ways_of(rows: Sequence[Row]) -> dict[Way, Row]:
    def parts(row: Row) -> dict[str, str]:
        axes = {key: str(value) for key, value in row.name.axes.items() if value}
        return {"kernel": row.name.kernel} | row.name.options | axes

    # A padded twin is the same entry once more.
    rows = [row for row in rows if row.name.allocator == "default"] or rows
    keys = {key for row in rows for key in parts(row)}
    keys = {key for key in keys if len({parts(row).get(key) for row in rows}) > 1}
    return {frozenset((key, parts(row).get(key, "")) for key in keys): row for row in rows}


def _rank(way: Way) -> tuple[int, int]:
    given = {key: value for key, value in way if value}
    return len(given), -int(given.get("omp_threads", 0))


def deck_sentence(deck: Deck, may_lack_entries: bool) -> str:
    if deck.is_disturbed:
        return f"The deck {deck.title} was disturbed, so its time is left out."
    span = interval_of(deck.estimate, RISK).span
    text = f"The deck {deck.title} takes {time_text(deck.seconds)}"
    text += f" (95% interval {time_text(span[0])} to {time_text(span[1])})" if span else ""
    text += ", without any entry that was not measured" * may_lack_entries
    top = max(deck.weights, key=deck.seconds_of)
    if len(deck.weights) == 1 or top.is_disturbed:
        return f"{text}."
    return (
        f"{text}. Of its {len(deck.weights)} entries, {top.name.pattern} "
        f"({joined(top.case.facts.title, top.name.kernel)}) takes most: "
        f"{deck.seconds_of(top) / deck.seconds:.0%}."
    )


def deck_tables(rows: Sequence[Row]) -> Iterator[Table]:
    for deck in (deck for ways in decks_of(rows) for deck in ways):
        total = deck.seconds
        lines = [
            (
                entry_name(row),
                f"{deck.weights[row]:g}",
                time_text(row.seconds),
                time_text(deck.seconds_of(row)),
                f"{deck.seconds_of(row) / total:.1%}",
                "disturbed" * row.is_disturbed,
            )
            for row in sorted(deck.weights, key=deck.seconds_of, reverse=True)
        ]
        yield Table(
            f"Time of the deck {deck.title}: {rows[0].source.title}",
            f"{time_text(total)}{' (disturbed)' * deck.is_disturbed} in "
            f"{counted(len(lines), 'row')}. A weight is how often the application runs the entry.",
            ("Entry", "Weight", "One pass", "Weighted time", "Share", "Marks"),
            lines,
        )
