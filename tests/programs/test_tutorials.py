"""Runs the commands of the tutorials, as they stand in the Markdown."""

import os
import re

import pytest
from tracing import needs_tracer

from harness import BUILD, ROOT, needs, run, strict_json, unsanitized

# A block of commands, and the output that the page shows directly below it.
STEP = re.compile(r"^```sh\n(.*?)^```\n(?:\n```text\n(.*?)^```\n)?", re.MULTILINE | re.DOTALL)


def without_figures(line):
    return re.sub(r"[\d.]*\d", "0", " ".join(line.split()))


@pytest.fixture
def follow(tmp_path):
    """Runs a tutorial in an empty folder beside examples/, and returns all that it printed."""
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    env = {"PATH": f"{BUILD}:{os.environ['PATH']}", "OMP_NUM_THREADS": 2}

    def follow(page):
        printed = ""
        for commands, shown in STEP.findall((ROOT / "docs" / page).read_text(encoding="utf-8")):
            done = run("bash", "-euo", "pipefail", "-c", commands, cwd=tmp_path, env=env)
            output = done.stdout + done.stderr
            # Rows and their order depend on the machine; the heading above them does not.
            for heading in shown.splitlines()[:1]:
                assert without_figures(heading) in map(without_figures, output.splitlines()), output
            printed += output
        return printed

    return follow


@unsanitized
def test_a_machine(follow, tmp_path):
    printed = follow("tutorial-machine.md")
    assert len(strict_json((tmp_path / "gather.json").read_text())["benchmarks"]) == 4
    assert "n:2^25 chains:16" in printed
    assert "OVERALL_GEOMEAN" in printed
    report = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "Bandwidth by order of the indices" in report


@unsanitized
@needs_tracer
@needs("gcc")
def test_a_program(follow, tmp_path):
    printed = follow("tutorial-program.md")
    assert re.search(r"% +particles\.c:13 +Gather +f64 +i32 ", printed)
    assert re.search(r"command +\(\d+ pairs\)", printed)
    assert run(tmp_path / "particles.sorted").stdout == run(tmp_path / "particles").stdout
