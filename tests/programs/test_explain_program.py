"""--explain on the deck of a whole program."""

import json
import random

import numpy as np
import pytest

from harness import BENCH, FAULTY, STANDIN, result, run, write_deck

ACCESSES = 1000
# On the planted clock a replay takes this long. It is 3x as fast on huge pages, and 2x with floats.
REPLAY = 1e-4
INDICES = random.Random(1).choices(range(500), k=ACCESSES)


def entry(line, **keys):
    source = {"file": "/src/app.c", "line": line, "function": f"f{line}"}
    return {"pattern": INDICES, "count": 1, "source": source} | keys


class Explained:
    def __init__(self, folder, entries, *flags, fault="model", env=None):
        deck, out = write_deck(folder, entries, "app.json"), folder / "r.json"
        quick = ["--backend=openmp", "--stream=10000", "--benchmark_min_time=3x"]
        self.text = run(
            *(FAULTY, f"--deck={deck}", "--explain", f"--benchmark_out={out}", *quick, *flags),
            env={"FAULT": fault, "OMP_NUM_THREADS": 2} | (env or {}),
        ).stdout
        assert max(map(len, self.text.splitlines())) <= 100
        self.summary = " ".join(self.text.partition("Summary of app")[2].split())
        self.document = json.loads(out.read_text())
        self.loops = {e["source"]["line"]: e for e in self.document["explanations"] if e["source"]}

    def changes(self, line):
        return {change["change"]: change for change in self.loops[line]["changes"]}

    def rows(self, number):
        return [row for row in self.document["benchmarks"] if f"/app.{number}/" in row["name"]]


@pytest.fixture
def explain(tmp_path):
    return lambda *arguments, **options: Explained(tmp_path, *arguments, **options)


def test_the_program_saves_what_the_replay_saves_and_no_more_than_its_loop_takes(explain):
    found = explain(
        [
            entry(1, share=0.15, seconds=REPLAY / 1.25),
            entry(2, share=0.6, seconds=REPLAY / 0.75),
            entry(3, share=0.04, seconds=REPLAY),
            entry(4, share=0.02, seconds=REPLAY),
        ]
    )
    assert list(found.loops) == [2, 1, 3]
    assert [(e["share"], e["replay_over_real"], e["withheld"]) for e in found.loops.values()] == [
        (0.6, pytest.approx(0.75), None),
        (0.15, pytest.approx(1.25), None),
        (0.04, pytest.approx(1), None),
    ]
    assert found.changes(2)["huge-pages"]["program_speedup"] == pytest.approx(1 / 0.7)
    assert found.changes(1)["huge-pages"]["program_speedup"] == pytest.approx(1 / 0.9)
    (skipped,) = found.document["not_measured"]
    assert "/app.3/" in skipped["name"] and "2.0% of the time" in skipped["reason"]
    in_order = [
        "1.43x huge-pages 60% app.c:2 in f2 (app.1)",
        "1.11x huge-pages 15% app.c:1 in f1 (app.0)",
        "Only if the algorithm allows it",
        "1.29x f32 60% app.c:2",
        "Little to gain in app.c:3 in f3 (app.2), with 4.0%",
        "Skipped: 1 entry under 3%",
        "19% of its time outside",
    ]
    places = [found.summary.index(words) for words in in_order]
    assert places == sorted(places) and "at most" not in found.summary
    assert "Footprint" not in found.text


@pytest.mark.parametrize(
    ("ratio", "reason"), [(1.6, "takes 1.60x the real loop's time"), (0.4, "explains only 40%")]
)
def test_a_replay_that_is_unlike_its_loop_gives_no_advice(explain, ratio, reason):
    found = explain([entry(1, share=0.9, seconds=REPLAY / ratio)])
    assert reason in found.loops[1]["withheld"] and reason in found.summary
    assert (found.loops[1]["limit"], found.changes(1), len(found.rows(0))) == (None, {}, 1)
    assert "There is no advice" in found.summary and "nothing to gain" not in found.summary


def test_it_can_say_that_there_is_nothing_to_gain(explain):
    found = explain([entry(1, share=0.01, seconds=REPLAY), entry(2, share=0.02, seconds=REPLAY)])
    assert list(found.loops) == [2] and "There is nothing to gain" in found.summary


def test_without_real_times_a_gain_is_a_bound(explain):
    found = explain([entry(1, weight=2), entry(2, weight=90), entry(3, weight=8)])
    assert list(found.loops) == [2, 3] and len(found.rows(0)) == 1
    assert "at most 2.50x huge-pages 90% app.c:2" in found.summary
    assert "estimated from the entries' weighted times" in found.summary
    assert not {"share", "replay_over_real"} & found.loops[2].keys()
    assert "program_speedup" not in found.changes(2)["huge-pages"]


def test_a_small_loop_does_not_speak_for_one_whose_advice_is_withheld(explain):
    found = explain([entry(1, share=0.7, seconds=REPLAY * 9), entry(2, share=0.04, seconds=REPLAY)])
    assert "in the 4.0% of the time that was tried" in found.summary
    assert "nothing to gain" not in found.summary


@pytest.mark.parametrize("flag", ["--pattern-size=100", "--threads=2", "--kernel=scatter"])
def test_the_real_time_is_not_held_against_another_loop(explain, flag):
    timed = entry(1, share=0.6, seconds=REPLAY, kernel="Gather", **{"omp-threads": 1})
    found = explain([timed], flag)
    assert "replay_over_real" not in found.loops[1] and "at most 1.67x" in found.summary
    assert "replay_over_real" in explain([timed], "--threads=1", "--kernel=gather").loops[1]


@pytest.mark.skipif(not STANDIN.exists(), reason="CUDA is not built")
def test_a_cpus_time_is_not_held_against_a_gpu(tmp_path):
    deck = write_deck(tmp_path, [entry(1, share=0.6, seconds=1, pattern=INDICES[:64])])
    flags = [f"--deck={deck}", "--explain", "--benchmark_min_time=3x"]
    (found,) = result(*flags, "--stream=OpenMP:1e4,CUDA:1e4", program=STANDIN)["explanations"]
    assert "/OpenMP/" in found["name"] and found["withheld"]
    (found,) = result(*flags, "--backend=cuda", "--stream=1e4", program=STANDIN)["explanations"]
    assert "replay_over_real" not in found and found["changes"]


def test_a_timed_loop_has_a_thread_on_each_cpu_as_its_program_had(tmp_path):
    deck = write_deck(tmp_path, [entry(1, share=0.5, seconds=1), entry(2, share=0.5)])
    flags = [f"--deck={deck}", "--explain", "--stream=10000", "--benchmark_min_time=3x"]
    one_core = {"HWLOC_SYNTHETIC": "pack:1 l3:1(size=1048576) core:1 pu:2"}
    rows = result(*flags, "--backend=openmp", env=one_core)["benchmarks"]
    given = [row for row in rows if "change:" not in row["name"]]
    assert [round(row["ns_per_access"] * row["items_per_second"] / 1e9) for row in given] == [2, 1]


def test_the_program_pays_for_a_reordering_once(explain):
    found = explain([entry(1, share=0.6, seconds=REPLAY, weight=10**4)], fault="order-model")
    sort = found.changes(1)["sort"]
    saved = 0.6 * (1 - 1 / sort["speedup"]) * (1 - sort["passes_to_pay"] / 10**4)
    assert sort["needs"] is None and sort["program_speedup"] == pytest.approx(1 / (1 - saved))


def test_the_terms_of_a_long_sum_are_sorted_within_it(tmp_path):
    terms = INDICES * 10
    deck = write_deck(tmp_path, [entry(1, pattern=terms, offsets=[0, 4500, len(terms)])])
    run(BENCH, f"--deck={deck}", "--explain", f"--export-permutations={tmp_path}")
    order = np.load(next(tmp_path.glob("*.sort.rows.npy")))
    assert [terms[place] for place in order] == sorted(terms[:4500]) + sorted(terms[4500:])
    assert set(order[:4500]) == set(range(4500))


def test_a_collection_of_patterns_has_each_explained_in_full(explain):
    found = explain([{"pattern": INDICES, "count": 99}, {"pattern": INDICES, "count": 1}])
    assert found.text.count("Footprint") == 2 and "at most" in found.summary


def test_only_what_can_be_done_is_offered(explain):
    found = explain(
        [
            entry(1, share=0.1),
            entry(2, share=0.1, computed=True),
            entry(3, share=0.1, kernel="GatherChain", bag=10),
            entry(4, share=0.1, kernel="Count", adds="owned"),
            entry(5, share=0.1, kernel="ScatterAdd", **{"omp-threads": 1}),
            entry(6, share=0.1, kernel="ScatterAdd", adds="atomic"),
        ]
    )
    ahead = {"sort", "renumber", "prefetch"}

    def offered(line, has_needs):
        names = {name for name, c in found.changes(line).items() if bool(c["needs"]) == has_needs}
        assert has_needs or {"huge-pages", "padded"} <= names
        return names - {"huge-pages", "padded"}

    assert [(offered(line, False), offered(line, True)) for line in range(1, 7)] == [
        (ahead | {"i32"}, {"f32"}),
        (set(), ahead | {"f32"}),
        (set(), {"f32"}),
        (ahead | {"i32"}, set()),
        (ahead | {"i32"}, {"f32"}),
        (ahead | {"i32", "private"}, {"f32", "owned"}),
    ]


def test_reordering_a_sample_stands_apart(explain):
    found = explain([entry(1), entry(2, sample=True)])
    for change in ("sort", "renumber"):
        assert found.changes(1)[change]["needs"] is None
        assert "sample" in found.changes(2)[change]["needs"]


def test_prefetch_takes_no_credit_for_its_unrolled_loop(explain):
    found = explain([entry(1), entry(2, computed=True, fields=2)], fault="loop-model")
    gains = {name: round(change["speedup"], 6) for name, change in found.changes(1).items()}
    assert (gains["prefetch"], gains["combined"]) == (3, 9)
    assert found.changes(2)["prefetch"]["speedup"] == pytest.approx(3)
    assert "combined" not in found.changes(2) and not found.document["not_measured"]


@pytest.mark.parametrize(
    ("mode", "flags", "is_offered"),
    [("[always] madvise", [], False), ("[always]", ["--pages=base"], True), ("[never]", [], True)],
)
def test_a_program_that_has_huge_pages_is_not_told_to_ask_for_them(
    explain, tmp_path, mode, flags, is_offered
):
    setting = tmp_path / "sys/kernel/mm/transparent_hugepage/enabled"
    setting.parent.mkdir(parents=True)
    setting.write_text(mode)
    found = explain([entry(1)], *flags, env={"SPATTER_SYSTEM_ROOT": tmp_path})
    assert ("huge-pages" in found.changes(1)) == is_offered


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({"share": 65}, "entry 1: key 'share': it is not from 0 to 1"),
        ({"share": "65%"}, "entry 1: key 'share': '65%' is not a number"),
        ({"share": 0.6}, "entry 1: key 'share': the shares so far add up to 1.1"),
        ({"seconds": -1}, "entry 1: key 'seconds': it is not from 0 to"),
        ({"computed": "maybe"}, "entry 1: key 'computed': 'maybe' is neither true nor false"),
    ],
)
def test_impossible_facts_of_the_program_are_refused(keys, cause, tmp_path):
    sound = {"pattern": [0, 1], "share": 0.5, "seconds": 1e-3, "computed": True}
    deck = write_deck(tmp_path, [sound, {"pattern": [0, 1], **keys}])
    assert cause in run(BENCH, f"--deck={deck}", code=2).stderr
