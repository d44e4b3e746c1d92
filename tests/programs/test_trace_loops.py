"""A deck holds the program's own indices, whatever the language, compiler and thread count."""

import json
import random
import re
import shutil

import numpy as np
import pytest
from tracing import SOURCES, TRACE, build, compilers, needs_tracer, place, trace

from harness import FAST, rows, run

pytestmark = needs_tracer
ATOMIC = {"atomic", "count"}
LEVELS = pytest.mark.parametrize("level", ["-O0", "-O2", "-O3 -march=native -funroll-loops"])


def entry(kernel, pattern, type="f64", index="i32", **shape):
    lists = {"pattern": pattern}
    if isinstance(pattern, tuple):
        lists = {"pattern-gather": pattern[0], "pattern-scatter": pattern[1]}
    known = {"index": index} if index else {"computed": True}
    return {"kernel": kernel, "count": 1, "type": type} | known | shape | lists


def adding(expected, threads, is_atomic=False):
    if not expected["kernel"].endswith(("Add", "Count")):
        return expected
    if is_atomic or threads > 1:
        return expected | {"adds": "atomic" if is_atomic else "owned"}
    return expected | {"omp-threads": 1}


def pattern_of(found):
    return {key: value for key, value in found.items() if key not in ("name", "source", "weight")}


def check(folder, source, line, expected_from):
    build(*line.split(), SOURCES / source, "-o", folder / "loops", cwd=folder)
    for threads in (1, 2):
        traced = trace(folder / "loops", flags=["--top=50"], threads=threads)
        expected = {
            place(source, mark): adding(e, threads, mark in ATOMIC)
            for mark, e in expected_from(*traced.lists).items()
        }
        assert sorted(traced.entries) == sorted(expected), traced.table
        for line_, found in traced.entries.items():
            assert "sample" not in found["name"]
            assert pattern_of(found) == expected[line_], (threads, line_)
            assert found["weight"] == 3, (threads, line_)
            assert line_ == f"{source}:{found['source']['line']}"
            assert found["source"]["file"] == str(SOURCES / source)
        assert f"on {threads} thread" in traced.table
    return traced


def in_c(own, other, ends, starts):
    return {
        "gather": entry("Gather", own),
        "simd": entry("Gather", own, "f32", "i64"),
        "fields": entry("Gather", own, fields=3),
        "members": entry("Gather", own, width=3),
        "structure": entry("Gather", own, width=3),
        "one_member": entry("Gather", [8 * i for i in own]),
        "rows": entry("Gather", own, width=16),
        "bags": entry("GatherSum", own[:-1], width=16, bag=4),
        "copied": entry("Gather", own, width=16),
        "shorts": entry("Gather", [i // 2 for i in own], "f32"),
        "csr": entry("SpMV", own, offsets=starts),
        "strided": entry("Gather", [8 * i for i in range(len(own))], index=None),
        "columns": entry("Gather", [8 * i + j for j in range(8) for i in range(300)], index=None),
        "computed": entry("Gather", [i * i % 4999 for i in range(len(own))], index=None),
        "quads": entry(
            "GatherSum",
            [e + e // 30 + k for e in range(900) for k in (0, 1, 32, 31)],
            fields=2,
            bag=4,
        ),
        "scatter": entry("Scatter", own),
        "add": entry("ScatterAdd", own),
        "atomic": entry("ScatterAdd", own),
        "count": entry("Count", own, "f32"),
        "both": entry("GS", (own, other)),
        "push": entry("GSAdd", (own, other)),
        "edges": entry("GSAdd", ends, fields=3),
    }


@LEVELS
@compilers("gcc", "clang")
def test_c(tmp_path, compiler, level):
    traced = check(tmp_path, "loops.c", f"{compiler} {level} -fopenmp -Wall -Werror", in_c)
    assert (
        "2-byte elements are replayed as f32" in traced.entries[place("loops.c", "shorts")]["name"]
    )
    for mark, row in {
        "gather": "gathers +read +8 +irregular +3[0-9.]+ KiB",
        "strided": "gathers +read +8 +strided +375.1 KiB",
        "scatter": "scatters +write +8 +irregular",
        "atomic": "scatters +update +8 +irregular",
    }.items():
        assert re.search(rf"% +9003 +{place('loops.c', mark)} +{row}", traced.table), traced.table
    lines = place("loops.c", "first_end") + place("loops.c", "second_end").replace("loops.c:", "-")
    assert re.search(rf"% +54018 +{lines} +scatters +update", traced.table), traced.table


@compilers("gcc")
def test_a_deck_of_arrays_replays_as_its_json_does(tmp_path, compiler):
    build(compiler, "-O2", "-fopenmp", SOURCES / "loops.c", "-o", tmp_path / "loops")
    replays = []
    for deck in (tmp_path / "app.json", tmp_path / "app.npz"):
        run(TRACE, "run", "-o", deck, "--", tmp_path / "loops", env={"OMP_NUM_THREADS": 1})
        flags = [f"--deck={deck}", "--backend=openmp", "--impl=plain", "--benchmark_dry_run", *FAST]
        replays.append([(row["name"], row["case"]["digest"]) for row in rows(*flags)])
    assert replays[0] == replays[1]
    with np.load(tmp_path / "app.npz") as arrays:
        first = json.loads(arrays["deck.json"])[0]
        in_json = json.loads((tmp_path / "app.json").read_text())[0]
        assert list(arrays[first["pattern"]]) == in_json["pattern"]


@LEVELS
@compilers("g++", "clang++")
def test_cxx(tmp_path, compiler, level):
    def expected(own):
        updates = {mark: entry("ScatterAdd", own) for mark in ("add", "library")}
        return {"gather": entry("Gather", own), "atomic": entry("Count", own)} | updates

    traced = check(tmp_path, "loops.cpp", f"{compiler} {level} -std=c++17", expected)
    assert all(found["name"].endswith(" sweep") for found in traced.entries.values())
    assert not re.search(r"\.h:\d", traced.table)


LISTS = {
    "random": lambda i, draw: draw(72_000),
    "nearly sorted": lambda i, draw: i // 3 + draw(2),
    "periodic": lambda i, draw: i % 1000 * 3,
    "evenly spaced": lambda i, draw: 5 + 2 * i,
    "a structured mesh": lambda i, draw: i // 4 + i // 400 + i % 4 // 2 * 101 + i % 2,
    "one hot cell": lambda i, draw: 7 if draw(10) else draw(72_000),
}


@compilers("gcc", "clang")
def test_any_list_under_any_schedule(tmp_path, compiler):
    build(compiler, "-O3", "-fopenmp", SOURCES / "lists.c", "-o", tmp_path / "lists")
    kernels = {"add": "ScatterAdd", "csr": "GatherSum", "triangles": "GSAdd", "corners": "Scatter"}
    for name, index in LISTS.items():
        draw = random.Random(1).randrange
        own = [index(i, draw) for i in range(72_000)]
        text = " ".join(map(str, [len(own), *own]))
        expected = {
            place("lists.c", mark): adding(entry(kernel, own), 3)
            for mark, kernel in kernels.items()
        }
        for schedule in ("static", "dynamic,100", "guided"):
            traced = trace(tmp_path / "lists", threads=3, schedule=schedule, input=text)
            expected[place("lists.c", "csr")]["offsets"] = traced.lists[0]
            found = {line: pattern_of(each) for line, each in traced.entries.items()}
            is_right = found == expected  # pytest would take minutes to compare the lists
            assert is_right, f"{name}, {schedule}\n{traced.table}"


@pytest.mark.parametrize("shares", ["0 1 3", "1 0 3", "0 0 1", "1 1 1"])
def test_a_thread_that_runs_on_briefly_into_a_swapped_array(tmp_path, shares):
    build("gcc", "-O2", "-fopenmp", SOURCES / "shares.c", "-o", tmp_path / "shares")
    traced = trace(tmp_path / "shares", *shares.split(), threads=2)
    found = traced.entries[place("shares.c", "scatter")]["pattern"]
    assert np.array_equal(found, traced.lists[0])


def test_a_sort_does_not_fill_the_deck(tmp_path):
    (tmp_path / "sort.cpp").write_text(
        "#include <algorithm>\n#include <cstdlib>\n"
        "int main() { int* a = new int[9999]; std::generate(a, a + 9999, std::rand);\n"
        "  std::sort(a, a + 9999); return a[0] > a[1]; }\n"
    )
    build("g++", "-O2", "sort.cpp", cwd=tmp_path)
    run(TRACE, "run", "-o", "d.json", "./a.out", cwd=tmp_path)
    assert (tmp_path / "d.json").read_text().count("sort.cpp:4 main") == 2


@LEVELS
@compilers("gfortran")
def test_fortran(tmp_path, compiler, level):
    def expected(own):
        return {
            "gather": entry("Gather", own),
            "fields": entry("Gather", own, fields=2),
            "rows": entry("Gather", own, width=3),
            "add": entry("ScatterAdd", own),
            "atomic": entry("ScatterAdd", own),
            "section": entry("Gather", own, "f32"),
        }

    check(tmp_path, "loops.f90", f"{compiler} {level} -fopenmp -Werror", expected)


def test_every_entry_replays_under_its_name(tmp_path):
    source = shutil.copy(SOURCES / "loops.c", tmp_path / 'a"b\\é.c')
    build("gcc", source, "-o", tmp_path / "loops")
    entries = trace(tmp_path / "loops", flags=["--top=50"]).entries
    flags = ["--backend=openmp", "--impl=plain", "--pages=base", "--allocator=default", *FAST]
    replayed = rows(f"--deck={tmp_path}/loops.json", *flags)
    assert len(entries) == 22
    assert sorted(row["name"].split("/")[0] for row in replayed) == sorted(
        found["kernel"] for found in entries.values()
    )
    assert all(found["name"].startswith('a"b\\é.c:') for found in entries.values())
