"""Reads NumPy's, PyTorch's and SciPy's objects by their attributes, and imports only NumPy."""

import math
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


class Shaped(Protocol):
    """An array, a tensor or a sparse matrix, on any device."""

    @property
    def shape(self) -> Any: ...

    @property
    def dtype(self) -> Any: ...


def is_matrix(value: object) -> bool:
    return hasattr(value, "tocsr")


def is_on_gpu(value: object) -> bool:
    return hasattr(value, "__cuda_array_interface__") or not _device_of(value).startswith("cpu")


def _device_of(value: object) -> str:
    return str(getattr(value, "device", "cpu")).lower()


def is_contiguous(value: Any) -> bool:
    if hasattr(value, "is_contiguous"):
        return bool(value.is_contiguous())
    return bool(getattr(getattr(value, "flags", None), "c_contiguous", True))


def copy_of(value: Any, name: str) -> Array:
    """A copy, since the caller may reorder the original before asking for another permutation."""
    try:
        array = np.array(value.detach().cpu().numpy() if hasattr(value, "detach") else value)
    except (TypeError, ValueError, NotImplementedError) as error:
        raise ValueError(f"{name} cannot be read as an array: {error}") from None
    if array.ndim == 0 or array.dtype.hasobject:
        raise ValueError(f"{name} must be an array of integers, and this {_kind(value)} is none")
    return array if array.size > 0 else array.astype(np.int64)  # NumPy makes floats of []


def members_of(matrix: Any) -> dict[str, Array]:
    """What scipy.sparse.save_npz writes of a CSR matrix, without the values."""
    if len(matrix.shape) != 2:
        raise ValueError(f"a matrix has 2 dimensions, not {len(matrix.shape)}")
    csr = matrix.tocsr()
    members = {"format": b"csr", "shape": csr.shape, "indices": csr.indices, "indptr": csr.indptr}
    return {name: copy_of(np.atleast_1d(value), name) for name, value in members.items()}


def shape_flags(like: Any) -> dict[str, object]:
    """The --type and --width that move as many bytes as one row of `like` has."""
    is_sparse_tensor = "sparse" in str(getattr(like, "layout", ""))
    if is_sparse_tensor or not (hasattr(like, "shape") and hasattr(like, "dtype")):
        raise ValueError(
            f"like= must be a dense array or tensor, such as an embedding's .weight, "
            f"and this {_kind(like)} is none"
        )
    item = like.element_size() if hasattr(like, "element_size") else like.dtype.itemsize
    row = item * (1 if is_matrix(like) else math.prod(like.shape[1:]))
    if row == 0 or row % 4 != 0:
        raise ValueError(f"like= has rows of {row} bytes, and the kernels move multiples of 4")
    is_double = item % 8 == 0 and not str(like.dtype).endswith("complex64")
    return {"type": "f64", "width": row // 8} if is_double else {"type": "f32", "width": row // 4}


def _kind(value: object) -> str:
    return type(value).__name__
