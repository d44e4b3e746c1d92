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
    unit, column, separator = 0, 1, None
    for index, line in enumerate(text.lower().splitlines(), start=1):
        line = line.strip()
        if line.startswith("function") and (found := _UNIT.search(line)):
            unit = (1024 if found[2] else 1000) ** ("kmgt".index(found[1]) + 1)
            commas = line.count(",", 0, found.start())
            column, separator = (commas, ",") if commas else (1, None)
        elif unit and line.startswith("copy"):
            cells = line.split(separator)
            with at_place(f"line {index}"):
                return unit * _rate(cells[column].strip() if column < len(cells) else "")
    raise InputError(
        "it has no Copy line under a 'Function' heading, as STREAM and BabelStream print"
    )
