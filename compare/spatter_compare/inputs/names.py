"""Takes a case's name apart: Kernel/Backend/allocator/pattern/option:value/axis:int/manual_time."""

from dataclasses import dataclass

from ..errors import InputError
from ..text import shortened

_AXES = frozenset({"n", "stride", "rand", "vec", "block", "arrays", "d", "chains"})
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


def parse_name(text: str) -> Name:
    parts = text.split("/")
    if len(parts) < 5 or parts[-1] != "manual_time":
        raise InputError(f"'{shortened(text, 120)}' is not the name of a spatter_bench case")
    options, axes = {}, {}
    for part in parts[4:-1]:
        key, _, value = part.partition(":")
        if key in _AXES or key in _COUNTS:
            least = int(key in _COUNTS)
            if not (value.isascii() and value.isdigit() and len(value) < 20) or int(value) < least:
                raise InputError(f"'{shortened(part, 40)}' in a name needs an integer from {least}")
        if key in _AXES:
            axes[key] = int(value)
        else:
            options[key] = value
    return Name(parts[0], parts[1], parts[2], parts[3], options, axes)


def short_name(text: str) -> str:
    return text.removesuffix("/manual_time")
