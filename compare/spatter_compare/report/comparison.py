"""The page that compares several machines, each against the first."""

from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

from ..charts.model import Item, Paragraph, Table, marks_text
from ..text import counted, figure, listed, span_text, time_text
from .case_charts import entry_name
from .comparison_charts import cases_picture, deck_picture
from .machines import Machine, description
from .merit import DeckPair, Match, Pair, by_group, group_of, matches, merit, sound
from .rows import joined
from .verdicts import MORE_RUNS, cases_verdict, deck_difference, deck_verdict, extra_seconds

T = TypeVar("T")

_COVERED = (
    "An interval is from the spread between each machine's runs. It does not cover other days, "
    "other machines of the same model, or other patterns."
)
_MOST_NAMED = 3  # machines, or decks, in the opening's sentences


class Comparison:
    def __init__(self, machines: Sequence[Machine]) -> None:
        self._base, *self._others = machines
        self._all = {other: matches(self._base, other) for other in self._others}
        # For each machine that shares a case with the first, the match that its figure is from.
        self._leading = {m: found[0] for m, found in self._all.items() if found and found[0].pairs}
        self._cases = {m: match.cases for m, match in self._leading.items() if match.cases}
        self._decks: dict[str, dict[Machine, DeckPair]] = {}
        for other, match in self._leading.items():
            for deck in match.decks:
                self._decks.setdefault(deck.base.name, {})[other] = deck

    @property
    def has_shared_cases(self) -> bool:
        return bool(self._leading)

    def opening(self) -> list[Item]:
        """A deck is the reader's own work, so it leads."""
        texts = [text for deck in [*self._decks.values()][:_MOST_NAMED] for text in self._on(deck)]
        texts = list(filter(None, [*texts, *self._on_cases(), self._on_machines()]))
        if self._decks:
            picture = deck_picture(self._base, next(iter(self._decks.values())))
        else:
            picture = cases_picture(self._base, self._cases)
        paragraphs = [Paragraph(texts[0], "conclusion"), *map(Paragraph, texts[1:])]
        return [*paragraphs, *picture, self._merit_table()]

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
        shared = {
            frozenset(
                pair.base for pair in (*sound(m.cases), *(p for d in m.decks for p in d.pairs))
            )
            for m in self._leading.values()
        }
        if len(shared) > 1:
            texts.append(
                f"The machines share different cases with {self._base.name}, so their figures do "
                "not rank them among themselves."
            )
        if self._decks and any(m.result.not_measured for m in (self._base, *self._leading)):
            texts.append("An entry that was skipped or failed is in no deck's time; see Runs.")
        if any(deck.has_other_weights for m in self._leading.values() for deck in m.decks):
            texts.append(f"The files differ in a deck's weights; those of {self._base.name} count.")
        if texts:
            yield Paragraph(" ".join(texts), "caution")

    def details(self) -> Iterator[Item]:
        if self._decks and self._cases:
            yield from cases_picture(self._base, self._cases)
        for other, found in self._all.items():
            for match in found:
                yield from (self._entry_table(other, deck) for deck in match.decks)
                if match.pairs:
                    yield self._case_table(other, match)

    def _on(self, decks: dict[Machine, DeckPair]) -> Iterator[str]:
        named, rest = _named(decks, lambda deck: deck.merit.ratio)
        yield " ".join(deck_verdict(self._base, m, deck) for m, deck in named.items()) + rest
        yield " ".join(deck_difference(self._base, m, deck) for m, deck in named.items()).strip()

    def _on_cases(self) -> Iterator[str]:
        if not self._cases:
            return
        named, rest = _named(self._cases, lambda pairs: merit(sound(pairs) or pairs).ratio)
        verdicts = " ".join(cases_verdict(self._base, m, pairs) for m, pairs in named.items())
        yield "Apart from decks: " * bool(self._decks) + verdicts + rest
        text = "That is the geometric mean of the ratios of "
        if len(self._cases) > 1:
            yield f"{text}the undisturbed cases that each shares with {self._base.name}."
        elif kept := sound(next(iter(named.values()))):
            groups = by_group(kept)
            parts = [f"{group} {figure(merit(own).ratio)}x" for group, own in groups.items()]
            text += f"the {counted(len(kept), 'case')} that both measured undisturbed"
            yield text + (f": {listed(parts)}." if len(groups) > 1 else ".")

    def _on_machines(self) -> str:
        devices = {self._base: [pair.base for pair in next(iter(self._leading.values())).pairs]}
        devices |= {m: [pair.other for pair in match.pairs] for m, match in self._leading.items()}
        texts = [
            f"{m.name} is {rows[0].source.device} "
            f"({description(rows)}, {counted(len(m.runs), 'run')})"
            for m, rows in devices.items()
        ]
        repeated = [len(machine.runs) > 1 for machine in devices]
        parts = [f"{listed(texts)}."] * (len(texts) <= _MOST_NAMED + 1)
        parts += [_COVERED] * (repeated[0] and any(repeated[1:])) + [MORE_RUNS] * (
            not all(repeated)
        )
        return " ".join(parts)

    def _merit_table(self) -> Table:
        lines = []
        for other, leading in self._leading.items():
            for match in filter(lambda match: match.pairs, self._all[other]):
                apart = f"apart from these, on {match.pairs[0].base.source.backend}: "
                apart *= match is not leading
                lines += [
                    (other.name, f"{apart}deck {d.base.title}", *_deck_cells(d))
                    for d in match.decks
                ]
                kept = set(sound(match.cases))
                groups = by_group(match.cases)
                parts = {"all": match.cases} if match.cases else {}
                parts |= groups if len(groups) > 1 and match is leading else {}
                lines += [
                    (other.name, apart + group, *_merit_cells(own, [p for p in own if p in kept]))
                    for group, own in parts.items()
                ]
        header = "Machine", "Group", "Cases", "Ratio", "95% interval", "Range of the cases"
        title = f"Speed over that of {self._base.name}"
        return Table(title, "", (*header, "Left out", "In cache"), lines)

    def _case_table(self, other: Machine, match: Match) -> Table:
        first, names = match.pairs[0], (self._base.name, other.name)
        header = ("Case", "Allocator", "Group", *(f"{name} GB/s" for name in names))
        return Table(
            f"{first.other.source.title} against {first.base.source.title}",
            f"A ratio above 1 means that {other.name} is faster.",
            (*header, "Ratio", "95% interval", "Marks"),
            [_case_line(pair) for pair in match.pairs],
        )

    def _entry_table(self, other: Machine, deck: DeckPair) -> Table:
        lines = []
        for pair in sorted(deck.pairs, key=lambda pair: -abs(extra_seconds(deck, pair))):
            extra = extra_seconds(deck, pair)
            times = deck.base.seconds_of(pair.base), deck.other.seconds_of(pair.other)
            lines.append(
                (
                    entry_name(pair.base),
                    f"{deck.base.weights[pair.base]:g}",
                    *map(time_text, times),
                    ("-" if extra < 0 else "+") + time_text(abs(extra)),
                    figure(times[0] / times[1]),
                    _marks(pair),
                )
            )
        names = self._base.name, other.name
        return Table(
            f"Entries of the deck {deck.base.title}: {deck.pairs[0].other.source.title}",
            "Each time is the entry's mean pass times its weight. The largest difference is first, "
            f"and a ratio above 1 means that {other.name} is faster.",
            ("Entry", "Weight", *(f"Time on {n}" for n in names), "Difference", "Ratio", "Marks"),
            lines,
        )


def _named(found: dict[Machine, T], ratio: Callable[[T], float]) -> tuple[dict[Machine, T], str]:
    """The fastest first. Of many, only the two ends, and a sentence on the others."""
    ranked = sorted(found.items(), key=lambda item: -ratio(item[1]))
    if len(ranked) <= _MOST_NAMED:
        return dict(ranked), ""
    return dict([ranked[0], ranked[-1]]), f" The other {len(ranked) - 2} lie between them."


def _range_cells(pairs: Sequence[Pair], left_out: int) -> tuple[str, ...]:
    ratios = [pair.other.rate / pair.base.rate for pair in pairs if not pair.is_disturbed]
    cached = sum(pair.base.is_cached or pair.other.is_cached for pair in pairs)
    return span_text((min(ratios), max(ratios)) if ratios else None), str(left_out), str(cached)


def _merit_cells(pairs: Sequence[Pair], kept: Sequence[Pair]) -> tuple[str, ...]:
    figures = (figure(merit(kept).ratio), span_text(merit(kept).span)) if kept else ("", "")
    return (str(len(kept)), *figures, *_range_cells(kept, len(pairs) - len(kept)))


def _deck_cells(deck: DeckPair) -> tuple[str, ...]:
    figures = figure(deck.merit.ratio), span_text(deck.merit.span)
    shown = ("disturbed", "") if deck.is_disturbed else figures
    return (str(len(deck.pairs)), *shown, *_range_cells(deck.pairs, deck.lacking))


def _marks(pair: Pair) -> str:
    rows = pair.base, pair.other
    return "; ".join(f"{row.source.machine}: {marks_text(row.marks)}" for row in rows if row.marks)


def _case_line(pair: Pair) -> tuple[str, ...]:
    base, other, ratio = pair.base, pair.other, merit([pair])
    case = joined(base.name.described(), base.case.facts.title)
    rates = figure(base.rate), figure(other.rate), figure(ratio.ratio)
    group = "deck" if base.case.facts.deck else group_of(base)
    return (case, base.name.allocator, group, *rates, span_text(ratio.span), _marks(pair))
