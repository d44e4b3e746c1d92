"""What a run gave: the program's table, and its result file."""

import html
import json
import os
import tempfile
from pathlib import Path
from typing import TYPE_CHECKING, Any

from .child import RunError, run_child
from .request import Request

if TYPE_CHECKING:
    import pandas


class Result:
    """Prints as the program's table.

    `rows`, `not_measured` and `context` are the result file's. `notes` is what the program said on
    standard error, such as how it read the indices.
    """

    def __init__(self, document: bytes, table: str, notes: str) -> None:
        self._document, self._table, self.notes = document, table, notes
        self._parsed: dict[str, Any] = json.loads(document or "{}")
        self.rows: list[dict[str, Any]] = self._parsed.get("benchmarks", [])
        self.not_measured: list[dict[str, Any]] = self._parsed.get("not_measured", [])
        self.context: dict[str, Any] = self._parsed.get("context", {})

    def __repr__(self) -> str:
        return (self._table or self.notes).rstrip()

    def _repr_html_(self) -> str:
        # The classes keep MathJax from reading a pair of dollar signs in a name.
        return f'<pre class="tex2jax_ignore mathjax_ignore">{html.escape(repr(self))}</pre>'

    def to_pandas(self) -> "pandas.DataFrame":
        """One line for each row. Nested keys become columns such as `case.kernel`."""
        import pandas

        return pandas.json_normalize(self.rows)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes the result file, which spatter_compare reads."""
        if not self._document:
            raise ValueError("this call measured nothing, so there is no result to save")
        Path(path).write_bytes(self._document)


def measure(request: Request) -> tuple[bytes, str, str]:
    """Returns the result file, the table and the notes. Some flags, as --help, leave no file."""
    if request.flags.get("benchmark_out_format", "json") != "json":
        raise ValueError("the result is read as JSON; for CSV, use result.to_pandas().to_csv()")
    with tempfile.TemporaryDirectory(prefix="spatter_bench-") as name:
        folder = Path(name)
        out = Path(request.flags.get("benchmark_out", folder / "result.json"))
        earlier = _identity(out)
        words = [*request.words(folder), f"--benchmark_out={out}", "--benchmark_out_format=json"]

        def document() -> bytes:
            return out.read_bytes() if _identity(out) != earlier else b""

        try:
            table, notes = run_child(words, folder)
        except RunError as error:
            error.result = Result(document(), *error.printed)
            raise
        return document(), table, notes


def _identity(path: Path) -> tuple[int, int] | None:
    return (path.stat().st_ino, path.stat().st_mtime_ns) if path.is_file() else None
