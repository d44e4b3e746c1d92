"""Reads a baseline: a number of MB/s, or the output of STREAM or BabelStream."""

import re
from pathlib import Path

from ..errors import InputError, at_place
from ..text import shortened
from .documents import read_text

_MOST_BYTES = 1 << 20
_NUMBER = re.compile(r"(\d+(\.\d*)?|\.\d+)([eE][+-]?\d+)?", re.ASCII)
_UNIT = re.compile(r"([kmgt])(i?)b")


def read_stream(number_or_file: str) -> float:
    """The rate of the copy, in bytes a second."""
    if re.fullmatch(r"[0-9.eE+-]*", number_or_file):
        return 1e6 * _rate(number_or_file)
    with at_place(number_or_file):
        return _copy_rate(read_text(Path(number_or_file), _MOST_BYTES))


def _rate(text: str) -> float:
    if not _NUMBER.fullmatch(text) or not 1e-6 <= float(text) <= 1e15:
        raise InputError(f"'{shortened(text, 40)}' is not a bandwidth")
    return float(text)


def _copy_rate(text: str) -> float:
    """Both programs print a table whose heading starts with "Function" and gives the unit."""
    heading = None
    for index, line in enumerate(text.lower().replace('"', "").splitlines(), start=1):
        line = line.strip()
        if line.startswith("function"):
            heading = _UNIT.search(line)
        elif heading and line.startswith("copy"):
            unit = (1024 if heading[2] else 1000) ** ("kmgt".index(heading[1]) + 1)
            with at_place(f"line {index}"):
                return float(unit * _rate(_cell_under(heading, line)))
    raise InputError(
        "it has no Copy line under a 'Function' heading, as STREAM and BabelStream print"
    )


def _cell_under(unit: re.Match[str], line: str) -> str:
    """BabelStream's CSV has other numbers before the rate, and none may be taken for it."""
    before = unit.string[: unit.start()]
    for separator in ",;\t":
        if separator in before:
            cells = line.split(separator)
            if len(cells) != unit.string.count(separator) + 1:
                raise InputError("it has not as many cells as the heading")
            return cells[before.count(separator)].strip()
    if not set(re.findall("[a-z]+", before)) <= {"function", "best", "rate", "max"}:
        raise InputError("the rate should be the first column after 'Function'")
    return "".join(line.split()[1:2])
