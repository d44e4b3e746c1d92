"""Writes files whole or not at all, and messages to standard error."""

import os
import secrets
import shutil
import stat
import sys
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

from .errors import Failure, InputError
from .text import printable

_OPEN_FILES = Path("/dev/fd")


def say(message: str) -> None:
    with suppress(OSError):  # the terminal may have hung up
        print(f"spatter_compare: {printable(message)}", file=sys.stderr)


def require_output(path: Path, inputs: Iterable[Path] = ()) -> None:
    """Refuse, before any work, a path that cannot be written or would replace an input."""
    try:
        mode = path.stat().st_mode
    except FileNotFoundError:
        if not path.parent.is_dir():
            raise InputError(f"{path}: the folder {path.parent} does not exist") from None
        return
    except OSError as error:
        raise InputError(f"{path}: cannot write it: {error.strerror}") from None
    if stat.S_ISDIR(mode):
        raise InputError(f"{path}: it is a folder; give a file name")
    if stat.S_ISREG(mode) and any(os.path.exists(i) and path.samefile(i) for i in inputs):
        raise InputError(f"{path}: it is an input too, and would be overwritten")


def require_outputs(paths: Iterable[Path], inputs: Sequence[Path]) -> None:
    """The same for several, which must not replace each other either."""
    taken = set()
    for path in paths:
        require_output(path, inputs)
        if _descriptor_of(path) is None and not _is_special(path):
            if path.resolve() in taken:
                raise InputError(f"{path}: two outputs would go to this one file")
            taken.add(path.resolve())


def make_folder(path: Path) -> None:
    try:
        path.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"{path}: cannot make the folder: {error.strerror}") from None


def write_atomically(path: Path, content: bytes) -> None:
    try:
        if (descriptor := _descriptor_of(path)) is not None:
            sys.stdout.flush()
            with open(descriptor, "wb", closefd=False) as stream:
                stream.write(content)
        elif _is_special(path):
            with path.open("ab") as stream:
                stream.write(content)
        else:
            _replace(Path(os.path.realpath(path)), content)
    except OSError as error:
        raise Failure(f"{path}: cannot write it: {error.strerror}") from None


def write_outcome(path: Path, content: bytes, is_whole: bool) -> None:
    """An output that is not whole keeps the last whole one as FILE.previous."""
    file = Path(os.path.realpath(path))
    previous = file.with_name(f"{file.name}.previous")
    is_file = _descriptor_of(path) is None and not _is_special(path) and file.exists()
    if is_file and not is_whole and not previous.exists():
        write_atomically(previous, file.read_bytes())
    write_atomically(path, content)
    if is_file and is_whole:
        previous.unlink(missing_ok=True)
    elif is_file:
        say(f"the earlier file is kept as {previous}")


def _descriptor_of(path: Path) -> int | None:
    """Standard output or error, if the path leads there. A second opening has its own offset."""
    for descriptor in (1, 2):
        with suppress(OSError):
            if os.path.samestat(path.stat(), os.fstat(descriptor)):
                return descriptor
    return None


def _is_special(path: Path) -> bool:
    """A rename would replace a device or a pipe, or the log that /dev/fd/3 leads to."""
    return path.exists() and (not path.is_file() or path.parent.resolve() == _OPEN_FILES.resolve())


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
