"""What `spatter_bench --explain` found: each pattern's limit, and what would make it faster."""

from collections.abc import Iterator
from pathlib import PurePath

from ..charts.model import Axis, Bar, Bars, Chart, Item, Mark, Rule, Table
from ..gating.estimates import is_disturbed
from ..inputs.explanations import Change, Explanation, Speedup
from ..inputs.names import short_name
from ..text import counted, figure, span_text
from .machines import Machine
from .rows import is_wide, joined

_LIMITS = {
    "latency": "memory latency",
    "bandwidth": "memory bandwidth",
    "tlb": "the TLB",
    "contention": "contention between threads",
    "core": "the core",
}
_CHANGES = {
    "sort": "the accesses in order",
    "renumber": "elements used together lie together",
    "aos": "an array of structures",
    "soa": "a structure of arrays",
    "f32": "32-bit floats",
    "i32": "32-bit indices",
    "padded": "arrays in different cache sets",
    "atomic": "atomic adds",
    "owned": "each thread adds to its own part",
    "private": "private copies and a reduction",
    "combined": "the winners together",
}
_LEAST_GAIN = 1.05  # on the program, as the terminal has it
_REPLAY = "The replay leaves out a loop's arithmetic, so a loop with much of it gains less."


def _subject(machine: Machine, explanation: Explanation) -> str:
    case = machine.result.cases.get(explanation.name)
    if case is None:
        return explanation.source or short_name(explanation.name)
    if explanation.source:
        within = f" in {explanation.function}" * bool(explanation.function)
        return f"{case.name.kernel} at {PurePath(explanation.source).name}{within}"
    return joined(case.facts.title, case.name.described("impl", "pages"))


def _worded(change: str) -> str:
    return f"{change} ({_CHANGES[change]})" if change in _CHANGES else change


def _with_needs(change: Change, otherwise: str) -> str:
    return f"{change.name}, with {change.needs}" if change.needs else otherwise


def _program_gain(explanation: Explanation, change: Change) -> str:
    if change.program_speedup is None:
        return ""
    return "at most " * (explanation.replay_over_real is None) + figure(change.program_speedup)


def _is_calm(machine: Machine, explanation: Explanation) -> bool:
    given = machine.result.cases.get(explanation.name)
    return given is None or not is_disturbed(given)


def _is_calm_change(machine: Machine, change: Change) -> bool:
    """A change's row is the one that has its name and its speed-up."""
    return not is_wide(change.speedup.ratio, change.speedup.interval) and not any(
        is_disturbed(case)
        for case in machine.result.cases.values()
        if case.name.options.get("change") == change.name and change.speedup in case.speedups
    )


def _limit(explanation: Explanation) -> str:
    return _LIMITS.get(explanation.limit or "", explanation.limit or "")


def _verdict(speedup: Speedup) -> str:
    if speedup.interval is None:
        return "unknown"
    low, high = speedup.interval
    if low > 1 or high < 1:
        return "gain" if low > 1 else "loss"
    return "unsure" if high > 1.25 or low < 0.8 else "no difference"  # as the terminal has it


def explanation_sentence(machine: Machine) -> str:
    """Of the whole program, or else of the first pattern. It rests on no disturbed row."""
    first, *others = explanations = machine.result.explanations
    if of_program := [e for e in explanations if e.share is not None]:
        return _program_sentence(machine, of_program)
    text = _counted_sentence(machine, first) if first.counts else _timed_sentence(machine, first)
    return text + (
        f" See Explanations for {counted(len(others), 'more pattern')}." if others else ""
    )


def _program_sentence(machine: Machine, explanations: list[Explanation]) -> str:
    calm = [e for e in explanations if _is_calm(machine, e)]
    gains = [
        (explanation, change)
        for explanation in calm
        for change in explanation.changes
        if _verdict(change.speedup) == "gain" and (change.program_speedup or 0) >= _LEAST_GAIN
    ]
    gains.sort(key=lambda gain: -(gain[1].program_speedup or 0))
    sure = [gain for gain in gains if _is_calm_change(machine, gain[1])]
    disturbed = len(explanations) - len(calm) + len(gains) - len(sure)

    def gain_text(explanation: Explanation, change: Change) -> str:
        return (
            f"{_worded(change.name)} in the {_subject(machine, explanation)} would make the "
            f"program {_program_gain(explanation, change)}x as fast."
        )

    parts = []
    if plain := [gain for gain in sure if not gain[1].needs]:
        parts.append(f"The change {gain_text(*plain[0])}")
    elif disturbed:
        parts.append("No undisturbed row shows a simple way to make the program faster.")
    elif not all(e.withheld for e in explanations):
        parts.append(f"No change that can simply be applied gains {_LEAST_GAIN}x on the program.")
    if conditional := [gain for gain in sure if gain[1].needs]:
        parts.append(f"With {conditional[0][1].needs}, {gain_text(*conditional[0])}")
    if withheld := [e.share or 0 for e in calm if e.withheld]:
        parts.append(
            f"Advice is withheld for {sum(withheld):.0%} of the program's time, where the replay "
            "is not like the real loop."
        )
    return " ".join(parts + _left_out(disturbed))


def _left_out(disturbed: int) -> list[str]:
    text = f"This leaves out {counted(disturbed, 'disturbed row')}; see Explanations."
    return [text] * bool(disturbed)


def _counted_sentence(machine: Machine, explanation: Explanation) -> str:
    given = explanation.counts[0]
    rounds = f" and {figure(given.atomic_rounds)} atomic rounds" if given.atomic_rounds else ""
    return (
        f"{_subject(machine, explanation)} takes {figure(given.sectors)} sectors{rounds} for a "
        "request on a GPU. It was counted, and not timed."
    )


def _timed_sentence(machine: Machine, first: Explanation) -> str:
    subject = _subject(machine, first)
    if not _is_calm(machine, first):
        return f"{subject} was disturbed, so what was found of it is in doubt; see Explanations."
    if first.withheld:
        return f"There is no advice on {subject}: {first.withheld}."
    gains = [change for change in first.changes if _verdict(change.speedup) == "gain"]
    sure = [change for change in gains if _is_calm_change(machine, change)]
    sure.sort(key=lambda change: -change.speedup.ratio)
    parts = [f"{subject} is limited by {_limit(first)}."]
    if best := next((c for c in sure if c.name != "combined" and not c.needs), None):
        parts.append(
            f"The best single change is {_worded(best.name)}: {figure(best.speedup.ratio)}x "
            f"({span_text(best.speedup.interval)})."
        )
    if best := next((c for c in sure if c.name == "combined" and not c.needs), None):
        parts.append(f"The winners together give {figure(best.speedup.ratio)}x.")
    if best := next((c for c in sure if c.needs), None):
        ratio = figure(best.speedup.ratio)
        parts.append(f"With {best.needs}, {_worded(best.name)} gives {ratio}x.")
    if not gains:
        parts.append("No change that was tried made it surely faster.")
    return " ".join(parts + _left_out(len(gains) - len(sure)))


def explanation_items(machine: Machine, is_named: bool) -> Iterator[Item]:
    """The first pattern has a chart of its own, which can open the page."""
    explanations = [e for e in machine.result.explanations if e.limit is not None]
    suffix = f": {machine.name}" * is_named
    has_shares = any(explanation.share is not None for explanation in explanations)
    panels = [_panel(machine, explanation) for explanation in explanations if explanation.changes]
    for part in filter(None, (panels[:1], panels[1:])):
        yield Chart(
            "explanation",
            f"What would make it faster{suffix}",
            "Each change took turns with the row as given. It helps if its whole interval is past "
            f"the dotted line. {_REPLAY}",
            Axis("Change"),
            Axis("Speed-up over the row as given"),
            part,
        )
    yield from _program_tables(machine, suffix)
    lines = []
    for explanation in explanations:
        changes = [
            (
                _with_needs(change, change.name),
                figure(change.speedup.ratio),
                span_text(change.speedup.interval),
                _verdict(change.speedup),
                _program_gain(explanation, change),
            )
            for change in explanation.changes
        ]
        start = _subject(machine, explanation), _limit(explanation)
        lines += [(*start, *change) for change in changes or [("",) * 5]]
    if lines:
        header = ("Pattern", "Limit", "Change", "Speed-up", "95% interval", "Verdict", "Program")
        end = None if has_shares else -1
        yield Table(f"Limits and changes{suffix}", "", header[:end], [x[:end] for x in lines])
    yield from _count_tables(machine, suffix)


def _program_tables(machine: Machine, suffix: str) -> Iterator[Table]:
    lines = [
        (
            _subject(machine, explanation),
            "" if explanation.share is None else f"{explanation.share:.1%}",
            figure(explanation.replay_over_real) if explanation.replay_over_real else "",
            explanation.withheld or "",
        )
        for explanation in machine.result.explanations
        if explanation.share is not None or explanation.replay_over_real
    ]
    if lines:
        yield Table(
            f"The program's loops{suffix}",
            "A replay that is unlike its real loop gives no advice.",
            ("Pattern", "Share of the time", "Replay over real", "Why advice is withheld"),
            lines,
        )


def _count_tables(machine: Machine, suffix: str) -> Iterator[Table]:
    lines = [
        (
            _subject(machine, explanation),
            _worded(counts.change or "as given"),
            figure(counts.sectors),
            figure(counts.atomic_rounds) if counts.atomic_rounds else "",
        )
        for explanation in machine.result.explanations
        for counts in explanation.counts
    ]
    if lines:
        yield Table(
            f"Counts for a request on a GPU{suffix}",
            "A request is 32 neighbouring indices. Counts do not predict time.",
            ("Pattern", "Change", "Sectors", "Atomic rounds"),
            lines,
        )


def _panel(machine: Machine, explanation: Explanation) -> Bars:
    bars = []
    for change in explanation.changes:
        speedup = change.speedup
        marks = (Mark.DISTURBED,) * (not _is_calm_change(machine, change))
        label = _with_needs(change, _worded(change.name))
        bars.append(Bar(label, speedup.ratio, _verdict(speedup), speedup.interval, marks))
    title = f"{_subject(machine, explanation)}: limited by {_limit(explanation)}"
    return Bars(title, bars, Rule("as given", 1))
