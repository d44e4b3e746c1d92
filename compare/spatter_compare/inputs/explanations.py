"""Reads speed-ups from paired rounds, and what `spatter_bench --explain` found."""

from dataclasses import dataclass

from ..errors import at_place
from .documents import Object, field, number, objects, optional_interval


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
class Explanation:
    name: str  # of the row as given
    limit: str | None  # None for a GPU's entry that was counted, and not timed
    changes: list[tuple[str, Speedup]]  # best first
    counts: list[RequestCounts]
    source: str  # "app.cu:12", or empty
    needs: dict[str, str]  # by change: what the program must allow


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


def _source(explanation: Object) -> str:
    if explanation.get("source") is None:
        return ""
    source = field(explanation, "source", dict)
    with at_place("source"):
        line = int(number(source, "line", 0))
        return f"{field(source, 'file', str)}:{line}" if line else field(source, "function", str)


def explanations_of(document: Object) -> list[Explanation]:
    explanations = []
    items = objects(document, "explanations") if "explanations" in document else []
    for index, item in enumerate(items):
        with at_place(f"explanations[{index}]"):
            changes, needs = [], {}
            for place, change in enumerate(objects(item, "changes")):
                with at_place(f"changes[{place}]"):
                    changes.append((field(change, "change", str), speedup_of(change)))
                    if change.get("needs") is not None:
                        needs[change["change"]] = field(change, "needs", str)
            name, limit = field(item, "name", str), _text_or_none(item, "limit")
            explanations.append(
                Explanation(name, limit, changes, _counts(item), _source(item), needs)
            )
    return explanations
