"""Reads a baseline: a number of MB/s, or the output of STREAM or BabelStream."""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

from ..errors import InputError, at_place
from ..output import say
from ..text import shortened
from .documents import read_text

_MOST_BYTES = 1 << 20
_NUMBER = re.compile(r"(\d+(\.\d*)?|\.\d+)([eE][+-]?\d+)?", re.ASCII)
_UNIT = re.compile(r"([kmgt])(i?)b")
# What a launcher puts before each line: "0: " (srun -l), "[0] " or "[1,0]<stdout>:" (mpirun).
_RANK = re.compile(r"(\d+:|\[[\d,]*\]|)(?:<std(?:out|err)>:)?\s*", re.ASCII)


@dataclass
class _Run:
    rate: float
    failure_line: int  # 0 if it did not fail


@dataclass
class _Log:
    """One rank's lines. STREAM reports a failure after its table, and BabelStream before."""

    heading: re.Match[str] | None = None
    runs: list[_Run] = field(default_factory=list)
    coming_failure: int = 0

    def read(self, line: str, number: int) -> None:
        if "validation failed" in line or "failed validation of" in line:
            self.coming_failure = number
        elif "failed validation" in line and self.runs:
            self.runs[-1].failure_line = number
        elif line.startswith("function"):
            self.heading = _UNIT.search(line)
        elif (heading := self.heading) and re.match(r"copy[: ,;\t]", line):
            unit = (1024 if heading[2] else 1000) ** ("kmgt".index(heading[1]) + 1)
            self.runs.append(_Run(unit * _rate(_cell_under(heading, line)), self.coming_failure))
            self.coming_failure = 0
            if not _separator(heading):
                self.heading = None


def read_stream(number_or_file: str) -> float:
    """The rate of the copy, in bytes a second. Of several runs, the best that is valid."""
    if re.fullmatch(r"[0-9.eE+-]*", number_or_file):
        return 1e6 * _rate(number_or_file)
    with at_place(number_or_file):
        runs = _runs(read_text(Path(number_or_file), _MOST_BYTES))
        best = max((run.rate for run in runs if not run.failure_line), default=None)
        if best is None:
            raise InputError(f"line {runs[0].failure_line}: that run failed its validation")
    if len(runs) > 1:
        say(
            f"warning: {number_or_file}: it holds {len(runs)} runs; the best valid one, "
            f"{best / 1e9:.1f} GB/s, is taken. For another, give --stream its MB/s"
        )
    return best


def _rate(text: str) -> float:
    if not _NUMBER.fullmatch(text) or not 1e-6 <= float(text) <= 1e15:
        raise InputError(f"'{shortened(text, 40)}' is not a bandwidth")
    return float(text)


def _runs(text: str) -> list[_Run]:
    """Both programs print a table whose heading starts with "Function" and gives the unit."""
    logs: defaultdict[str, _Log] = defaultdict(_Log)
    for number, whole in enumerate(text.lower().replace('"', "").splitlines(), start=1):
        _, rank, line = _RANK.split(whole.strip(), maxsplit=1)
        with at_place(f"line {number}"):
            logs[rank].read(line, number)
    for log in logs.values():
        # Standard error may have been added after the table.
        if log.coming_failure and log.runs:
            log.runs[-1].failure_line = log.coming_failure
    if runs := [run for log in logs.values() for run in log.runs]:
        return runs
    raise InputError(
        "it has no Copy line under a 'Function' heading, as STREAM and BabelStream print"
    )


def _separator(unit: re.Match[str]) -> str:
    """That of BabelStream's CSV, which a spreadsheet may have saved with another."""
    return next((c for c in unit.string[: unit.start()] if c in ",;\t"), "")


def _cell_under(unit: re.Match[str], line: str) -> str:
    """The CSV has other numbers before the rate, and none may be taken for it."""
    before = unit.string[: unit.start()]
    if separator := _separator(unit):
        cells = line.split(separator)
        if len(cells) != unit.string.count(separator) + 1:
            raise InputError(
                "it has not as many cells as the heading; are there thousands separators?"
            )
        return cells[before.count(separator)].strip()
    if not set(re.findall("[a-z]+", before)) <= {"function", "best", "rate", "max"}:
        raise InputError("the rate should be the first column after 'Function'")
    rate = "".join(line[len("copy:") :].split()[:1])
    if rate.count(".") > 1:
        raise InputError(
            f"two columns ran together in '{shortened(rate, 40)}'; "
            "give the rate as a number of MB/s"
        )
    return rate
