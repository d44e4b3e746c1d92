"""Writes files whole or not at all, and messages to standard error."""

import os
import secrets
import shutil
import sys
from collections.abc import Iterable
from pathlib import Path

from .errors import Failure, InputError
from .text import printable


def say(message: str) -> None:
    print(f"spatter_compare: {printable(message)}", file=sys.stderr)


def require_output(path: Path, inputs: Iterable[Path] = ()) -> None:
    """Refuse, before any work, a path that cannot be written or would replace an input."""
    if path.is_dir():
        raise InputError(f"{path}: it is a folder; give a file name")
    if not path.parent.is_dir():
        raise InputError(f"{path}: the folder {path.parent} does not exist")
    if path.is_file() and any(given.exists() and path.samefile(given) for given in inputs):
        raise InputError(f"{path}: it is an input too, and would be overwritten")


def make_folder(path: Path) -> None:
    try:
        path.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"{path}: cannot make the folder: {error.strerror}") from None


def write_atomically(path: Path, content: bytes) -> None:
    try:
        # A rename would replace a device or a pipe, or the file that /dev/stdout leads to.
        if path.exists() and (not path.is_file() or path.parent in (Path("/dev"), Path("/dev/fd"))):
            with path.open("ab") as stream:
                stream.write(content)
        else:
            _replace(path.resolve(), content)
    except OSError as error:
        raise Failure(f"{path}: cannot write it: {error.strerror}") from None


def _replace(path: Path, content: bytes) -> None:
    draft = path.with_name(f".{secrets.token_hex(8)}.tmp")
    try:
        with draft.open("xb") as stream:
            stream.write(content)
            stream.flush()
            os.fsync(stream.fileno())
        if path.exists():
            shutil.copymode(path, draft)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
