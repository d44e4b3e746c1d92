"""What is in memory is measured as the command measures the same thing in a file."""

from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
import scipy.io
import scipy.sparse
import spatter_bench as sb
from calls import IDS, ONCE, command_row, row_of, work_of

MATRIX = scipy.sparse.random(40, 30, 0.1, format="csr", random_state=1)


@pytest.mark.parametrize(
    "indices",
    [
        IDS,
        IDS.tolist(),
        np.repeat(IDS, 2)[::2],
        IDS.astype(">u8"),
        "indices.npy",
        Path("indices.npy"),
    ],
)
def test_a_list_in_any_form(indices):
    np.save("indices.npy", IDS)
    row = row_of(indices, kernel="GatherSum", like=np.empty((500, 8), np.float32), bag=20)
    flags = "--deck=indices.npy", "--kernel=GatherSum", "--type=f32", "--width=8", "--bag=20"
    assert work_of(row) == work_of(command_row(*flags))


def test_pairs_in_any_form():
    edge_index = IDS.reshape(2, -1)
    np.save("source.npy", edge_index[0])
    np.save("target.npy", edge_index[1])
    expected = work_of(command_row("--pattern-gather=source.npy", "--pattern-scatter=target.npy"))
    assert work_of(row_of(tuple(edge_index))) == expected
    assert work_of(row_of(("source.npy", edge_index[1]))) == expected
    assert work_of(row_of(edge_index, as_="pairs"))[1:] == expected[1:]
    assert work_of(row_of(edge_index.T, as_="pairs"))[1:] == expected[1:]


@pytest.mark.parametrize("form", ["csr", "csc", "coo", "bsr", "dia", "dok", "lil"])
def test_a_matrix_in_any_format(form):
    scipy.sparse.save_npz("matrix.npz", MATRIX)
    expected = command_row("--matrix=matrix.npz", "--kernel=SpMV")
    assert work_of(row_of(MATRIX.asformat(form), kernel="SpMV")) == work_of(expected)


def test_an_unsorted_matrix_is_measured_in_order_and_left_as_it_was():
    unsorted = MATRIX[:, ::-1].tocsr()
    unsorted.indices[:] = 29 - unsorted.indices
    before = unsorted.indices.copy()
    assert work_of(row_of(unsorted, kernel="SpMV")) == work_of(row_of(MATRIX, kernel="SpMV"))
    assert (unsorted.indices == before).all()


def test_a_matrix_gives_its_types_and_a_matrix_file_is_known_by_its_name():
    matrix = MATRIX.astype(np.float32)
    matrix.indices, matrix.indptr = matrix.indices.astype(np.int64), matrix.indptr.astype(np.int64)
    assert row_of(matrix, kernel="SpMV")["case"]["options"] == {"type": "f32"}
    scipy.io.mmwrite("a.mtx", MATRIX)
    assert work_of(row_of("a.mtx", kernel="SpMV"))[1:] == work_of(row_of(MATRIX, kernel="SpMV"))[1:]


@pytest.mark.parametrize("offsets", [[0, 7, 7, 90], np.int8([0, 7, 7, 90]), [0, 7, 7, 90, 600]])
def test_offsets_may_lack_the_end_of_the_last_bag(offsets):
    np.save("indices.npy", IDS)
    np.save("offsets.npy", [0, 7, 7, 90, 600])
    expected = command_row("--deck=indices.npy", "--offsets=offsets.npy")
    assert work_of(row_of(IDS, offsets=offsets)) == work_of(expected)


@pytest.mark.parametrize(
    ("dtype", "row", "options"),
    [
        ("float64", (), {}),
        ("float32", (3, 2), {"type": "f32", "width": "6"}),
        ("float16", (6,), {"type": "f32", "width": "3"}),
        ("int8", (8,), {"type": "f32", "width": "2"}),
        ("complex64", (), {"type": "f32", "width": "2"}),
        ("complex128", (2,), {"width": "4"}),
    ],
)
def test_like_gives_the_bytes_of_a_row_and_its_data_is_not_read(dtype, row, options):
    like = SimpleNamespace(shape=(500, *row), dtype=np.dtype(dtype), device="cuda:0")
    measured = row_of(IDS, like=like)
    assert measured["case"]["options"] == options
    assert measured["bytes_moved"] == np.empty(like.shape, dtype)[IDS].nbytes


def test_a_keyword_wins_over_like():
    assert row_of(IDS, like=np.empty((500, 8)), width=2)["case"]["options"] == {"width": "2"}


def test_tensors():
    torch = pytest.importorskip("torch")
    expected = work_of(row_of(IDS, type="f32", width=4))
    ids = torch.from_numpy(np.repeat(IDS, 2))[::2]
    for like in (
        torch.nn.Embedding(500, 4).weight,
        torch.empty(500, 8, dtype=torch.bfloat16, device="meta"),
    ):
        assert work_of(row_of(ids, like=like)) == expected
    with pytest.raises(ValueError, match="does not hold integers"):
        sb.run(torch.ones(9, requires_grad=True))
    with pytest.raises(ValueError, match="dense"):
        sb.run(ids, like=torch.eye(2).to_sparse())


def test_keywords_are_flags():
    result = sb.run(
        kernel=["Gather"],
        stride=np.array([1, 4]),
        elements=1e3,
        rand=None,
        notes=False,
        benchmark_context={"rack": 7},
        **ONCE,
    )
    axes = [row["case"]["axes"] for row in result.rows]
    assert [(each["n"], each["stride"]) for each in axes] == [(1000, 1), (1000, 4)]
    assert result.context["rack"] == "7"
    for name in "ab":
        np.save(name, IDS)
    rows = sb.run(deck=["a.npy", Path("b.npy")], **ONCE).rows
    assert [row["case"]["deck"] for row in rows] == ["a", "b"]


def test_a_difference_from_the_callers_accesses_is_a_warning():
    with pytest.warns(UserWarning, match="not contiguous"):
        row_of(IDS, like=np.empty((4, 500)).T)
    with pytest.warns(UserWarning, match="indices % 500"):
        row_of(IDS - 250, like=np.empty(500))


@pytest.mark.parametrize(
    ("indices", "keywords", "message"),
    [
        ([], {}, "^indices.npy: it holds no indices$"),
        (IDS / 2, {}, "does not hold integers"),
        ([3, -1, 4], {}, "--fill=-1 drops it"),
        (IDS.reshape(2, -1), {}, "--as=pairs"),
        ((IDS, IDS[:5]), {}, "^target.npy: it has 5 indices, but source.npy has 600$"),
        ((1, 2, 3), {}, "two lists"),
        (7, {}, "this int"),
        ([[1, 2], [3]], {}, "cannot be read"),
        ("absent.npy", {}, "No such file"),
        (IDS, {"deck": "a.npy"}, "first argument"),
        (IDS, {"offsets": [0, 601]}, "601"),
        (IDS, {"kernal": "Gather"}, "the nearest is --kernel$"),
        (IDS, {"like": np.empty((500, 3), np.float16)}, "6 bytes"),
        (IDS, {"like": [1.0]}, "this list"),
        (IDS, {"benchmark_out_format": "csv"}, "to_pandas"),
    ],
)
def test_bad_input(indices, keywords, message):
    with pytest.raises(ValueError, match=message):
        sb.run(indices, **keywords)
