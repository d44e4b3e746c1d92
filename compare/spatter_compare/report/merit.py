"""One machine against another: the cases that both measured, and the mean of their ratios."""

from collections.abc import Sequence
from dataclasses import dataclass

from ..gating.intervals import RISK, Estimate, Interval, interval_of, mean_of, weighted_sum
from .machines import WORKER_OPTIONS, Machine
from .rows import Row

# Each with its name in a sentence.
GROUPS = {
    "ordered": "ordered indices",
    "shuffled": "shuffled indices",
    "rows": "rows and fields",
    "decks": "decks",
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


@dataclass(frozen=True)
class Match:
    """A device of the first machine against one of another."""

    pairs: list[Pair]
    other_work: int  # cases of one name that were left out, since their indices or bytes differ


def group_of(row: Row) -> str:
    name = row.name
    if name.is_users:
        return "decks"
    if "chains" in name.axes:
        return "latency"
    if name.is_shaped:
        return "rows"
    if name.is_uniform and name.kernel != "Copy":
        return "shuffled" if name.axes["rand"] else "ordered"
    return "arrays"


def merit(pairs: Sequence[Pair]) -> Interval:
    """The geometric mean of the other's speed over the base's."""
    return interval_of(mean_of([pair.speedup for pair in pairs]), RISK)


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
    theirs = _by_case(other, ignored)
    named = [
        Pair(row, theirs[key]) for key, row in _by_case(base, ignored).items() if key in theirs
    ]
    pairs = [pair for pair in named if _did_same_work(pair)]
    return Match(pairs, len(named) - len(pairs))


def _is_constant(rows: Sequence[Row], option: str) -> bool:
    return len({row.name.options.get(option) for row in rows}) == 1


def _by_case(rows: Sequence[Row], ignored: Sequence[str]) -> dict[tuple[str, ...], Row]:
    """Without the offset scan and the trials of --explain, which are experiments on one case."""
    return {
        (row.name.kernel, row.name.allocator, row.name.pattern, row.name.settings(*ignored)): row
        for row in rows
        if "d" not in row.name.axes and not row.name.is_change
    }


def _did_same_work(pair: Pair) -> bool:
    base, other = pair.base.case, pair.other.case
    if base.facts.has_other_indices(other.facts):
        return False
    is_split_alike = base.name.options.get("ranks") == other.name.options.get("ranks")
    return not is_split_alike or abs(base.bytes_moved / other.bytes_moved - 1) < 1e-6
