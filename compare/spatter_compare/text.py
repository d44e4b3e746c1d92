"""Keeps a user's text from being taken for markup, a formula or a terminal command."""

import re


def printable(text: str) -> str:
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else "\ufffd" for c in text)


def shortened(text: str, width: int) -> str:
    """Cut from the middle, since names differ at their ends."""
    if len(text) <= width:
        return text
    return text[: width // 2] + "…" + text[-((width - 1) // 2) :]


def markdown(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>|~&$#!@]|:(?=//|[\w+-]+:)", r"\\\g<0>", printable(text))


def csv_cell(text: str) -> str:
    text = printable(text)
    return "'" + text if text.lstrip().startswith(("=", "+", "-", "@")) else text


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"
