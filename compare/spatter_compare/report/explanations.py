"""What `spatter_bench --explain` found: each pattern's limit, and what would make it faster."""

from collections.abc import Iterator

from ..charts.model import Axis, Bar, Bars, Chart, Item, Mark, Rule, Table
from ..inputs.explanations import Explanation, Speedup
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
_REPLAY = "The replay leaves out a loop's arithmetic, so a loop with much of it gains less."


def _subject(machine: Machine, explanation: Explanation) -> str:
    case = machine.result.cases.get(explanation.name)
    if case is None:
        return explanation.source or short_name(explanation.name)
    return joined(case.facts.title, case.name.described("impl", "pages"))


def _worded(change: str) -> str:
    return f"{change} ({_CHANGES[change]})" if change in _CHANGES else change


def _with_needs(explanation: Explanation, change: str, otherwise: str) -> str:
    return (
        f"{change}, for {explanation.needs[change]}" if change in explanation.needs else otherwise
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
    """Of the first pattern."""
    first, *others = machine.result.explanations
    text = _counted_sentence(machine, first) if first.counts else _timed_sentence(machine, first)
    return text + (
        f" See Explanations for {counted(len(others), 'more pattern')}." if others else ""
    )


def _counted_sentence(machine: Machine, explanation: Explanation) -> str:
    given = explanation.counts[0]
    rounds = f" and {figure(given.atomic_rounds)} atomic rounds" if given.atomic_rounds else ""
    return (
        f"{_subject(machine, explanation)} takes {figure(given.sectors)} sectors{rounds} for a "
        "request on a GPU. It was counted, and not timed."
    )


def _timed_sentence(machine: Machine, first: Explanation) -> str:
    text = f"{_subject(machine, first)} is limited by {_limit(first)}."
    gains = {change: speedup for change, speedup in first.changes if _verdict(speedup) == "gain"}
    if singles := [change for change in gains if change not in ("combined", *first.needs)]:
        best = max(singles, key=lambda change: gains[change].ratio)
        text += (
            f" The best single change is {_worded(best)}: {figure(gains[best].ratio)}x "
            f"({span_text(gains[best].interval)})."
        )
    if together := gains.get("combined"):
        text += f" The winners together give {figure(together.ratio)}x."
    if conditional := [change for change in gains if change in first.needs]:
        best = max(conditional, key=lambda change: gains[change].ratio)
        text += f" For {first.needs[best]}, {_worded(best)} gives {figure(gains[best].ratio)}x."
    return text if gains else text + " No change that was tried made it surely faster."


def explanation_items(machine: Machine, is_named: bool) -> Iterator[Item]:
    """The first pattern has a chart of its own, which can open the page."""
    explanations = [e for e in machine.result.explanations if e.limit is not None]
    suffix = f": {machine.name}" * is_named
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
    lines = []
    for explanation in explanations:
        changes = [
            (
                _with_needs(explanation, change, change),
                figure(speedup.ratio),
                span_text(speedup.interval),
                _verdict(speedup),
            )
            for change, speedup in explanation.changes
        ]
        start = _subject(machine, explanation), _limit(explanation)
        lines += [(*start, *change) for change in changes or [("", "", "", "")]]
    if lines:
        header = ("Pattern", "Limit", "Change", "Speed-up", "95% interval", "Verdict")
        yield Table(f"Limits and changes{suffix}", "", header, lines)
    yield from _count_tables(machine, suffix)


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
    for change, speedup in explanation.changes:
        marks = (Mark.DISTURBED,) * is_wide(speedup.ratio, speedup.interval)
        label = _with_needs(explanation, change, _worded(change))
        bars.append(Bar(label, speedup.ratio, _verdict(speedup), speedup.interval, marks))
    title = f"{_subject(machine, explanation)}: limited by {_limit(explanation)}"
    return Bars(title, bars, Rule("as given", 1))
