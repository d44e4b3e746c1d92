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
class Explanation:
    name: str  # of the row as given
    limit: str
    changes: list[tuple[str, Speedup]]  # best first


def speedup_of(parent: Object) -> Speedup:
    return Speedup(number(parent, "speedup"), optional_interval(parent, "speedup"))


def explanations_of(document: Object) -> list[Explanation]:
    explanations = []
    items = objects(document, "explanations") if "explanations" in document else []
    for index, item in enumerate(items):
        with at_place(f"explanations[{index}]"):
            changes = []
            for place, change in enumerate(objects(item, "changes")):
                with at_place(f"changes[{place}]"):
                    changes.append((field(change, "change", str), speedup_of(change)))
            name, limit = (field(item, key, str) for key in ("name", "limit"))
            explanations.append(Explanation(name, limit, changes))
    return explanations
