"""Reads speed-ups from paired rounds, and what `spatter_bench --explain` found."""

from dataclasses import dataclass

from ..errors import at_place
from .documents import Object, field, number, objects, optional_interval, optional_number


@dataclass(frozen=True)
class Speedup:
    """Over the row's partner, from paired rounds."""

    ratio: float
    interval: tuple[float, float] | None  # at 95%


@dataclass(frozen=True)
class RequestCounts:
    change: str | None  # None for the entry as given
    sectors: float
    atomic_rounds: float


@dataclass(frozen=True)
class Change:
    name: str
    speedup: Speedup  # of the replay
    needs: str | None  # what the program must allow
    program_speedup: float | None


@dataclass(frozen=True)
class Explanation:
    name: str  # of the row as given
    limit: str | None  # None if the entry was only counted, or the advice is withheld
    changes: list[Change]  # best first
    counts: list[RequestCounts]
    source: str  # "app.cu:12", or empty
    function: str
    share: float | None  # of the real program's time
    replay_over_real: float | None  # without it, a gain on the program is only a bound
    withheld: str | None


def speedup_of(parent: Object) -> Speedup:
    return Speedup(number(parent, "speedup"), optional_interval(parent, "speedup"))


def _text_or_none(parent: Object, key: str) -> str | None:
    return None if parent.get(key, "") is None else field(parent, key, str)


def _counts(explanation: Object) -> list[RequestCounts]:
    counts = []
    for place, item in enumerate(objects(explanation, "counts") if "counts" in explanation else []):
        with at_place(f"counts[{place}]"):
            figures = (
                number(item, f"{key}_per_request", 0) for key in ("sectors", "atomic_rounds")
            )
            counts.append(RequestCounts(_text_or_none(item, "change"), *figures))
    return counts


def _source(explanation: Object) -> tuple[str, str]:
    """The line and its function, or the function alone in place of the line."""
    if explanation.get("source") is None:
        return "", ""
    source = field(explanation, "source", dict)
    with at_place("source"):
        line, function = int(number(source, "line", 0)), field(source, "function", str)
        return (f"{field(source, 'file', str)}:{line}", function) if line else (function, "")


def _optional_text(parent: Object, key: str) -> str | None:
    return _text_or_none(parent, key) if key in parent else None


def _changes(explanation: Object) -> list[Change]:
    changes = []
    for place, item in enumerate(objects(explanation, "changes")):
        with at_place(f"changes[{place}]"):
            needs, gain = _optional_text(item, "needs"), optional_number(item, "program_speedup")
            changes.append(Change(field(item, "change", str), speedup_of(item), needs, gain))
    return changes


def explanations_of(document: Object) -> list[Explanation]:
    explanations = []
    items = objects(document, "explanations") if "explanations" in document else []
    for index, item in enumerate(items):
        with at_place(f"explanations[{index}]"):
            explanations.append(
                Explanation(
                    field(item, "name", str),
                    _text_or_none(item, "limit"),
                    _changes(item),
                    _counts(item),
                    *_source(item),
                    share=number(item, "share", 0) if "share" in item else None,
                    replay_over_real=optional_number(item, "replay_over_real"),
                    withheld=_optional_text(item, "withheld"),
                )
            )
    return explanations
