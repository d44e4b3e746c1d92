"""Measures the gathers and scatters of arrays, tensors and sparse matrices that are in memory.

    import spatter_bench as sb

    sb.run(ids, kernel="GatherSum", like=table, bag=20)
    sb.explain((source, target), like=features)

The program spatter_bench does the work, as a child process, so its threads and its OpenMP runtime
stay apart from the caller's.
"""

import warnings

from .advice import Advice, Change, Explanation
from .arrays import Shaped, is_on_gpu
from .child import RunError
from .request import Request
from .result import Result, measure

__all__ = ["Advice", "Change", "Explanation", "Result", "RunError", "explain", "run"]


def run(indices: object = None, /, *, like: Shaped | None = None, **flags: object) -> Result:
    """Times the accesses.

    `indices` is an array, a tensor, a SciPy matrix, a tuple of sources and targets, a path, or
    nothing for a sweep. `like` is the array or tensor that they index, on any device; only its
    type and the size of its rows are read. The other keywords are the flags of
    `spatter_bench --help`, with underscores, and `as_` for --as.

    Raises ValueError for bad input, and RunError if a case fails.
    """
    result = Result(*measure(Request.of(indices, like, flags)))
    _repeat_warnings(result)
    return result


def explain(indices: object = None, /, *, like: Shaped | None = None, **flags: object) -> Advice:
    """Says what limits the accesses, and times each change that might make them faster.

    It takes what `run` takes. A matrix is explained as SpMV, unless `kernel` names another.
    """
    request = Request.of(indices, like, flags | {"explain": True})
    if request.matrix or "matrix" in request.flags:
        request.flags.setdefault("kernel", "SpMV")
    advice = Advice(*measure(request), request, is_on_gpu(like))
    _repeat_warnings(advice)
    return advice


def _repeat_warnings(result: Result) -> None:
    """A caller who reads only the rows must still learn that the machine was busy."""
    for warning in result.context.get("warnings", []):
        warnings.warn(warning, stacklevel=3)
