"""Floats, 32-bit indices, rows, fields, bags and tables, from the flags to the counters."""

import json

import numpy as np
import pytest

from harness import BACKENDS, BENCH, FAST, names, result, rows, run, write_deck

ONCE = ["--allocator=default", "--benchmark_dry_run", *FAST]
ON_OPENMP = ["--backend=openmp", *ONCE]


def test_a_table_has_the_contracts_name():
    flags = ["--kernel=GatherSum", "--rows=1e7", "--zipf=1.150", "--elements=655360", "--bag=20"]
    assert names(
        "--backend=openmp", "--allocator=default", *flags, "--type=F32", "--width=128"
    ) == [
        "GatherSum/OpenMP/default/table/bag:20/rows:10000000/type:f32/width:128/zipf:1.15"
        "/n:655360/vec:0/block:0/manual_time"
    ]


def test_a_shape_replaces_no_sweep_and_its_default_renames_nothing():
    quick = ["--backend=openmp", "--sweep=quick", "--kernel=scatter"]
    assert names(*quick, "--type=f64", "--width=1", "--index=i64") == names(*quick)
    assert names(*quick, "--fields=3") == [
        name.replace("uniform/", "uniform/fields:3/") for name in names(*quick)
    ]


@pytest.mark.parametrize("backend", BACKENDS)
def test_bytes_follow_the_shape(backend):
    shape = ["--type=f32", "--index=i32", "--width=3", "--fields=2", "--bag=7", "--impl=plain"]
    flags = ["--kernel=gather,gsadd,gathersum", "--elements=100", *shape]
    found = rows(f"--backend={backend}", *flags, *ONCE)
    assert [(row["bytes_moved"], row["index_bytes"]) for row in found] == [
        (200 * 24, 400),
        (200 * 24, 800),
        ((100 + 15) * 24, 400),
    ]
    for row in found:
        assert row["items_per_second"] == pytest.approx(100e9 / row["real_time"])


def test_an_access_takes_one_threads_time():
    one, two = rows(*ON_OPENMP, "--kernel=gather", "--elements=1000", "--threads=1,2")
    assert one["ns_per_access"] == pytest.approx(one["real_time"] / 1000)
    assert two["ns_per_access"] == pytest.approx(two["real_time"] / 500)


def test_a_decks_keys_shape_its_entries_and_flags_override_them(tmp_path):
    entries = [
        {"kernel": "GSAdd", "pattern": [0, 2, 2], "fields": 3, "index": "i32", "count": 1},
        {"pattern": [0, 2, 2], "bag": 2, "type": "f32", "count": 1},
    ]
    deck = f"--deck={write_deck(tmp_path, entries)}"
    add, bags = rows(deck, *ON_OPENMP)
    assert "/d.0/fields:3/index:i32/" in add["name"]
    assert (add["bytes_moved"], add["index_bytes"]) == (2 * 3 * 24, 12)  # one list, read once
    assert (bags["name"].split("/")[0], bags["bytes_moved"]) == ("GatherSum", (3 + 2) * 4)
    assert "/d.0/index:i32/" in names(deck, "--fields=1")[0]


def test_adds_are_atomic_only_where_two_workers_can_meet():
    flags = ["--kernel=scatteradd", "--rows=10", "--elements=9000", "--threads=1,2"]
    assert ["atomic" in row["label"] for row in rows(*flags, *ON_OPENMP)] == [False, True]


def test_indices_that_do_not_fit_are_skipped_and_int32_files_run_as_such(tmp_path):
    deck = write_deck(tmp_path, [{"pattern": [0, 1]}, {"pattern": [2**31, 2**31 + 1]}])
    report = result(f"--deck={deck}", "--index=i32", *ON_OPENMP)
    assert "does not fit in 32 bits" in report["not_measured"][0]["reason"]
    np.save(tmp_path / "ids.npy", np.arange(9, dtype="int32"))
    for flags, size in (([], 4), (["--index=i64"], 8)):
        row = result(f"--deck={tmp_path / 'ids.npy'}", *ON_OPENMP, *flags)["benchmarks"][0]
        assert (row["index_bytes"], "index:i32" in row["name"]) == (9 * size, size == 4)


def test_export_says_what_it_drops(tmp_path):
    flags = ["--kernel=gathersum", "--rows=50", "--elements=30", "--bag=3", "--type=f32"]
    said = run(BENCH, *flags, f"--export-deck={tmp_path / 'd.json'}").stderr
    assert all(word in said for word in ["no GatherSum", "--bag=3", "--type=f32"])
    (entry,) = json.loads((tmp_path / "d.json").read_text())
    assert (entry["kernel"], len(entry["pattern"]), "type" in entry) == ("Gather", 30, False)


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--kernel=gather --bag=4", "it is for GatherChain, GatherSum, SpMV"),
        ("--kernel=muscl --type=f32", "means nothing for Muscl"),
        ("--kernel=copy --zipf=1", "not an axis of Copy"),
        ("--type=f16", "none of f64, f32"),
        ("--width=16385", "16384"),
        ("--fields=33", "32"),
        ("--zipf=-1", "not from 0"),
        ("--pattern=0 --rows=5", "replace the sweep"),
    ],
)
def test_what_makes_no_sense_is_refused_with_the_reason(flags, message):
    assert message in run(BENCH, *flags.split(), *ON_OPENMP, code=2).stderr
