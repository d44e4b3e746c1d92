"""What `gate` makes of a machine that drifts between two runs."""

import json
import random
from pathlib import Path

import pytest
from samples import result, rows, uniform, write
from spatter_compare.gating.drift import spreads_of
from spatter_compare.gating.gate import compare
from spatter_compare.tracking.store import add_run, read_runs

A = uniform()
NAMES = [uniform(stride=stride) for stride in range(1, 7)]


def steady(name, time, **keys):
    return rows(name, *(time * factor for factor in (1, 1.002, 0.998, 1.004, 0.996)), **keys)


@pytest.mark.parametrize(
    ("time", "stream", "verdict"),
    [(6, 26e9, "unsure"), (6, 60e9, "unsure"), (4, 60e9, "unsure"), (6, 39e9, "slower")],
)
def test_a_baseline_that_moved_as_much_leaves_the_case_unsure(run, time, stream, verdict):
    write("old.json", steady(A, 4))
    write("new.json", steady(A, time, stream_bytes_per_second=stream))
    outcome = run("gate", "old.json", "new.json")
    line = outcome.out.splitlines()[1]
    assert line.startswith(verdict)
    assert ("its STREAM baseline moved" in line) == (verdict == "unsure") == (outcome.code == 0)
    assert "not the machine's drift" in " ".join(outcome.out.split())


def test_a_given_baseline_tells_nothing_of_drift():
    new = result(steady(A, 6, stream_bytes_per_second=20e9))
    new.devices["OpenMP"]["stream_source"] = "given"
    assert compare(result(steady(A, 4)), new, 0.1).fails


def night(day, times, **keys):
    cases = (steady(name, time, **keys) for name, time in times.items())
    return result(*cases, date=f"2026-03-{day:02}T02:00:00+00:00")


def test_history_stops_false_alarms_and_still_finds_a_slowdown(tmp_path):
    """Twenty stores, since the alarms of one that is steady by chance come together."""
    chance = random.Random(1)

    def drifted():
        drift = chance.lognormvariate(0, 0.08)
        return {name: 4 * drift * chance.lognormvariate(0, 0.03) for name in NAMES}

    blind = informed = found = 0
    for store in (tmp_path / str(number) for number in range(20)):
        for day in range(1, 11):
            add_run(store, night(day, drifted()), "")
        spreads = spreads_of(read_runs(store), night(11, drifted()), 0.05)
        for _ in range(10):
            old, times = night(11, drifted()), drifted()
            new, slow = night(12, times), night(12, times | {A: 2.5 * times[A]})
            blind += compare(old, new, 0.05).fails
            informed += compare(old, new, 0.05, spreads).fails
            found += compare(old, slow, 0.05, spreads).fails
    assert blind > 60
    assert informed <= 5
    assert found >= 190


@pytest.mark.parametrize(("commit", "code"), [("faster", 1), ("first", 0)])
def test_neither_a_commits_step_nor_the_new_run_itself_passes_for_spread(run, commit, code):
    for day in range(1, 13):
        time, made_by = (8, "first") if day < 7 else (4, commit)
        add_run(Path("store"), night(day, {A: time + day % 2 / 50}), made_by)
    write("old.json", steady(A, 4))
    write("new.json", steady(A, 5), date="2026-03-20T02:00:00+00:00")
    assert run("history", "add", "store", "new.json").code == 0
    assert run("gate", "old.json", "new.json", "--history=store").code == code


@pytest.mark.parametrize(("days", "digest"), [(2, "aa"), (9, "bb")])
def test_too_short_a_history_of_these_indices_decides_nothing(run, days, digest):
    for day in range(1, days + 1):
        add_run(Path("store"), night(day, {A: 4}, label=f"digest:{digest}"), "")
    write("old.json", steady(A, 4, label="digest:aa"))
    write("new.json", steady(A, 9, label="digest:aa"))
    outcome = run("gate", "old.json", "new.json", "--history=store", "--json=v.json")
    assert outcome.code == 0
    assert "(under 3 runs in the history)" in outcome.out
    assert json.loads(Path("v.json").read_text())["cases"][0]["high"] is None
