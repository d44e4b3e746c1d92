"""`ab` with builds that take turns pass by pass."""

import json
from pathlib import Path

import pytest
from fake_turns import Bench, Machine, write_fake_turns
from samples import uniform
from spatter_compare.gating.children import OutOfTime
from spatter_compare.gating.intervals import Verdict
from spatter_compare.gating.protocol import LiveBuild
from spatter_compare.gating.turns import take_turns

NAMES = [uniform(kernel, stride=s) for kernel in ("Gather", "Scatter") for s in (1, 2, 4)]
A, B = NAMES[0], NAMES[-1]
EVEN = dict.fromkeys(NAMES, 20)


class InProcess(LiveBuild):
    """The fake bench is its own child process, so that both share one machine."""

    def __init__(self, bench, is_late=lambda: False):
        self.is_late = is_late
        super().__init__(Path("/bin/sh"), [], 0)
        self._child, self.bench, self.cases = self, bench, list(bench.cases)

    def write_line(self, line):
        if line.startswith("open") and self.bench.open is None and self.is_late():
            raise OutOfTime
        self.line = json.dumps(self.bench.answer(line)).encode()

    def read_line(self):
        return self.line

    def messages(self):
        return []


def compare(old, new):
    return take_turns(InProcess(old), InProcess(new), 0.05, lambda _: None, lambda: old.machine.now)


def trial(seed, changes, **keys):
    machine = Machine(seed)
    return compare(Bench(machine, EVEN, **keys), Bench(machine, EVEN | changes, **keys))


def named(comparison, verdict):
    return [finding.name for finding in comparison.findings if finding.verdict is verdict]


def test_a_build_is_the_same_as_itself_on_a_machine_that_drifts():
    for seed in range(20):
        assert len(named(trial(seed, {}), Verdict.SAME)) == len(NAMES)


def test_a_slow_case_is_named_and_its_interval_holds_the_truth():
    for seed in range(20):
        (found,) = (f for f in trial(seed, {B: 22.4}).findings if f.verdict is not Verdict.SAME)
        assert (found.name, found.verdict) == (B, Verdict.SLOWER)
        assert found.interval.low < 1.12 < found.interval.high


@pytest.mark.parametrize("keys", [{"pages": 0.08}, {"variants": (1, 1.1, 1.2)}])
def test_luck_with_pages_or_with_the_trial_is_no_slowdown(keys):
    assert not any(trial(seed, {}, **keys).fails for seed in range(8))


def night(seed, changes, carried, seconds=40):
    """Within a budget, and with pages that differ so much that one night decides little."""
    machine = Machine(seed)
    benches = [Bench(machine, {A: 20} | own, pages=0.05) for own in ({}, changes)]
    builds = [InProcess(bench, lambda: machine.now > seconds) for bench in benches]
    return take_turns(*builds, 0.05, lambda _: None, lambda: machine.now, carried).findings[0]


@pytest.mark.parametrize(("time", "verdict"), [(20.3, Verdict.SAME), (21.5, Verdict.SLOWER)])
def test_evidence_from_night_to_night_decides_what_one_night_seldom_does(time, verdict):
    carried = {}
    alone = [night(seed, {A: time}, {}, 8).verdict for seed in range(24)]
    found = [night(seed, {A: time}, carried, 8).verdict for seed in range(24)]
    assert alone.count(Verdict.UNSURE) >= 20
    assert set(found) == {Verdict.UNSURE, verdict} and found.count(verdict) >= 12


def test_evidence_of_an_earlier_build_does_not_clear_a_slow_one():
    for seed in range(20):
        carried = {A: [0.99, 1.01] * 200}
        found = night(seed, {A: 22.4}, carried, 8)
        assert found.verdict is not Verdict.SAME and not found.is_cleared


def test_time_goes_to_the_case_that_might_be_slower():
    machine = Machine(1)
    old, new = Bench(machine, {A: 20, B: 20}), Bench(machine, {A: 20 / 1.05, B: 21})
    builds = [InProcess(bench, lambda: machine.now > 100) for bench in (old, new)]
    take_turns(*builds, 0.05, lambda _: None, lambda: machine.now)
    assert old.heard.count(f"open {B}") > 5 * old.heard.count(f"open {A}")


def test_evidence_grows_in_its_file_and_no_other_file_is_taken_for_it(run):
    write_fake_turns("good", {A: 4})
    for count in (6, 12):
        assert run("ab", "good", "good", "--threshold=200", "--evidence=e.json").code == 0
        assert len(json.loads(Path("e.json").read_text())["cases"][A]) == count
    Path("other.json").write_text("{}")
    assert run("ab", "good", "good", "--evidence=other.json").code == 2
    assert Path("other.json").read_text() == "{}"


def test_turns_alternate_and_stop_once_decided():
    machine, heard = Machine(1), []
    old, new = (Bench(machine, {A: 20}, pages=0) for _ in range(2))
    for bench in (old, new):
        bench.answer = lambda line, b=bench: heard.append((b, line)) or Bench.answer(b, line)
    (finding,) = compare(old, new).findings
    assert finding.note == "6 set-ups"
    assert [bench for bench, line in heard if line == f"open {A}"] == [old, new, new, old] * 3
    assert [bench for bench, line in heard if line == "turn"][:16] == [old, new] * 8
    assert old.heard.count("close") == new.heard.count("close") == 6


@pytest.mark.parametrize(("set_up_seconds", "turns"), [(0.01, 8), (0.205, 21), (5, 64)])
def test_turns_of_short_passes_last_as_long_as_the_set_up(set_up_seconds, turns):
    machine = Machine(1)
    machine.set_up_seconds = set_up_seconds
    old, new = (Bench(machine, {A: 0.5}) for _ in range(2))
    compare(old, new)
    assert old.heard.index("close") == 1 + turns


def test_a_variant_that_really_changed_is_told():
    machine = Machine(1)
    (finding,) = compare(Bench(machine, {A: 20}), Bench(machine, {A: 20}, (1.5,))).findings
    assert finding.verdict is Verdict.SLOWER
    assert finding.note.endswith("the tuned variant changed from impl:x1 to impl:x1.5")


def test_with_memory_for_one_the_builds_run_one_after_the_other():
    machine = Machine(1, memory=1)
    comparison = compare(Bench(machine, {A: 20}), Bench(machine, {A: 40}))
    assert named(comparison, Verdict.SLOWER) == [A]
    assert "two do not fit" in comparison.warnings[0]
    assert machine.free == 1


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ({B: 20}, {B: "wrong"}, "failed: cell 7"),
        ({B: 20}, {B: "skipped"}, "skipped: needs 9 threads"),
        ({B: 20}, {B: "crashes"}, "ended with exit code 1: last words"),
        ({B: 20}, {B: "garbles"}, "gave a bad answer: 'seconds' should be a positive number"),
        ({B: 20}, {}, "missing from the new build"),
        ({}, {B: "wrong"}, "failed: cell 7"),
        ({B: "skipped"}, {B: "wrong"}, "failed: cell 7"),
    ],
)
def test_trouble_in_the_new_build_breaks_that_case_alone(run, old, new, cause):
    write_fake_turns("old", old | {A: 20})
    write_fake_turns("new", new | {A: 20})
    outcome = run("ab", "old", "new", "--threshold=200")
    assert outcome.code == 1
    assert "FAILED: 1 broken (Scatter), 1 same" in outcome.out
    assert cause in outcome.out


def test_a_case_that_the_old_build_skips_is_left_out(run):
    write_fake_turns("old", {A: 20, B: "skipped"}, {"compiler": "GNU"})
    write_fake_turns("new", {A: 20, B: 20}, {"compiler": "Clang"})
    outcome = run("ab", "old", "new", "--threshold=200")
    assert (outcome.code, "Passed: 1 same" in outcome.out) == (0, True)
    for warning in ("no old time for 1 case", "was GNU and is Clang", "the machine is busy"):
        assert warning in outcome.err


@pytest.mark.parametrize(
    ("old", "cause"),
    [
        ({A: "crashes"}, "the old build gave no result"),
        ({A: "skipped"}, "the old build measured no case: skipped: needs 9 threads"),
        ({B: 20}, "no case pairs"),
    ],
)
def test_without_an_old_time_there_is_no_verdict(run, old, cause):
    write_fake_turns("old", old)
    write_fake_turns("new", {A: 20})
    outcome = run("ab", "old", "new")
    assert outcome.code == 2
    assert cause in outcome.err


def test_other_indices_are_unsure_at_once(run):
    write_fake_turns("old", {A: 20}, notes="; digest:00000000000000aa")
    write_fake_turns("new", {A: 90}, notes="; digest:00000000000000bb")
    outcome = run("ab", "old", "new", "--json=v.json")
    assert (outcome.code, "the indices differ" in outcome.out) == (0, True)
    assert json.loads(Path("v.json").read_text())["might_be_slower"] == 1


def script(path, body):
    Path(path).write_text(f"#!/bin/sh\n{body}\n")
    Path(path).chmod(0o755)


def test_a_new_build_that_cannot_start_fails_and_an_old_one_is_bad_input(run):
    write_fake_turns("good", {A: 4})
    script("bad", "echo last words >&2; kill -KILL $$")
    outcome = run("ab", "good", "bad")
    assert outcome.code == 1
    assert "ended with signal 9: last words" in outcome.out
    assert run("ab", "bad", "good").code == 2


def test_budget_ends_a_run_that_hangs(run):
    script("hangs", "exec sleep 1000")
    outcome = run("ab", "hangs", "hangs", "--budget=0.1")
    assert outcome.code == 2
    assert "raise --budget" in outcome.err


@pytest.mark.parametrize("arguments", [("absent",), ("good", "--", "--benchmark_out=r.json")])
def test_bad_usage_is_refused(run, arguments):
    write_fake_turns("good", {A: 4})
    assert run("ab", "good", *arguments).code == 2
