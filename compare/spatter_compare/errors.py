"""What can go wrong. `main` turns each into a message and an exit code."""

from collections.abc import Iterator
from contextlib import contextmanager


class InputError(Exception):
    """Bad usage or bad input: exit code 2."""


class Failure(Exception):
    """The input was good, but the work could not be done: exit code 1."""


@contextmanager
def at_place(place: object) -> Iterator[None]:
    """Put a file name or a place in it before the message of an InputError."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}") from None
