"""`gate` on two profiles."""

import json
from pathlib import Path

import pytest
from samples import ROOT, rows, uniform, write

FORMAT_1 = ROOT / "tests/profiler/format_1.json"


def profile(path, sectors, wavefronts=None, file="k.cu", kernel="k", grid=1, **keys):
    def accesses(kind, counts):
        return [
            {"kernel": kernel, "ptx_line": 9, "source": {"file": file, "line": line}, kind: count}
            for line, count in counts.items()
        ]

    document = json.loads(FORMAT_1.read_text())
    document["launches"].append({"kernel": kernel, "grid": [grid, 1, 1], "block": [32, 1, 1]})
    document["accesses"] += accesses("sectors", sectors)
    if wavefronts is not None:
        document["shared_accesses"] = accesses("wavefronts", wavefronts)
    Path(path).write_text(json.dumps(document | keys))
    return path


def test_a_profile_of_format_1_passes_against_itself(run):
    outcome = run("gate", FORMAT_1, FORMAT_1)
    assert (outcome.code, outcome.err) == (0, "")
    assert "same       1.000  exact               lookup/sectors  (48)" in outcome.out


@pytest.mark.parametrize(
    ("sectors", "place"),
    [
        ({3: 900, 4: 400, 5: 100}, "k.cu:4, 100 to 400"),
        ({4: 900, 5: 400, 6: 100}, "k.cu:5, 100 to 400"),
        ({2: 300, 4: 900, 5: 100, 6: 100}, "k.cu:2, 0 to 300"),
    ],
)
def test_the_line_that_rose_is_named_even_if_lines_moved(run, sectors, place):
    profile("old", {3: 900, 4: 100, 5: 100}, file="/a/k.cu")
    outcome = run("gate", "old", profile("new", sectors), "--markdown=m.md")
    assert outcome.code == 1
    assert f"k/sectors  (1100 to 1400; most at {place})" in outcome.out
    assert "FAILED: 1 slower (k), 1 same" in Path("m.md").read_text()
    assert run("gate", "old", "new", "--threshold=30").code == 0
    assert run("gate", "old", "new", "--filter=lookup").code == 0


@pytest.mark.parametrize(("before", "code"), [({7: 32}, 1), ({}, 1), ({7: 2048}, 0)])
def test_wavefronts_count_too(run, before, code):
    outcome = run("gate", profile("a", {3: 8}, before), profile("b", {3: 8}, {7: 1024}), "--json=v")
    assert outcome.code == code
    assert ("most at k.cu:7" in outcome.out) == json.loads(Path("v").read_text())["failed"] == code


def test_long_names_pair_in_full_and_are_shown_short(run):
    kernels = [{"kernel": name, "label": "k<...>", "launches": 1} for name in ("lookup", "k<int>")]
    old = profile("old", {3: 8}, kernel="k<int>", kernels=kernels)
    new = profile("new", {3: 16}, kernel="k<int>", kernels=kernels, file="/b/../k.cu")
    assert "k<...> #2/sectors  (8 to 16; most at /k.cu:3," in run("gate", old, new).out


def test_what_cannot_be_compared_is_told(run):
    outcome = run("gate", profile("old", {3: 8}), profile("new", {3: 8}, {7: 64}, grid=2))
    assert outcome.code == 0
    assert "old has no wavefronts" in outcome.err
    assert "the launches differ in 1 kernel, first k" in outcome.err
    outcome = run("gate", "old", profile("new", {3: 8}, kernel="renamed"))
    assert (outcome.code, "k  (missing from the new profile)" in outcome.out) == (1, True)
    assert "no old counts for 1 kernel, first renamed" in outcome.err


def test_launches_past_the_listed_ones_are_counted(run):
    for name, launches in (("old", 20_000), ("new", 30_000)):
        profile(name, {3: 8}, kernels=[{"kernel": "k", "launches": launches}])
    assert "the launches differ in 1 kernel, first k" in run("gate", "old", "new").err


def newer(path, sectors, wavefronts=0, rounds=0, unsure=0, launches=1, **keys):
    """A profile of format 2, of one kernel."""

    def access(line, **counts):
        source = {"file": "k.cu", "line": line}
        return {"kernel": "k", "source": source, "atomic_rounds": 0} | counts

    document = {
        "format": "spatter_profile",
        "format_version": 2,
        "kernels": [{"kernel": "k", "launches": launches}],
        "launches": [{"kernel": "k", "grid": [1, 1, 1], "block": [32, 1, 1]}],
        "accesses": [access(3, sectors=sectors), access(4, sectors=0, atomic_rounds=rounds)],
        "shared_accesses": [
            access(7, wavefronts=wavefronts),
            access(8, wavefronts=unsure, unsure=True),
        ],
    }
    Path(path).write_text(json.dumps(document | keys))
    return path


@pytest.mark.parametrize(
    ("new", "code", "words"),
    [
        ({"sectors": 50, "rounds": 100}, 0, "faster"),
        ({"sectors": 50, "rounds": 3200}, 1, "most at k.cu:4, 100 to 3200"),
        ({"sectors": 50, "rounds": 101}, 0, "100 to 50, but its atomic_rounds rose"),
        ({"sectors": 20, "rounds": 20, "launches": 2}, 0, "but it has 2 launches for 10"),
        ({"sectors": 200, "rounds": 20, "launches": 2}, 1, "100 to 200"),
    ],
)
def test_a_fall_is_a_gain_only_if_nothing_rose_and_no_launch_is_missing(run, new, code, words):
    old = newer("old", 100, rounds=100, launches=10)
    outcome = run("gate", old, newer("new", **{"launches": 10} | new))
    assert (outcome.code, words in outcome.out) == (code, True)
    assert ("faster" in outcome.out) == (words == "faster")


@pytest.mark.parametrize(
    ("old", "new", "verdict"),
    [
        ((128, 512), (128, 512), "same"),
        ((128, 512), (256, 0), "unsure"),
        ((256, 0), (128, 512), "unsure"),
        ((128, 512), (1024, 512), "slower"),
        ((128, 8), (1024, 16), "slower"),
    ],
)
def test_accesses_that_ptxas_may_merge_decide_nothing(run, old, new, verdict):
    paths = [newer(name, 8, sure, unsure=rest) for name, (sure, rest) in (("a", old), ("b", new))]
    (line,) = (line for line in run("gate", *paths).out.splitlines() if "k/wavefronts" in line)
    assert line.split()[0] == verdict
    assert ("ptxas may merge the accesses at k.cu:8" in line) == (verdict == "unsure")


def test_counts_that_changed_their_meaning_are_not_compared(run):
    old, new = profile("old", {3: 8}, {7: 640}), newer("new", 4, 256, rounds=64)
    for pair in ((old, new), (new, old)):
        outcome = run("gate", *pair, "--filter=^k$", "--threshold=200")
        assert (outcome.code, "k/wavefronts" in outcome.out) == (0, False)
        assert "old is from a release that counts apart the shared accesses" in outcome.err
        assert "old has no atomic_rounds" in outcome.err
    assert (
        "8 to 4, but its wavefronts are not compared" in run("gate", old, new, "--filter=^k$").out
    )


def test_a_refused_launch_is_named(run):
    refused = [{"kernel": "k", "cause": "too many threads"}]
    outcome = run("gate", newer("a", 8), newer("b", 2, complete=False, refused_launches=refused))
    assert outcome.code == 2
    assert "b: a launch of k was refused (too many threads)" in outcome.err


def test_bad_input(run):
    write("r.json", rows(uniform(), 4))
    for arguments, cause in (
        (["r.json"], "r.json is a result of spatter_bench"),
        ([profile("bad", {3: -1})], "bad: accesses[3]: 'sectors' should be a number"),
        ([profile("cut", {3: 8}, complete=False)], "cut: the profiled run did not finish"),
        ([FORMAT_1, "--history=."], "--history is for times"),
        ([FORMAT_1, "--filter=absent"], "no kernel pairs"),
    ):
        outcome = run("gate", FORMAT_1, *arguments)
        assert outcome.code == 2
        assert cause in outcome.err
