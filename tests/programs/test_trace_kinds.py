"""An entry is the loop that the program has: its kernel, its rows, its lists and its place."""

import re
import sys

import pytest
from tracing import SOURCES, TRACE, build, compilers, needs_tracer, place, trace

from harness import FAST, needs, rows, run, strict_json

pytestmark = needs_tracer
PRELUDE = "#include <stdlib.h>\nenum { n = 5000 };\nint g[n]; double s[n], t[n];\n"
FILL = "for (int i = 0; i < n; ++i) g[i] = rand() % n;"


def deck_of(folder, *command):
    done = run(TRACE, "run", "-o", "d.json", *command, cwd=folder, env={"OMP_NUM_THREADS": 2})
    return strict_json((folder / "d.json").read_text()), done


@pytest.mark.parametrize("level", ["-O0", "-O2"])
@compilers("gcc", "clang")
def test_sums_chains_and_counts(tmp_path, compiler, level):
    build(compiler, level, SOURCES / "kinds.c", "-o", tmp_path / "kinds")
    traced = trace(tmp_path / "kinds", flags=["--function=sums,chains,counting,appending,on_*"])
    own, starts = traced.lists
    inner = [0, *(start for start in starts if 0 < start < len(own)), len(own)]
    expected = {
        "in_memory": {"kernel": "SpMV", "pattern": own, "offsets": inner},
        "in_registers": {"kernel": "GatherSum", "pattern": own, "offsets": starts},
        "total": {"kernel": "GatherSum", "pattern": own, "offsets": [0, len(own)]},
        "search": {"kernel": "GatherChain", "computed": True, "bag": 12},
        "pointers": {"kernel": "GatherChain", "computed": True, "width": 2},
        "walk": {"kernel": "GatherChain", "computed": True, "bag": 10},
        "histogram": {"kernel": "Count", "pattern": own, "omp-threads": 1},
        "shifted": {"kernel": "Count", "computed": True},
        "buckets": {"kernel": "Count", "computed": True},
        "integers": {"kernel": "ScatterAdd", "pattern": own},
        "reals": {"kernel": "Count", "type": "f64"},
        "cursor": {"kernel": "Count", "computed": True},
        "append": {"kernel": "Scatter", "computed": True},
        "stack": {"kernel": "Gather", "pattern": own},
    }
    assert sorted(traced.entries) == sorted(place("kinds.c", m) for m in expected), traced.table
    for mark, keys in expected.items():
        found = traced.entries[place("kinds.c", mark)]
        assert {key: found.get(key) for key in keys} == keys, mark
        assert found["weight"] == 3, mark
        assert found.get("computed") == keys.get("computed"), mark
    assert len(traced.entries[place("kinds.c", "pointers")]["offsets"]) == 257
    assert "outside the functions and files chosen" in " ".join(traced.table.split())
    replayed = rows(f"--deck={tmp_path}/kinds.json", "--backend=openmp", "--impl=plain", *FAST)
    assert {row["name"].split("/")[0] for row in replayed} == {
        keys["kernel"] for keys in expected.values()
    }


@pytest.fixture(scope="module")
def phases(tmp_path_factory):
    program = tmp_path_factory.mktemp("phases") / "phases"
    build("g++", "-O2", "-fopenmp", SOURCES / "phases.cpp", "-o", program)
    return program


def lists_and_weights(phases, *arguments):
    deck, done = deck_of(phases.parent, "--function=gather", phases, *arguments)
    lists = [[int(word) for word in line.split()] for line in done.stdout.splitlines()]
    return [(lists.index(entry["pattern"]), entry["weight"]) for entry in deck]


@pytest.mark.parametrize("sweeps", [2, 40])
def test_each_list_of_a_loop_has_an_entry(phases, sweeps):
    found = lists_and_weights(phases, "static", sweeps, 1600, 80000, 8000)
    assert found == [(1, 2 * sweeps), (2, 2 * sweeps), (0, 2 * sweeps)]


@pytest.mark.parametrize("how", ["tasks", "async"])
def test_tasks_give_one_sweep_whatever_their_order(phases, how):
    for _ in range(5):
        assert lists_and_weights(phases, how, 5, 20000) == [(0, 10)]


HEADERS = {
    "mesh.hpp": "inline double at(const double* s, int i) {\n  return s[i];\n}\n"
    "inline void sweep(const int* g, const double* s, double* t, int n) {\n"
    "  for (int i = 0; i < n; ++i) t[i] = at(s, g[i]);\n}\n",
    "far/lib/src/core/ops.h": "[[gnu::noinline]] inline void put(int* g, double* t, int n) {\n"
    "  for (int i = 0; i < n; ++i) t[g[i]] = i;\n}\n",
}


@pytest.mark.parametrize("level", ["-O0", "-O2"])
@compilers("g++", "clang++")
def test_a_place_is_the_line_of_the_users_loop(tmp_path, compiler, level):
    for name, text in HEADERS.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    (tmp_path / "app.cpp").write_text(
        "".join(f'#include "{name}"\n' for name in HEADERS)
        + f"{PRELUDE}int main() {{ {FILL}\n  sweep(g, s, t, n);\n  put(g, t, n);\n}}\n"
    )
    build(compiler, level, "app.cpp", cwd=tmp_path)

    def places(*flags):
        return sorted(entry["name"] for entry in deck_of(tmp_path, *flags, "./a.out")[0])

    assert places() == ["app.cpp:8 main", "mesh.hpp:5 sweep"]
    assert places("--function=at") == places("--function=sweep") == ["mesh.hpp:5 sweep"]
    assert places("--function=put") == places("--file=ops.h") == ["app.cpp:8 main"]


@needs("clang-22")
def test_an_atomic_add_of_reals_in_one_instruction(tmp_path):
    (tmp_path / "app.c").write_text(
        f"{PRELUDE}int main(void) {{ {FILL}\n"
        "  for (int i = 0; i < n; ++i) __atomic_fetch_add(&t[g[i]], s[i], __ATOMIC_RELAXED);\n"
        "  exit(0);\n}\n"
    )
    build("clang-22", "-O2", "-Werror", "app.c", cwd=tmp_path)
    ((found,), _) = deck_of(tmp_path, "./a.out")
    assert (found["kernel"], found["adds"], len(found["pattern"])) == ("ScatterAdd", "atomic", 5000)


def test_small_local_arrays_are_counted_as_left_out(tmp_path):
    (tmp_path / "app.c").write_text(
        f"{PRELUDE}int main(void) {{ {FILL} double local[100] = {{g[0]}};\n"
        "  for (int i = 0; i < n; ++i) t[i] = local[g[i] % 100];\n}\n"
    )
    build("gcc", "app.c", cwd=tmp_path)
    deck, done = deck_of(tmp_path, "./a.out")
    assert deck == []
    assert re.search(r"left out: 500\d to arrays of under 4 KiB on the stack", done.stderr)
    assert "The accesses that were looked at are contiguous" in done.stderr


def test_a_gather_among_many_other_accesses_is_counted_as_left_out(tmp_path):
    (tmp_path / "app.c").write_text(
        f"{PRELUDE}int main(void) {{ {FILL}\n"
        "  for (int i = 0; i < n; ++i) { double c = s[g[i]];\n"
        "    for (int k = 0; k < 999; ++k) t[k] += c; }\n}\n"
    )
    build("gcc", "app.c", cwd=tmp_path)
    deck, done = deck_of(tmp_path, "./a.out")
    assert deck == [] and "5000 irregular ones" in " ".join(done.stderr.split())


def test_a_library_that_is_opened_again_keeps_its_logs(tmp_path):
    build("gcc", "-O2", "-shared", "-fPIC", SOURCES / "steps.c", "-o", "libs.so", cwd=tmp_path)
    script = """
import _ctypes
from ctypes import *
cells = (c_double * 99)(), (c_double * 99)()
indices = (c_int * 99)(*(i * i % 97 for i in range(99)))
for _ in range(2000):
    library = CDLL("./libs.so")
    library.step(99, indices, *cells)
    _ctypes.dlclose(library._handle)
"""
    ((found,), done) = deck_of(tmp_path, "--max-memory=2Mi", sys.executable, "-c", script)
    assert (found["pattern"], found["weight"]) == ([i * i % 97 for i in range(99)], 2000)
    assert "sites are missing" not in done.stderr


def test_a_response_file_may_hold_the_whole_line(tmp_path):
    (tmp_path / "inner").write_text(f"-c\n'{SOURCES}/steps.c'")
    (tmp_path / "flags").write_text('-O2 @inner -o "an object.o"\r\n')
    assert build("gcc", "@flags", cwd=tmp_path).stderr == ""
    run("gcc", "an object.o", "-o", "app", cwd=tmp_path)
    traced = trace(tmp_path / "app", 99, 2)
    assert traced.entries[place("steps.c", "gather")]["pattern"] == traced.lists[0]
