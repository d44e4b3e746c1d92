"""Sparse matrices of the kinds that applications have, for scripts/peers. Each is seeded."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.spatial import Delaunay

Matrix = Any  # SciPy's csr_matrix, which has no type hints


def from_cells(rows: NDArray[Any], columns: NDArray[Any], size: int) -> Matrix:
    return sparse.coo_matrix((np.ones(len(rows), bool), (rows, columns)), (size, size)).tocsr()


def stencil(edge: int, points: int) -> Matrix:
    line = sparse.diags([1, 1, 1], [-1, 0, 1], (edge, edge), dtype=np.int8)
    join = sparse.kron if points == 27 else sparse.kronsum
    return join(join(line, line, format="csr"), line, format="csr")


def shuffled(matrix: Matrix) -> Matrix:
    cells = matrix.tocoo()
    number = np.random.default_rng(1).permutation(matrix.shape[0])
    return from_cells(number[cells.row], number[cells.col], matrix.shape[0])


def tetrahedra(nodes: int) -> Matrix:
    """Linear elasticity on a Delaunay mesh: three unknowns at each node, in Cuthill-McKee order."""
    cells = Delaunay(np.random.default_rng(1).random((nodes, 3))).simplices
    mesh = from_cells(np.repeat(cells, 4, axis=1).ravel(), np.tile(cells, 4).ravel(), nodes)
    order = sparse.csgraph.reverse_cuthill_mckee(mesh)
    return sparse.kron(mesh[order][:, order], np.ones((3, 3), bool), format="csr")


def rmat(scale: int, edges: int) -> Matrix:
    """With the Graph 500's probabilities."""
    random = np.random.default_rng(1)
    rows, columns = np.zeros((2, edges), np.int32)
    for _ in range(scale):
        draw = random.random(edges, np.float32)
        rows = 2 * rows + (draw >= 0.76)
        columns = 2 * columns + (((draw >= 0.57) & (draw < 0.76)) | (draw >= 0.95))
    return from_cells(rows, columns, 1 << scale)


def uniform(rows: int, columns: int, nonzeros: int) -> Matrix:
    random = np.random.default_rng(1)
    cells = random.integers(rows, size=nonzeros), random.integers(columns, size=nonzeros)
    return from_cells(*cells, max(rows, columns))[:rows, :columns]


def bordered(size: int) -> Matrix:
    """Three diagonals, and full last rows and columns, as a constraint or a power rail gives."""
    band = sparse.diags([1, 1, 1], [-1, 0, 1], (size, size), dtype=np.int8)
    border = sparse.csr_matrix(np.ones((2, size), np.int8))
    return sparse.bmat([[band, border.T], [border, None]], format="csr")


MATRICES: dict[str, Callable[[], Matrix]] = {
    "stencil7": partial(stencil, 128, 7),
    "stencil27": partial(stencil, 84, 27),
    "stencil7-shuffled": lambda: shuffled(stencil(128, 7)),
    "stencil27-shuffled": lambda: shuffled(stencil(84, 27)),
    "tetrahedra": partial(tetrahedra, 100_000),
    "rmat": partial(rmat, 21, 1 << 24),
    "short-rows": partial(uniform, 1 << 23, 1 << 23, 1 << 24),
    "long-rows": partial(uniform, 1 << 10, 1 << 22, 1 << 24),
    "bordered": partial(bordered, 1 << 21),
}
