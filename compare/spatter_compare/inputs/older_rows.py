"""Rows of releases up to d34797b have no key `case`. Their facts are in their names and labels."""

import re

from ..errors import InputError
from ..text import shortened
from .facts import Facts
from .names import Name, name_of

_AXES = frozenset({"n", "stride", "rand", "vec", "block", "arrays", "d", "chains"})
# The least that they had, unless they had fewer passes. Too few make an interval too wide.
_ROUNDS = 16


def older_name(text: str) -> Name:
    parts = text.split("/")
    if len(parts) < 5 or parts[-1] != "manual_time":
        raise InputError(f"'{shortened(text, 120)}' is not the name of a spatter_bench case")
    settings = dict(part.partition(":")[::2] for part in parts[4:-1])
    return name_of(
        dict(zip(("kernel", "backend", "allocator", "pattern"), parts, strict=False))
        | {"options": {key: value for key, value in settings.items() if key not in _AXES}}
        | {"axes": {key: value for key, value in settings.items() if key in _AXES}}
    )


def older_deck(name: Name) -> str:
    """An entry was named after its deck, as in amg.1."""
    found = re.fullmatch(r"(.+)\.[0-9]+", name.pattern)
    return found[1] if found and name.is_users else ""


def older_facts(label: str, passes: float, deck: str = "") -> Facts:
    head, _, title = f"; {label}".partition("; name: ")
    notes = head[2:].split("; ")

    def take(pattern: str) -> list[str]:
        for note in notes:
            if found := re.fullmatch(pattern, note, re.ASCII):
                notes.remove(note)
                return list(found.groups())
        return []

    variant, digest = take("((?:impl|vec|block):.*)"), take("digest:(.*)")
    huge, slowest = take(r"(\d{1,3})% huge pages"), take(r"slowest: rank (\d{1,9}) on (.*)")
    return Facts(
        variant="".join(variant),
        conditions=tuple(notes),
        huge_fraction=int(huge[0]) / 100 if huge else 1,
        slowest_rank=(int(slowest[0]), slowest[1]) if slowest else None,
        digest="".join(digest),
        title=title,
        rounds=min(passes, _ROUNDS),
        deck=deck,
    )
