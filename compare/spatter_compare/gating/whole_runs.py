"""Has two shell commands take turns, run by run. Each pair of runs gives one sample."""

import time
from collections.abc import Callable
from contextlib import closing

from ..errors import InputError
from ..inputs.facts import Facts
from .children import Child, Crashed, OutOfTime
from .findings import Comparison, Finding
from .intervals import Verdict
from .tally import Plan, Ratios, Tally

_NAME = "command"
# A whole run takes in every hiccup of the machine, so more is trimmed than of a case's turns.
_PLAN = Plan((6, 10, 16, 26, 42, 68, 110, 178, 288, 466), "pair", 0.2)


def seconds_of(command: str, deadline: float) -> float:
    """The outer shell holds the output open to the end, whatever the command does with it."""
    start = time.perf_counter()
    with closing(Child(["sh", "-c", 'sh -c "$0"; exit', command], deadline)) as child:
        if (code := child.wait()) == 0:
            return time.perf_counter() - start
        raise Crashed(": ".join([f"it ended with exit code {code}", *child.messages()[-1:]]))


def compare_commands(
    time_old: Callable[[], float],
    time_new: Callable[[], float],
    threshold: float,
    tell: Callable[[str], None],
    carried: Ratios,
) -> Comparison:
    """`carried` has the ratios of earlier runs against the old command, and gets this run's too."""
    tally = Tally([_NAME], threshold, _PLAN)

    def old_seconds() -> float:
        try:
            return time_old()
        except Crashed as cause:
            raise InputError(f"the old command gave no result: {cause}") from None

    def play_round(new_first: bool, counts: bool = True) -> None:
        try:
            if new_first:
                new, old = time_new(), old_seconds()
            else:
                old, new = old_seconds(), time_new()
        except Crashed as cause:
            return tally.close([Finding(_NAME, Verdict.BROKEN, note=str(cause))])
        if counts:
            tally.add(_NAME, new / old, Facts(), Facts())

    try:
        play_round(False, counts=False)  # the first run may read its files from disk
        if tally.open:
            play_round(False)
    except OutOfTime:
        raise InputError("the budget ended before each had run twice; raise --budget") from None
    return tally.play(play_round, tell, carried)
