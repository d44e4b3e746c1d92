"""The gate on two files, which are both results or both profiles."""

from collections.abc import Callable
from pathlib import Path

from ..errors import InputError, at_place
from ..inputs.documents import read_object
from ..inputs.kernel_counts import KernelCounts, counts_of
from ..inputs.profiles import is_profile
from ..inputs.results import Result, result_of
from ..tracking.store import read_runs
from .counts import compare_counts
from .drift import spreads_of
from .findings import Comparison
from .gate import compare, selected


def compare_files(
    old_path: Path,
    new_path: Path,
    threshold: float,
    keeps: Callable[[str], bool] | None,
    history: Path | None,
) -> Comparison:
    old, new = _read(old_path), _read(new_path)
    if isinstance(old, Result) and isinstance(new, Result):
        if keeps:
            old, new = selected(old, keeps), selected(new, keeps)
            if not old.cases:
                raise InputError(f"{old_path}: --filter leaves no case that was measured")
        spreads = spreads_of(read_runs(history), new, threshold) if history else None
        return compare(old, new, threshold, spreads)
    if isinstance(old, KernelCounts) and isinstance(new, KernelCounts):
        if history:
            raise InputError("--history is for times; the counts of a profile have no spread")
        return compare_counts(old, new, threshold, keeps or (lambda _: True))
    result, profile = (old_path, new_path) if isinstance(old, Result) else (new_path, old_path)
    raise InputError(f"{result} is a result of spatter_bench and {profile} is a profile")


def _read(path: Path) -> Result | KernelCounts:
    with at_place(path):
        document = read_object(path)
        return counts_of(document, path) if is_profile(document) else result_of(document, path)
