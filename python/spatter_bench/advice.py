"""What --explain found, and the permutations that apply its reorderings."""

import tempfile
from dataclasses import asdict, dataclass, fields
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from .arrays import Array
from .child import run_child
from .request import Request
from .result import Result

if TYPE_CHECKING:
    import pandas


@dataclass(frozen=True)
class Change:
    """It is a gain only if `speedup_low`, the lower end of the 95% interval, is above 1."""

    change: str
    speedup: float
    speedup_low: float
    speedup_high: float
    needs: str | None
    passes_to_pay: float | None
    program_speedup: float | None


@dataclass(frozen=True)
class Explanation:
    """One of the result file's `explanations`. A key that the file lacks is None."""

    name: str
    limit: str | None
    evidence: str | None
    changes: list[Change]
    withheld: str | None
    source: dict[str, Any] | None
    share: float | None
    replay_over_real: float | None
    counts: list[dict[str, Any]] | None


class Advice(Result):
    """`explanations` has one item for each pattern, kernel and device.

    `limit`, `evidence`, `changes` and `withheld` are those of the only one. Where both the CPU and
    a GPU were explained, they are of the device that holds `like`.
    """

    def __init__(
        self, document: bytes, table: str, notes: str, request: Request, is_for_gpu: bool
    ) -> None:
        super().__init__(document, table, notes)
        self._request, self._is_for_gpu = request, is_for_gpu
        self.explanations = [_explanation(item) for item in self._parsed.get("explanations", [])]

    @property
    def limit(self) -> str | None:
        return self._only().limit

    @property
    def evidence(self) -> str | None:
        return self._only().evidence

    @property
    def changes(self) -> list[Change]:
        """Best first."""
        return self._only().changes

    @property
    def withheld(self) -> str | None:
        return self._only().withheld

    def _only(self) -> Explanation:
        found = self.explanations
        if len(found) > 1:
            on_cpu = {row["run_name"] for row in self.rows if row["case"]["backend"] == "OpenMP"}
            found = [item for item in found if (item.name not in on_cpu) == self._is_for_gpu]
        if len(found) != 1:
            raise ValueError(
                f"there are {len(self.explanations)} explanations; take one of .explanations"
            )
        return found[0]

    def to_pandas(self) -> "pandas.DataFrame":
        """One line for each change, with the `name` and the `limit` of its explanation."""
        import pandas

        lines = [
            {"name": item.name, "limit": item.limit, **asdict(change)}
            for item in self.explanations
            for change in item.changes
        ]
        return pandas.DataFrame(lines, columns=["name", "limit", *(f.name for f in fields(Change))])

    def permutation(self, change: str, of: str | None = None, pattern: str | None = None) -> Array:
        """The order after "sort" or "renumber": `new[i] = old[permutation[i]]`.

        "sort" orders the "rows": the indices of a flat list, or whole bags, edges or rows of a
        matrix. "renumber" orders the "elements" that they index, and `of="rows"` gives the order
        of rows that goes with it. What no access reaches comes last. For a deck of several entries,
        `pattern` names one, as in "app.0".
        """
        of = of or ("rows" if change == "sort" else "elements")
        found = [
            order
            for (its_pattern, *kind), order in self._orders.items()
            if kind == [change, of] and pattern in (None, its_pattern)
        ]
        if len(found) != 1:
            known = ", ".join(f"({c!r}, of={o!r}, pattern={p!r})" for p, c, o in self._orders)
            raise ValueError(f"{len(found)} permutations match; choose one of {known}")
        return _completed(found[0], self._request.rows if of == "rows" else self._request.elements)

    @cached_property
    def _orders(self) -> dict[tuple[str, ...], Array]:
        """By pattern, change, and what is ordered."""
        with tempfile.TemporaryDirectory(prefix="spatter_bench-") as name:
            folder = Path(name)
            words = self._request.words(folder)
            run_child([*words, f"--export-permutations={folder / 'orders'}"], folder)
            files = sorted((folder / "orders").iterdir())
            return {tuple(file.stem.rsplit(".", 2)): np.load(file) for file in files}


def _explanation(item: dict[str, Any]) -> Explanation:
    changes = [Change(**_fields_in(change, Change)) for change in item["changes"]]
    return Explanation(**_fields_in(item | {"changes": changes}, Explanation))


def _fields_in(item: dict[str, Any], kind: type[Change | Explanation]) -> dict[str, Any]:
    return {field.name: item.get(field.name) for field in fields(kind)}


def _completed(order: Array, size: int) -> Array:
    if order.min() < 0:
        raise ValueError("elements with negative indices have no place in a permutation")
    is_left_out = np.ones(max(size, order.max() + 1), bool)
    is_left_out[order] = False
    return np.concatenate([order, np.flatnonzero(is_left_out)])
