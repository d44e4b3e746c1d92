"""The parts of a case's name."""

import re
from dataclasses import dataclass

from ..errors import InputError
from ..text import shortened
from .documents import Object, field

_COUNTS = frozenset({"n", "stride", "arrays", "chains", "omp_threads", "ranks", "width", "fields"})
_UNIFORM_AXES = frozenset({"n", "stride", "rand", "vec", "block"})

SHAPE_OPTIONS = frozenset({"type", "index", "width", "fields", "bag", "rows", "zipf"})


@dataclass(frozen=True)
class Name:
    kernel: str
    backend: str
    allocator: str
    pattern: str
    options: dict[str, str]
    axes: dict[str, int]

    @property
    def is_plain(self) -> bool:
        """A plain BENCHMARK, whose whole name stands in `kernel`."""
        return not self.backend

    @property
    def is_uniform(self) -> bool:
        return self.pattern == "uniform" and self.axes.keys() >= _UNIFORM_AXES

    @property
    def is_users(self) -> bool:
        """From a deck, a matrix or --pattern."""
        return "n" not in self.axes

    @property
    def is_change(self) -> bool:
        """A trial of --explain, whose speedup is over the row as given."""
        return "change" in self.options

    @property
    def is_shaped(self) -> bool:
        """Anything but single doubles through 64-bit indices, as the paper has them."""
        return self.pattern == "table" or not SHAPE_OPTIONS.isdisjoint(self.options)

    @property
    def row_bytes(self) -> int:
        """What one index selects in one array."""
        return (4 if self.options.get("type") == "f32" else 8) * int(self.options.get("width", 1))

    def described(self, *without: str) -> str:
        """All but the backend and the allocator, with the pattern only where it says something."""
        pattern = "" if self.pattern in ("uniform", "dense", "grid", "cycle") else self.pattern
        return " ".join(filter(None, (self.kernel, pattern, self.settings(*without))))

    def settings(self, *without: str) -> str:
        """The options and axes that say something: `vec:0` and `block:0` only mean "tuned"."""
        return " ".join(
            f"{key}:{value}"
            for key, value in (*self.options.items(), *self.axes.items())
            if key not in without and (value != 0 or key not in ("vec", "block"))
        )


def name_of(case: Object) -> Name:
    options, axes = (field(case, key, dict) for key in ("options", "axes"))
    for key, value in (*axes.items(), *(item for item in options.items() if item[0] in _COUNTS)):
        least = int(key in _COUNTS)
        if not re.fullmatch("[0-9]{1,19}", str(value)) or int(value) < least:
            shown = shortened(f"{key}:{value}", 40)
            raise InputError(f"'{shown}' in a name needs an integer from {least}")
    kernel, backend, allocator, pattern = (
        field(case, key, str) for key in ("kernel", "backend", "allocator", "pattern")
    )
    texts = {key: str(value) for key, value in options.items()}
    return Name(kernel, backend, allocator, pattern, texts, {k: int(v) for k, v in axes.items()})


def short_name(text: str) -> str:
    return text.removesuffix("/manual_time")
