"""Has two live builds take turns, pass by pass.

The turns of one set-up share its pages and its tuning, which are worth a few percent. So a set-up
gives one sample, and the interval comes from the spread between set-ups.
"""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from statistics import median

from ..errors import InputError
from ..inputs.facts import Facts
from . import gate
from .children import Crashed, OutOfTime
from .findings import Comparison, Finding
from .intervals import Verdict
from .protocol import Declined, LiveBuild
from .tally import Plan, Ratios, Tally

# A sample is a median already, so little is trimmed.
_PLAN = Plan((6, 10, 16, 26, 42, 68, 110, 178, 288, 466), "set-up", 0.1)
_FEWEST_TURNS, _MOST_TURNS = 8, 64

Clock = Callable[[], float]


def compare_builds(
    old: LiveBuild, new: LiveBuild, threshold: float, tell: Callable[[str], None], carried: Ratios
) -> Comparison:
    """`carried` has the ratios of earlier runs against `old`, and gets this run's too."""
    try:
        for build in (old, new):
            with _blaming(build):
                build.start()
        return take_turns(old, new, threshold, tell, carried=carried)
    except _Lost as lost:
        if lost.build is old:
            raise InputError(f"the old build gave no result: {lost}") from None
        broken = [Finding(name, Verdict.BROKEN, note=f"no result: {lost}") for name in old.cases]
        return Comparison(broken, [], threshold)
    except OutOfTime:
        raise InputError("the budget ended in the first round; raise --budget") from None
    finally:
        try:
            new.stop()
        finally:
            old.stop()


def take_turns(
    old: LiveBuild,
    new: LiveBuild,
    threshold: float,
    tell: Callable[[str], None],
    clock: Clock = time.monotonic,
    carried: Ratios | None = None,
) -> Comparison:
    match = _Match(old, new, threshold, clock)
    match.play_round(new_first=False)
    return match.finish(tell, {} if carried is None else carried)


class _Lost(Exception):
    """One build could not go on with the case."""

    def __init__(self, build: LiveBuild, cause: Declined | Crashed) -> None:
        super().__init__(cause)
        self.build, self.cause = build, cause


@contextmanager
def _blaming(build: LiveBuild) -> Iterator[None]:
    try:
        yield
    except (Declined, Crashed) as cause:
        raise _Lost(build, cause) from None


class _Match:
    def __init__(self, old: LiveBuild, new: LiveBuild, threshold: float, clock: Clock) -> None:
        self._old, self._new, self._clock = old, new, clock
        known, kept = set(old.cases), set(new.cases)
        if known.isdisjoint(kept):
            first = [next(iter(build.cases), "nothing") for build in (old, new)]
            raise InputError(
                f"no case pairs: the old build starts with {first[0]}, the new with {first[1]}"
            )
        self._tally = Tally((name for name in old.cases if name in kept), threshold, _PLAN)
        self._tally.close(
            Finding(name, Verdict.BROKEN, note="missing from the new build")
            for name in old.cases
            if name not in kept
        )
        self._facts: dict[tuple[LiveBuild, str], Facts] = {}
        self._too_large: dict[str, None] = {}  # for two at once
        self._unpaired = [name for name in new.cases if name not in known]
        self._reason = ""
        for name in self._unpaired:
            self._check_alone(name)

    def play_round(self, new_first: bool) -> None:
        order = (self._new, self._old) if new_first else (self._old, self._new)
        for name in self._tally.due():
            try:
                times = self._sample(name, order)
            except _Lost as lost:
                self._give_up(name, lost)
                continue
            ratio = median(n / o for o, n in zip(times[self._old], times[self._new], strict=False))
            facts = self._facts[self._old, name], self._facts[self._new, name]
            self._tally.add(name, ratio, *facts)

    def finish(self, tell: Callable[[str], None], carried: Ratios) -> Comparison:
        comparison = self._tally.play(self.play_round, tell, carried)
        if not comparison.findings:
            raise InputError(f"the old build measured no case: {self._reason}")
        if self._old.context and self._new.context:
            comparison.warnings.extend(gate.other_settings(self._old.context, self._new.context))
        comparison.warnings.extend(
            gate.about(self._unpaired, "no old time for")
            + gate.about(list(self._too_large), "two do not fit, so one ran after the other in")
            + self._new.warnings()
        )
        return comparison

    def _sample(self, name: str, order: Sequence[LiveBuild]) -> dict[LiveBuild, list[float]]:
        if name not in self._too_large:
            try:
                return self._set_up_and_time(name, order)
            except _Lost as lost:
                lacks_memory = isinstance(lost.cause, Declined) and lost.cause.lacks_memory
                if not lacks_memory or lost.build is order[0]:
                    raise
        first, second = (self._set_up_and_time(name, [build]) for build in order)
        self._too_large[name] = None
        return first | second

    def _set_up_and_time(
        self, name: str, builds: Sequence[LiveBuild]
    ) -> dict[LiveBuild, list[float]]:
        times: dict[LiveBuild, list[float]] = {build: [] for build in builds}
        opened: list[LiveBuild] = []
        is_tuned = (self._old, name) in self._facts and (self._new, name) in self._facts
        start = self._clock()
        try:
            for build in builds:
                # Kept, two picks that differ by chance would bias every sample the same way.
                retune = is_tuned and self._picks_differ(name)
                with _blaming(build):
                    self._facts[build, name] = build.open(name, retune)
                opened.append(build)
            # Set-ups differ by more than their turns do, so the turns get only as long as it took.
            enough = 2 * self._clock() - start
            # Strictly in turn, so that each finds the caches as the other left them.
            for turn in range(_MOST_TURNS):
                if turn >= _FEWEST_TURNS and self._clock() >= enough:
                    break
                for build in builds:
                    with _blaming(build):
                        times[build].append(build.turn())
            while opened:
                build = opened.pop()
                with _blaming(build):
                    build.close()
        except _Lost as lost:
            for build in opened:
                if build is not lost.build:
                    with suppress(Declined, Crashed):
                        build.close()
            raise
        return times

    def _picks_differ(self, name: str) -> bool:
        return self._facts[self._old, name].variant != self._facts[self._new, name].variant

    def _give_up(self, name: str, lost: _Lost) -> None:
        cause = lost.cause
        if lost.build is self._new:
            note = f"no result: {cause}" if isinstance(cause, Crashed) else str(cause)
            self._tally.close([Finding(name, Verdict.BROKEN, note=note)])
        elif isinstance(cause, Crashed):
            raise InputError(f"the old build gave no result: {cause}")
        elif not self._tally.open[name].ratios:
            del self._tally.open[name]
            self._reason = str(cause)
            if self._check_alone(name):
                self._unpaired.append(name)

    def _check_alone(self, name: str) -> bool:
        """Whether the new build runs a case that the old one lacks. It may skip it, not fail it."""
        try:
            self._new.open(name, retune=False)
            self._new.turn()
            self._new.close()
        except (Declined, Crashed) as cause:
            if isinstance(cause, Crashed) or cause.has_failed:
                self._give_up(name, _Lost(self._new, cause))
            return False
        return True
