"""Reads text and JSON of bounded size, and takes typed values out of JSON objects."""

import json
import math
import os
import re
from pathlib import Path
from typing import Any, TypeVar

from ..errors import InputError
from ..text import shortened

Object = dict[str, Any]
T = TypeVar("T")

MOST_JSON_BYTES = 1 << 30
# Far past any measurement, and narrow enough that no product or ratio overflows.
SMALLEST, LARGEST = 1e-30, 1e30

_KINDS = {str: "text", list: "a list", dict: "an object", bool: "true or false"}


def read_text(path: Path, most_bytes: int) -> str:
    try:
        with path.open("rb") as stream:
            too_large = os.fstat(stream.fileno()).st_size > most_bytes
            data = bytearray()
            # A pipe has no size to ask for.
            while not too_large and (block := stream.read(1 << 22)):
                data += block
                too_large = len(data) > most_bytes
    except OSError as error:
        raise InputError(f"cannot read it: {error.strerror}") from None
    if too_large:
        raise InputError(f"it is past the limit of {most_bytes >> 20} MiB")
    if data.startswith(b"\x1f\x8b"):
        raise InputError("it is compressed; unpack it with gunzip")
    # As json.loads decodes bytes, except that one stray byte in a name does not cost the file.
    text = data.decode(json.detect_encoding(data), errors="replace")
    if not text or text.isspace():
        raise InputError("it is empty")
    return text


def read_object(path: Path) -> Object:
    text = read_text(path, MOST_JSON_BYTES)
    if not re.match(r"\s*\{", text):
        raise InputError("it is not a JSON object; write a result with --benchmark_out=FILE")
    try:
        document: Object = json.loads(text)
    except json.JSONDecodeError as error:
        # Cut inside a string, a number or a word, the error points at the start of that token.
        is_cut = error.msg.startswith("Unterminated") or (
            error.msg != "Extra data" and re.fullmatch(r"[\w.+\\-]*\s*", text[error.pos :])
        )
        cause = "it is truncated" if is_cut else f"it is not valid JSON: {error.msg}"
        raise InputError(f"line {error.lineno}, column {error.colno}: {cause}") from None
    except RecursionError:
        raise InputError("it is nested too deeply") from None
    except ValueError:
        raise InputError("it holds a number of thousands of digits") from None
    return document


def _refuse(parent: Object, key: str, wanted: str) -> InputError:
    if key not in parent:
        return InputError(f"'{key}' is missing")
    value = parent[key]
    shown = _KINDS[type(value)] if isinstance(value, list | dict) else json.dumps(value)
    return InputError(f"'{key}' should be {wanted}, not {shortened(shown, 40)}")


def field(parent: Object, key: str, kind: type[T], default: T | None = None) -> T:
    value = parent.get(key, default)
    if not isinstance(value, kind):
        raise _refuse(parent, key, _KINDS[kind])
    return value


def objects(parent: Object, key: str) -> list[Object]:
    items = field(parent, key, list)
    for index, item in enumerate(items):
        if not isinstance(item, dict):
            raise InputError(f"{key}[{index}] should be an object")
    return items


def number(parent: Object, key: str, least: float = SMALLEST) -> float:
    value = parent.get(key)
    if (type(value) is not float and type(value) is not int) or not least <= value <= LARGEST:
        raise _refuse(parent, key, "a positive number" if least > 0 else "a number from 0 up")
    return float(value)


def optional_number(parent: Object, key: str) -> float | None:
    return number(parent, key) if key in parent else None


def optional_interval(parent: Object, key: str) -> tuple[float, float] | None:
    """From KEY_low and KEY_high. Too few passes give none, or one that is open at an end."""
    keys = f"{key}_low", f"{key}_high"
    if any(parent.get(end) in (None, 0, math.inf) for end in keys):
        return None
    low, high = (number(parent, end) for end in keys)
    if low > high:
        raise InputError(f"'{keys[0]}' is above '{keys[1]}'")
    return low, high
