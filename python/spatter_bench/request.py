"""Turns the arguments of a call into the flags of spatter_bench, and the files that they name."""

import os
import warnings
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from .arrays import Array, Shaped, copy_of, is_contiguous, is_matrix, members_of, shape_flags

# The flags that take a list of indices as a file, and the file's name, which the rows then have.
_LISTS = {
    "deck": "indices",
    "pattern-gather": "source",
    "pattern-scatter": "target",
    "offsets": "offsets",
}


@dataclass
class Request:
    flags: dict[str, Any] = field(default_factory=dict)
    lists: dict[str, Array] = field(default_factory=dict)  # by flag
    matrix: dict[str, Array] = field(default_factory=dict)
    # How many rows and elements the caller has, where the indices do not show it.
    rows: int = 0
    elements: int = 0

    @classmethod
    def of(cls, indices: Any, like: Shaped | None, keywords: Mapping[str, object]) -> "Request":
        flags = {_flag_of(key): value for key, value in keywords.items() if value is not None}
        for flag, value in _flags_of(indices).items():
            if flag in flags:
                raise ValueError(f"the first argument and {flag.replace('-', '_')}= say the same")
            flags[flag] = value
        request = cls(flags)
        if like is not None:
            request.flags = shape_flags(like) | flags
            request.elements = 0 if is_matrix(like) else next(iter(like.shape), 0)
        if is_matrix(flags.get("matrix")):
            request._take_matrix(request.flags.pop("matrix"), like)
        for flag, name in _LISTS.items():
            if flag in flags and not _is_text(flags[flag]):
                request.lists[flag] = copy_of(request.flags.pop(flag), name)
        request._count_rows()
        if like is not None:
            request._warn_of_differences(like)
        return request

    def _take_matrix(self, matrix: Any, like: Shaped | None) -> None:
        self.matrix = members_of(matrix)
        self.rows, self.elements = matrix.shape
        if like is None and matrix.dtype.kind in "fc":
            self.flags = shape_flags(matrix) | self.flags
        self.flags.setdefault("index", "i64" if self.matrix["indices"].itemsize == 8 else "i32")

    def _count_rows(self) -> None:
        if "pattern-gather" in self.lists and "pattern-scatter" in self.lists:
            self.rows = self.lists["pattern-gather"].size
        offsets, indices = self.lists.get("offsets"), self.lists.get("deck")
        if offsets is None or offsets.ndim != 1 or offsets.size == 0:
            return
        # embedding_bag's offsets do not say where the last bag ends.
        if indices is not None and offsets.dtype.kind in "iu" and offsets[-1] < indices.size:
            self.lists["offsets"] = np.append(offsets.astype(np.int64), indices.size)
        self.rows = self.lists["offsets"].size - 1

    def _warn_of_differences(self, like: Shaped) -> None:
        """Of the ways in which the caller's own accesses are not those that will be timed."""
        found = []
        if not is_contiguous(like):
            found.append("like= is not contiguous, and a contiguous copy of it is what is timed")
        for flag, indices in self.lists.items():
            if flag == "offsets" or indices.dtype.kind not in "iu" or not self.elements:
                continue
            used = indices[~np.isin(indices, self.flags.get("fill", []))]
            if used.min(initial=0) < 0:
                found.append(
                    f"{_LISTS[flag]} has negative values, which do not count from the end here; "
                    f"give {_LISTS[flag]} % {self.elements} if they should, or fill= for padding"
                )
        for text in found:
            warnings.warn(text, stacklevel=4)

    def words(self, folder: Path) -> list[str]:
        """The command line. The files that it names are written into `folder`."""
        flags = dict(self.flags)
        if self.matrix:
            flags["matrix"] = folder / "matrix.npz"
            np.savez(flags["matrix"], **self.matrix)  # type: ignore[arg-type, unused-ignore]
        for flag, indices in self.lists.items():
            flags[flag] = folder / f"{_LISTS[flag]}.npy"
            np.save(flags[flag], indices)
        return [word for flag, value in flags.items() for word in _words_of(flag, value)]


def _is_text(value: object) -> bool:
    """Whether it is a path or a generator, or a list of paths."""
    first = value[0] if isinstance(value, list) and value else value
    return isinstance(first, str | os.PathLike)


def _flag_of(keyword: str) -> str:
    return keyword if keyword.startswith("benchmark_") else keyword.rstrip("_").replace("_", "-")


def _flags_of(indices: Any) -> dict[str, object]:
    if indices is None:
        return {}
    if isinstance(indices, str | os.PathLike):
        return {"matrix" if ".mtx" in Path(indices).suffixes else "deck": indices}
    if not isinstance(indices, tuple):
        return {"matrix" if is_matrix(indices) else "deck": indices}
    if len(indices) != 2:
        raise ValueError(
            f"a tuple is two lists, sources and targets; this has {len(indices)} items"
        )
    return {"pattern-gather": indices[0], "pattern-scatter": indices[1]}


def _words_of(flag: str, value: Any) -> list[str]:
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, bool):
        if flag.startswith("benchmark_"):
            return [f"--{flag}={str(value).lower()}"]
        return [f"--{flag}"] if value else []
    if isinstance(value, Mapping):
        return [f"--{flag}={','.join(f'{key}={item}' for key, item in value.items())}"]
    if flag in ("deck", "matrix") and isinstance(value, list):
        return [f"--{flag}={_text_of(path)}" for path in value]
    if isinstance(value, str) or not isinstance(value, Iterable):
        return [f"--{flag}={_text_of(value)}"]
    return [f"--{flag}={','.join(map(_text_of, value))}"]


def _text_of(value: object) -> str:
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return os.fspath(value) if isinstance(value, os.PathLike) else str(value)
