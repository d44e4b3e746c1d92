"""Results, advice, and the permutations."""

import json
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
import scipy.sparse
import spatter_bench as sb
from calls import IDS, ONCE, QUICK
from spatter_bench.arrays import is_on_gpu
from spatter_bench.request import Request


def test_a_result_prints_converts_and_saves():
    name = "<img src=x> & co"
    result = sb.run(IDS, name=name, notes=True, **ONCE)
    (row,) = result.rows
    assert f"{row['bytes_per_second'] / 1e9:.2f}" in str(result)
    assert "read indices.npy: 600 indices" in result.notes
    page = ElementTree.fromstring(result._repr_html_())
    assert name in page.text and page.text == str(result)
    frame = result.to_pandas()
    assert list(frame["case.title"]) == [name]
    assert list(frame["items_per_second"]) == [row["items_per_second"]]
    result.save("r.json")
    assert json.loads(Path("r.json").read_text())["benchmarks"] == [row]
    subprocess.run(["spatter_compare", "gate", "r.json", "r.json"], check=True)


def test_an_earlier_result_file_does_not_pass_for_this_calls():
    first = sb.run(IDS, benchmark_out="r.json", **ONCE)
    assert sb.run(IDS, benchmark_out="r.json", resume=True, **ONCE).rows == first.rows != []
    listed = sb.run(IDS, benchmark_out="r.json", benchmark_list_tests=True, **ONCE)
    assert listed.rows == [] and first.rows[0]["name"] in str(listed)
    with pytest.raises(ValueError, match="measured nothing"):
        listed.save("s.json")


def test_the_programs_warnings_are_pythons():
    with pytest.warns(UserWarning, match="300 threads share"):
        sb.run(IDS, threads=300, **ONCE)


def test_advice_is_the_files():
    advice = sb.explain((IDS, IDS[::-1]), like=np.empty((500, 2)), **QUICK)
    advice.save("r.json")
    (stored,) = json.loads(Path("r.json").read_text())["explanations"]
    assert (advice.limit, advice.evidence) == (stored["limit"], stored["evidence"])
    assert advice.withheld is None
    assert len(advice.changes) == len(stored["changes"]) > 3
    for change, keys in zip(advice.changes, stored["changes"], strict=True):
        assert keys.items() <= vars(change).items()
    assert list(advice.to_pandas()["speedup"]) == [change.speedup for change in advice.changes]
    assert all(change.change in str(advice) for change in advice.changes)


def test_of_two_devices_the_one_that_holds_like_is_meant():
    backends = {"OpenMP": "latency", "CUDA": "bandwidth"}
    document = {
        "benchmarks": [{"run_name": name, "case": {"backend": name}} for name in backends],
        "explanations": [
            {"name": n, "limit": limit, "changes": []} for n, limit in backends.items()
        ],
    }
    on_card = type("Tensor", (), {"device": "cuda:0"})
    for like, limit in ((None, "latency"), (IDS, "latency"), (on_card, "bandwidth")):
        advice = sb.Advice(json.dumps(document).encode(), "", "", Request(), is_on_gpu(like))
        assert advice.limit == limit


def digest_after(advice, change):
    (row,) = (row for row in advice.rows if row["case"]["options"].get("change") == change)
    return row["case"]["digest"]


def test_a_permutation_gives_the_list_that_was_timed():
    ids = IDS.copy()
    advice = sb.explain(ids, like=np.empty(700), **QUICK)
    ids.sort()  # the advice is of the list as it was
    elements = advice.permutation("renumber")
    assert sorted(elements) == list(range(700))
    changed = {"sort": IDS[advice.permutation("sort")], "renumber": elements.argsort()[IDS]}
    for change, indices in changed.items():
        assert sb.run(indices, **ONCE).rows[0]["case"]["digest"] == digest_after(advice, change)
    with pytest.raises(ValueError, match=r"choose one of .*'sort'"):
        advice.permutation("prefetch")


def test_a_matrix_keeps_its_empty_rows_and_columns():
    matrix = scipy.sparse.random(60, 90, 0.02, format="csr", random_state=1)
    matrix.resize(70, 100)
    advice = sb.explain(matrix, **QUICK)
    rows, columns = advice.permutation("renumber", of="rows"), advice.permutation("renumber")
    assert (sorted(rows), sorted(columns)) == (list(range(70)), list(range(100)))
    lengths = np.diff(matrix[rows].indptr)
    assert lengths[: np.count_nonzero(lengths)].all()


def test_a_deck_of_several_entries_needs_a_choice():
    lists = [[5, 1, 3], [9, 8, 7, 6]]
    Path("d.json").write_text(json.dumps([{"pattern": each, "count": 1} for each in lists]))
    advice = sb.explain("d.json", **QUICK)
    with pytest.raises(ValueError, match="2 explanations"):
        _ = advice.changes
    with pytest.raises(ValueError, match="2 permutations"):
        advice.permutation("sort")
    assert list(advice.permutation("sort", pattern="d.1")) == [3, 2, 1, 0]
