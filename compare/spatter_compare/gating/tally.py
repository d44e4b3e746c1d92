"""Gathers paired ratios round by round, until each case has a verdict or the time is spent."""

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from ..inputs.facts import Facts
from ..text import counted
from . import intervals
from .children import OutOfTime
from .findings import OTHER_INDICES, Comparison, Finding, variant_note
from .intervals import Verdict

_FEWEST_PICKS = 4  # that can show a habit of the tuner

Ratios = dict[str, list[float]]  # by case


@dataclass(frozen=True)
class Plan:
    # Verdicts are tried only after these rounds, and once more when time runs out. Each try takes
    # a share of the risk: looking after every round until a case seems slower finds false ones.
    looks: tuple[int, ...]
    sample: str  # what one ratio is called
    trimmed: float


@dataclass
class _Samples:
    ratios: list[float] = field(default_factory=list)
    variants: Counter[tuple[str, str]] = field(default_factory=Counter)
    is_cleared: bool = False  # at the latest try, it was unsure only between faster and the same


class Tally:
    """The ratios of the cases that are still open, and the findings on the others."""

    def __init__(self, names: Iterable[str], threshold: float, plan: Plan) -> None:
        self.open = {name: _Samples() for name in names}
        self._samples = dict(self.open)
        self.warnings: list[str] = []
        self._closed: dict[str, Finding] = {}
        self._threshold, self._plan = threshold, plan
        self._risk = intervals.RISK / max(len(self.open), 1) / (len(plan.looks) + 1)

    def due(self) -> list[str]:
        """The time goes first to the cases that might be slower."""
        return [name for name, own in self.open.items() if not own.is_cleared] or list(self.open)

    def add(self, name: str, ratio: float, old: Facts, new: Facts) -> None:
        if old.has_other_indices(new):
            self.close([Finding(name, Verdict.UNSURE, note=OTHER_INDICES)])
        else:
            self.open[name].ratios.append(ratio)
            self.open[name].variants[old.variant, new.variant] += 1

    def close(self, findings: Iterable[Finding]) -> None:
        for finding in findings:
            self.open.pop(finding.name, None)
            self._closed[finding.name] = finding

    def play(
        self, play_round: Callable[[bool], None], tell: Callable[[str], None], carried: Ratios
    ) -> Comparison:
        """Goes on from the first round. `play_round` is told whether the new build goes first.

        `carried` has the ratios of earlier runs, and gets this run's too.
        """
        rounds, most = 1, self._plan.looks[-1]
        while self.open and rounds < most:
            try:
                play_round(rounds % 2 == 1)
            except OutOfTime:
                break
            rounds += 1
            if rounds in self._plan.looks:
                judged = [self._judge(name) for name in self.open]
                for finding in judged:
                    self.open[finding.name].is_cleared = finding.is_cleared
                self.close(f for f in judged if f.verdict is not Verdict.UNSURE)
                tell(f"after {rounds} rounds, {counted(len(self.open), 'case')} unsure")
        for name, samples in self._samples.items():
            earlier = carried.get(name, [])
            carried[name] = earlier * self._may_pool(earlier, samples.ratios) + samples.ratios
        last = [self._judge_at_last(name, carried[name]) for name in self.open]
        if unsure := sum(finding.verdict is Verdict.UNSURE for finding in last):
            advice = "raise --budget or select fewer" if rounds < most else "that is the limit"
            self.warnings.append(
                f"{counted(unsure, 'case')} unsure after {counted(rounds, 'round')}; {advice}"
            )
        return Comparison([*self._closed.values(), *last], self.warnings, self._threshold)

    def _may_pool(self, earlier: list[float], own: list[float]) -> bool:
        """The new build may have changed since, and then the earlier ratios are another build's."""
        if not earlier or not own:
            return True
        was, now = (
            intervals.paired_interval(ratios, intervals.RISK, self._plan.trimmed)
            for ratios in (earlier, own)
        )
        return was.low <= now.high and now.low <= was.high

    def _judge_at_last(self, name: str, pooled: list[float]) -> Finding:
        """Earlier runs may narrow the interval, but not outvote this run's own ratio."""
        own = self._judge(name)
        if own.verdict is not Verdict.UNSURE or len(pooled) == len(self.open[name].ratios):
            return own
        assert own.interval
        interval = intervals.paired_interval(pooled, self._risk, self._plan.trimmed)
        limit = 1 + self._threshold
        if (own.interval.ratio > limit) != (interval.ratio > limit):
            return own
        note = f"{own.note}; {len(pooled)} with those of earlier runs"
        verdict = intervals.verdict_of(interval, self._threshold)
        return Finding(name, verdict, interval, note, own.is_cleared or interval.high <= limit)

    def _judge(self, name: str) -> Finding:
        samples = self.open[name]
        interval = intervals.paired_interval(samples.ratios, self._risk, self._plan.trimmed)
        verdict = intervals.verdict_of(interval, self._threshold)
        notes = [counted(len(samples.ratios), self._plan.sample)]
        # Trials differ by chance too, so only a change in most rounds is worth telling.
        variants, count = samples.variants.most_common(1)[0]
        if count >= _FEWEST_PICKS and 2 * count > len(samples.ratios):
            notes.append(variant_note(*variants))
        note = "; ".join(filter(None, notes))
        return Finding(name, verdict, interval, note, interval.high <= 1 + self._threshold)
