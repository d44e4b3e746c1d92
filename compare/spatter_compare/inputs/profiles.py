"""Reads the access graph out of a result of spatter_profile."""

from dataclasses import dataclass

from ..errors import InputError, at_place
from .documents import Object, field, number, objects


@dataclass(frozen=True)
class Buffer:
    name: str
    visits: list[tuple[int, int]]  # a sample: which visit it was, and its offset in bytes


@dataclass(frozen=True)
class Profile:
    input: str
    buffers: list[Buffer]
    assumptions: int


def is_profile(document: Object) -> bool:
    return document.get("format") == "spatter_profile"


def require_known_format(document: Object) -> int:
    """Returns the format's version."""
    version = number(document, "format_version")
    if version not in (1, 2):
        raise InputError(
            f"its format is {version:g} and this release reads 1 and 2; use a newer one"
        )
    return int(version)


def profile_of(document: Object) -> Profile:
    require_known_format(document)
    with at_place("buffers"):
        buffers = [Buffer(field(item, "name", str), []) for item in objects(document, "buffers")]
    graph = field(document, "graph", dict)
    with at_place("graph"):
        columns = [field(graph, key, list) for key in ("order", "buffer", "offset")]
        if len({len(column) for column in columns}) > 1:
            raise InputError("'order', 'buffer' and 'offset' differ in length")
        for index, point in enumerate(zip(*columns, strict=True)):
            if not all(type(value) is int and abs(value) < 2**64 for value in point):
                raise InputError(f"point {index} is not three 64-bit integers")
            order, buffer, offset = point
            if not 0 <= buffer < len(buffers):
                raise InputError(f"point {index} is in buffer {buffer}, which is not listed")
            buffers[buffer].visits.append((order, offset))
    return Profile(
        field(document, "input", str), buffers, len(field(document, "assumptions", list, []))
    )
