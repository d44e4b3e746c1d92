"""Words and numbers for readers. A user's text is never taken for markup or a command."""

import re
import unicodedata
from collections.abc import Sequence


def printable(text: str) -> str:
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() or _is_part_of_words(c) else "\ufffd" for c in text)


def _is_part_of_words(character: str) -> bool:
    """Python calls these unprintable: a no-break space, and the joiners of Persian or of emoji."""
    return unicodedata.category(character) == "Zs" or character in "\u200c\u200d"


def shortened(text: str, width: int) -> str:
    """Cut from the middle, since names differ at their ends."""
    if len(text) <= width:
        return text
    return text[: width // 2] + "…" + text[-((width - 1) // 2) :]


def without_folders(text: str) -> str:
    """Each absolute path is cut to its last part. Older results and profiles hold them whole."""
    return re.sub(r"""(^|[ ='"(,:]|-[A-Za-z])/[^ ='",:]*/""", r"\1", text)


def markdown(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>|~&$#!@]|:(?=//|[\w+-]+:)", r"\\\g<0>", printable(text))


def csv_cell(text: str) -> str:
    text = printable(text)
    return "'" + text if text.lstrip().startswith(("=", "+", "-", "@")) else text


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def listed(parts: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(parts[:-1]), *parts[-1:]]))


def figure(value: float) -> str:
    """Three significant digits, or all before the point."""
    return f"{value:.0f}" if value >= 99.95 else f"{value:#.3g}"


def time_unit(seconds: float) -> tuple[str, float]:
    """The unit that suits a time, and its seconds."""
    units = ("s", 1.0), ("ms", 1e-3), ("µs", 1e-6)
    return next((unit for unit in units if seconds >= unit[1]), ("ns", 1e-9))


def time_text(seconds: float) -> str:
    unit, scale = time_unit(seconds)
    return f"{figure(seconds / scale)} {unit}"


def span_text(span: tuple[float, float] | None) -> str:
    if span is None:
        return ""
    low, high = span
    return "unbounded" if high > 1e6 * low else f"{figure(low)} to {figure(high)}"


def size_text(size: float) -> str:
    for unit, scale in (("GiB", 1 << 30), ("MiB", 1 << 20), ("KiB", 1 << 10)):
        if size >= scale:
            return f"{round(size / scale, 2):g} {unit}"
    return f"{size:g} B"
