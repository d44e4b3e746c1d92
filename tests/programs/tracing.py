"""Builds and traces the programs of tests/tracer."""

import re
from dataclasses import dataclass

import pytest

from harness import BUILD, ROOT, needs, run, strict_json

TRACE = BUILD / "spatter_trace"
SOURCES = ROOT / "tests/tracer"

needs_tracer = pytest.mark.skipif(not TRACE.exists(), reason="spatter_trace was not built")


def compilers(*names):
    return pytest.mark.parametrize("compiler", [pytest.param(n, marks=needs(n)) for n in names])


def build(*line, **options):
    return run(TRACE, "build", *line, **options)


def place(source, mark):
    """'loops.c:41', for the line that ends with the comment `mark`."""
    lines = (SOURCES / source).read_text().splitlines()
    (number,) = [n for n, line in enumerate(lines, 1) if re.search(rf"(//|!) {mark}$", line)]
    return f"{source}:{number}"


@dataclass
class Traced:
    entries: dict
    lists: list
    table: str


def entries_in(deck):
    entries = strict_json(deck.read_text())
    by_line = {entry["name"].split()[0]: entry for entry in entries}
    assert len(by_line) == len(entries), [entry["name"] for entry in entries]
    return by_line


def trace(program, *arguments, flags=(), threads=1, schedule="static", **options):
    deck = program.with_suffix(".json")
    deck.unlink(missing_ok=True)
    env = {"OMP_NUM_THREADS": threads, "OMP_SCHEDULE": schedule, "OMP_WAIT_POLICY": "passive"}
    done = run(TRACE, "run", "-o", deck, *flags, "--", program, *arguments, env=env, **options)
    lists = [[int(word) for word in line.split()] for line in done.stdout.splitlines()]
    return Traced(entries_in(deck), lists, done.stderr)
