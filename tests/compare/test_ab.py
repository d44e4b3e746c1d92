import random
import subprocess
from dataclasses import replace
from pathlib import Path

import pytest
from fake_bench import calls, write_fake_bench
from samples import result, rows, uniform
from spatter_compare.gating.builds import narrowed
from spatter_compare.gating.intervals import Verdict
from spatter_compare.gating.rounds import OutOfTime, alternate

NAMES = [uniform(kernel, stride=s) for kernel in ("Gather", "Scatter") for s in (1, 2, 4, 8, 16)]
A, B = NAMES[0], NAMES[-1]
TEMPLATE = result(*(rows(name, 4) for name in NAMES))


class Machine:
    """A shared machine: it drifts, each time is noisy, and now and then one stalls."""

    def __init__(self, seed, runs=200, noise=None):
        self.chance, self.runs, self.drift = random.Random(seed), runs, 1.0
        self.noise = noise or dict.fromkeys(NAMES, 0.05)
        self.asked = []

    def build(self, slowdowns):
        def measure(names):
            if len(self.asked) == self.runs:
                raise OutOfTime
            self.asked.append(names)
            self.drift *= self.chance.lognormvariate(0, 0.03)
            cases = {}
            for name in names or NAMES:
                time = self.drift * self.chance.lognormvariate(0, self.noise.get(name, 0))
                time *= slowdowns.get(name, 1) * (3 if self.chance.random() < 0.02 else 1)
                cases[name] = replace(TEMPLATE.cases[name], seconds=time)
            return replace(TEMPLATE, cases=cases)

        return measure

    def compare(self, slowdowns):
        return alternate(self.build({}), self.build(slowdowns), 0.1, lambda message: None)


def slower(comparison):
    return [finding.name for finding in comparison.findings if finding.verdict is Verdict.SLOWER]


def test_same_build_passes():
    assert not any(Machine(seed).compare({}).fails for seed in range(60))


def test_slowdown_right_at_the_threshold_seldom_fails():
    assert sum(Machine(seed).compare(dict.fromkeys(NAMES, 1.1)).fails for seed in range(40)) <= 2


def test_one_slow_case_is_found_and_named():
    assert sum(slower(Machine(seed).compare({B: 1.2})) == [B] for seed in range(60)) >= 57


def test_only_unsure_cases_run_again_until_time_is_out():
    machine = Machine(1, runs=61, noise={B: 0.5})
    comparison = machine.compare({})
    assert machine.asked[-1] == [B]
    assert not comparison.fails
    assert comparison.findings[-1].note == "30 pairs"
    assert comparison.warnings == ["1 case unsure after 30 rounds; raise --budget or select fewer"]


def test_builds_take_turns_to_go_first(run):
    write_fake_bench("old", {A: 4, B: 4}, "log")
    write_fake_bench("new", {A: 4, B: 5}, "log")
    outcome = run("ab", "old", "new", "--markdown=m.md", "--", "--sweep=quick")
    assert outcome.code == 1
    assert "FAILED: 1 slower (Scatter), 1 same" in outcome.out
    assert "| slower | 1.250 |" in Path("m.md").read_text()
    assert [Path(call[0]).name for call in calls("log")] == ["old", "new", "new", "old"] * 3
    assert all("--sweep=quick" in flags and names == [A, B] for _, flags, names in calls("log"))


def test_failed_case_is_broken(run):
    write_fake_bench("old", {A: 4, B: 4})
    write_fake_bench("new", {A: 4}, not_measured=[(B, "failed")])
    outcome = run("ab", "old", "new")
    assert outcome.code == 1
    assert "FAILED: 1 broken (Scatter), 1 same" in outcome.out


def script(path, body):
    Path(path).write_text(f"#!/bin/sh\n{body}\n")
    Path(path).chmod(0o755)


def test_crash_of_the_new_build_fails_and_of_the_old_is_bad_input(run):
    write_fake_bench("good", {A: 4})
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
def test_bad_usage_runs_nothing(run, arguments):
    write_fake_bench("good", {A: 4}, "log")
    assert run("ab", "good", *arguments).code == 2
    assert not Path("log").exists()


def test_filter_selects_exactly_the_names():
    chance = random.Random(5)
    for _ in range(30):
        parts = ["".join(chance.choices("a.[]\\(){}*+?|^$- ", k=2)) for _ in range(4)]
        names = list(dict.fromkeys("/".join(chance.choices(parts, k=3)) for _ in range(20)))
        flags = narrowed(
            ["--benchmark_filter", "x", "--runs=3", "--benchmark_filter=y"], names[::2]
        )
        assert flags[:-1] == ["--runs=3"]
        grep = ["grep", "-E", flags[-1].partition("=")[2]]
        found = subprocess.run(grep, input="\n".join(names), text=True, capture_output=True)
        assert found.stdout.splitlines() == names[::2]


def test_too_many_names_keep_the_users_filter():
    names = [uniform(stride=stride) for stride in range(1, 1000)]
    assert narrowed(["--benchmark_filter=x"], names) == ["--benchmark_filter=x"]
