"""The sentences that hold one machine against another. They claim no more than the runs show."""

from collections.abc import Sequence

from ..gating.intervals import Interval, Verdict, verdict_of
from ..text import counted, figure, listed, span_text, time_text
from .machines import Machine
from .merit import GROUPS, DeckPair, Pair, by_group, merit, sound
from .rows import joined

MORE_RUNS = (
    "One run says nothing of how a machine drifts. For an interval and a winner, run "
    '"for i in 1 2 3; do spatter_bench FLAGS --benchmark_out=a$i.json; done" with the same flags '
    'on each machine, and then "spatter_compare report a[123].json b[123].json '
    '--labels=A,A,A,B,B,B -o report.html".'
)
# Runs that follow each other drift less than the machine does, so a winner needs a margin.
_MARGIN = 0.05
_MOST_LEFT_OUT = 0.25  # of the cases, for a winner to be named
# A ratio of speeds is one of times, upside down.
_SIDES = {Verdict.SLOWER: "faster", Verdict.FASTER: "slower"}


def cases_verdict(base: Machine, other: Machine, pairs: Sequence[Pair]) -> str:
    if not (kept := sound(pairs)):
        return f"Every case that {other.name} shares with {base.name} was disturbed; measure again."
    found = merit(kept)
    text = _ratio_text(base, other, found)
    if (left_out := len(pairs) - len(kept)) > _MOST_LEFT_OUT * len(pairs):
        share = f"{left_out} of {counted(len(pairs), 'case')}"
        return f"{text}, but with {share} left out. Measure again before you rely on it."
    side = _side(found)
    against = {
        GROUPS[group]: own_side
        for group, own in by_group(kept).items()
        if side and (own_side := _side(merit(own))) not in ("", side)
    }
    but = f", but {next(iter(against.values()))} on {listed(list(against))}" if against else ""
    return f"{text}{_ending(found)}{but}."


def deck_verdict(base: Machine, other: Machine, deck: DeckPair) -> str:
    if deck.is_disturbed:
        names = [m.name for m, own in ((base, deck.base), (other, deck.other)) if own.is_disturbed]
        return f"The deck {deck.base.title} was disturbed on {listed(names)}; measure again."
    text = (
        f"The deck {deck.base.title} takes {time_text(deck.other.seconds)} on {other.name} and "
        f"{time_text(deck.base.seconds)} on {base.name}, so {_ratio_text(base, other, deck.merit)}"
    )
    if deck.lacking:
        whole = deck.lacking + len(deck.pairs)
        return f"{text}, but without {deck.lacking} of its {whole} entries. That names no winner."
    return f"{text}{_ending(deck.merit)}."


def deck_difference(base: Machine, other: Machine, deck: DeckPair) -> str:
    """The entry that does most to set the two totals apart."""
    if deck.is_disturbed or len(deck.pairs) == 1:
        return ""
    sign = 1 if deck.other.seconds > deck.base.seconds else -1
    top = max(deck.pairs, key=lambda pair: sign * extra_seconds(deck, pair))
    if top.is_disturbed:
        return ""
    row = top.base
    return (
        f"Of the deck's {len(deck.pairs)} entries, {row.name.pattern} "
        f"({joined(row.case.facts.title, row.name.kernel)}) adds most to the gap: it takes "
        f"{time_text(deck.other.seconds_of(top.other))} on {other.name} and "
        f"{time_text(deck.base.seconds_of(row))} on {base.name}."
    )


def extra_seconds(deck: DeckPair, pair: Pair) -> float:
    return deck.other.seconds_of(pair.other) - deck.base.seconds_of(pair.base)


def _ratio_text(base: Machine, other: Machine, found: Interval) -> str:
    text = f"{other.name} has {figure(found.ratio)} times the speed of {base.name}"
    return text + (f" (95% interval {span_text(found.span)})" if found.span else "")


def _side(found: Interval) -> str:
    return _SIDES.get(verdict_of(found, _MARGIN), "")


def _ending(found: Interval) -> str:
    if not found.span:
        return ". With too few runs for an interval, that names no winner"
    if side := _side(found):
        return f": it is {side}"
    if verdict_of(found, _MARGIN) is Verdict.SAME:
        return f": the two are within {_MARGIN:.0%} of each other"
    return ". These runs name no winner"
