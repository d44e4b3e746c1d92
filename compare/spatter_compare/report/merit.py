"""One machine against another: the cases that both measured, and the figures that sum them up."""

from collections.abc import Sequence
from dataclasses import dataclass

from ..gating.intervals import RISK, Estimate, Interval, from_runs, interval_of, weighted_sum
from .decks import Deck, decks_of
from .machines import WORKER_OPTIONS, Machine
from .rows import Row

# Each with its name in a sentence.
GROUPS = {
    "ordered": "ordered indices",
    "shuffled": "shuffled indices",
    "rows": "rows and fields",
    "patterns": "lists and matrices",
    "latency": "latency",
    "arrays": "plain arrays",
}


@dataclass(frozen=True)
class Pair:
    base: Row
    other: Row

    @property
    def speedup(self) -> Estimate:
        return weighted_sum([(1, self.other.estimate), (-1, self.base.estimate)])

    @property
    def is_disturbed(self) -> bool:
        return self.base.is_disturbed or self.other.is_disturbed


@dataclass(frozen=True)
class DeckPair:
    """The entries that both machines measured, in one order and with the same weights."""

    base: Deck
    other: Deck
    lacking: int  # entries that only one has, or that did other work on each
    has_other_weights: bool

    @property
    def pairs(self) -> list[Pair]:
        return [Pair(*rows) for rows in zip(self.base.weights, self.other.weights, strict=True)]

    @property
    def is_disturbed(self) -> bool:
        return self.base.is_disturbed or self.other.is_disturbed

    @property
    def merit(self) -> Interval:
        """The base's time over the other's."""
        return interval_of(weighted_sum([(1, self.base.estimate), (-1, self.other.estimate)]), RISK)


@dataclass(frozen=True)
class Match:
    """A device of the first machine against one of another."""

    pairs: list[Pair]
    decks: list[DeckPair]
    other_work: int  # cases of one name that were left out, since their indices or bytes differ

    @property
    def cases(self) -> list[Pair]:
        """Those that are no deck's entries, and so weigh the same."""
        return [pair for pair in self.pairs if not pair.base.case.facts.deck]


def group_of(row: Row) -> str:
    name = row.name
    if name.is_users:
        return "patterns"
    if "chains" in name.axes:
        return "latency"
    if name.is_shaped:
        return "rows"
    if name.is_uniform and name.kernel != "Copy":
        return "shuffled" if name.axes["rand"] else "ordered"
    return "arrays"


def by_group(pairs: Sequence[Pair]) -> dict[str, list[Pair]]:
    groups = {group: [p for p in pairs if group_of(p.base) == group] for group in GROUPS}
    return {group: own for group, own in groups.items() if own}


def sound(pairs: Sequence[Pair]) -> list[Pair]:
    """Those that a figure may rest on: undisturbed and, where most are, so in several runs."""
    clean = [pair for pair in pairs if not pair.is_disturbed]
    repeated = [pair for pair in clean if min(len(pair.base.runs), len(pair.other.runs)) > 1]
    return repeated if 2 * len(repeated) >= len(clean) else clean


def merit(pairs: Sequence[Pair]) -> Interval:
    """The geometric mean of the other's speed over the base's. Only runs give it an interval."""
    base = from_runs([pair.base.logs_by_run for pair in pairs])
    other = from_runs([pair.other.logs_by_run for pair in pairs])
    return interval_of(weighted_sum([(1, other), (-1, base)]), RISK)


def matches(base: Machine, other: Machine) -> list[Match]:
    """The leading devices, whatever their backends, and then those of one backend."""
    ours, theirs = list(base.devices), list(other.devices)
    devices = list(zip(ours[:1], theirs[:1], strict=False))
    devices += [(a, b) for a in ours for b in theirs if a.backend == b.backend]
    found = [_match(base.devices[a], other.devices[b]) for a, b in dict.fromkeys(devices)]
    return sorted(found, key=lambda match: not match.pairs)


def _match(base: Sequence[Row], other: Sequence[Row]) -> Match:
    # Machines differ in cores. Where each ran on one number of workers, those are what is compared.
    ignored = [o for o in WORKER_OPTIONS if _is_constant(base, o) and _is_constant(other, o)]
    ours, theirs = _by_case(base, ignored), _by_case(other, ignored)
    shared = ours.keys() & theirs.keys()
    # A padded twin is not a second case.
    named = [
        Pair(row, theirs[allocator, case])
        for (allocator, case), row in ours.items()
        if (allocator, case) in shared
        and (allocator == "default" or ("default", case) not in shared)
    ]
    pairs = [pair for pair in named if _did_same_work(pair)]
    return Match(pairs, _deck_pairs(pairs, [*base, *other]), len(named) - len(pairs))


def _deck_pairs(pairs: Sequence[Pair], rows: Sequence[Row]) -> list[DeckPair]:
    twins = {pair.base: pair.other for pair in pairs}
    found = []
    for deck, *_ in decks_of(list(twins)):
        entries = {row.name.pattern for row in rows if row.case.facts.deck == deck.name}
        # A file of an earlier release does not say its weights.
        known = [
            [w for w in (row.case.facts.weight, twins[row].case.facts.weight) if w] or [1]
            for row in deck.weights
        ]
        weights = {row: own[0] for row, own in zip(deck.weights, known, strict=True)}
        found.append(
            DeckPair(
                Deck(deck.name, deck.way, weights),
                Deck(deck.name, deck.way, {twins[row]: w for row, w in weights.items()}),
                len(entries) - len({row.name.pattern for row in weights}),
                any(own[0] != own[-1] for own in known),
            )
        )
    return found


def _is_constant(rows: Sequence[Row], option: str) -> bool:
    return len({row.name.options.get(option) for row in rows}) == 1


def _by_case(rows: Sequence[Row], ignored: Sequence[str]) -> dict[tuple[str, tuple[str, ...]], Row]:
    """Without the offset scan and the trials of --explain, which are experiments on one case."""
    return {
        (name.allocator, (name.kernel, name.pattern, name.settings(*ignored))): row
        for row in rows
        if "d" not in (name := row.name).axes and not name.is_change
    }


def _did_same_work(pair: Pair) -> bool:
    base, other = pair.base.case, pair.other.case
    if base.facts.has_other_indices(other.facts):
        return False
    is_split_alike = base.name.options.get("ranks") == other.name.options.get("ranks")
    return not is_split_alike or abs(base.bytes_moved / other.bytes_moved - 1) < 1e-6
