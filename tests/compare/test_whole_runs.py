"""`ab --commands`."""

import json
import random
import time
from pathlib import Path

import pytest
from spatter_compare.gating.intervals import Verdict
from spatter_compare.gating.whole_runs import compare_commands, seconds_of


@pytest.mark.parametrize(
    ("ratio", "verdict"), [(1, Verdict.SAME), (1.2, Verdict.SLOWER), (0.8, Verdict.FASTER)]
)
def test_the_verdict_holds_through_drift_hiccups_and_a_cold_start(ratio, verdict):
    for seed in range(20):
        draw, runs = random.Random(seed), []

        def seconds(factor, draw=draw, runs=runs):
            runs.append(factor)
            hiccup = 2 if draw.random() < 0.05 else 1
            cold = 9 if len(runs) == 1 else 1
            return factor * cold * hiccup * (1 + len(runs) / 100) * draw.lognormvariate(0, 0.03)

        found = compare_commands(lambda: seconds(1), lambda: seconds(ratio), 0.05, print, {})
        assert [finding.verdict for finding in found.findings] == [verdict], seed


def test_commands_reach_the_shell_as_typed_and_take_turns(run):
    old, new = (f"""printf '%s' "{letter}//./" >> log""" for letter in "ab")
    assert run("ab", "--commands", old, new, "--threshold=1000", "--json=v.json").code == 0
    assert Path("log").read_text().replace("//./", "").startswith("ababbaab")
    assert len(json.loads(Path("v.json").read_text())["cases"]) == 1


def test_a_run_lasts_until_a_command_that_closes_its_output_ends():
    assert seconds_of("exec sleep 0.2 > /dev/null", time.monotonic() + 60) >= 0.2


@pytest.mark.parametrize(
    ("arguments", "code", "message"),
    [
        (["true", "echo no input >&2; exit 3"], 1, "it ended with exit code 3: no input"),
        (["false", "true"], 2, "the old command gave no result: it ended with exit code 1"),
        (["true", "sleep 60", "--budget=0.3"], 2, "raise --budget"),
        (["true", "true", "--", "-x"], 2, "put its arguments inside"),
    ],
)
def test_a_command_that_fails_or_never_ends_is_named(run, arguments, code, message):
    outcome = run("ab", "--commands", *arguments)
    assert outcome.code == code and message in outcome.out + outcome.err
