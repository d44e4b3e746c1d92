"""Runs a build of spatter_bench for a whole result file."""

import os
import re
import shutil
import signal
import tempfile
from collections.abc import Sequence
from pathlib import Path

from ..errors import InputError
from ..inputs.results import Result, read_result
from ..signals import Stopped
from .children import Child, Crashed

_FILTER = "--benchmark_filter"
_REFUSED = (
    "--benchmark_out",
    "--benchmark_list_tests",
    "--export-deck",
    "--list-devices",
    "--resume",
    "--take-turns",
)
_LONGEST_FILTER = 4000


class Program:
    def __init__(self, binary: Path, flags: Sequence[str], deadline: float) -> None:
        found = shutil.which(str(binary.absolute()))
        if found is None:
            raise InputError(f"{binary}: it is not an executable file")
        for flag in flags:
            if flag.startswith(_REFUSED):
                raise InputError(f"{flag} cannot go with ab, which reads each run's result itself")
        self.binary, self.flags, self.deadline = found, list(flags), deadline

    def __call__(self, names: Sequence[str]) -> Result:
        with tempfile.TemporaryDirectory(prefix="spatter_ab.") as folder:
            out = Path(folder, "result.json")
            flags = narrowed(self.flags, names)
            flags += [f"--benchmark_out={out}", "--benchmark_out_format=json"]
            with Child([self.binary, *flags], self.deadline) as child:
                code = child.wait()
                if code in (130, -signal.SIGINT):
                    raise Stopped(signal.SIGINT)
                # Exit code 1 with a file is a failed case, which the file names.
                if code not in (0, 1) or not out.exists():
                    raise child.crash()
            try:
                return read_result(out)
            except InputError as error:
                raise Crashed(f"{self.binary} wrote {error}") from None


def narrowed(flags: list[str], names: Sequence[str]) -> list[str]:
    """The flags with a filter for just these cases, where one fits; else the flags as they are."""
    pattern = f"^{_alternatives([name.split('/') for name in names])}$" if names else ""
    encoded = pattern.encode(errors="replace")
    if not pattern or len(encoded) > _LONGEST_FILTER:
        return flags
    kept = [
        flag
        for previous, flag in zip(["", *flags], flags, strict=False)
        if flag.partition("=")[0] != _FILTER and previous != _FILTER
    ]
    # spatter_bench's names are UTF-8, whatever the locale.
    return [*kept, f"{_FILTER}={os.fsdecode(encoded)}"]


def _alternatives(names: list[list[str]]) -> str:
    """A POSIX regular expression in which names share their leading parts."""
    tails: dict[str, list[list[str]]] = {}
    for first, *rest in names:
        tails.setdefault(first, []).append(rest)
    branches = []
    for first, rests in tails.items():
        word = re.sub(r"[.\[\\()*+?{|^$]", r"\\\g<0>", first)
        if longer := [rest for rest in rests if rest]:
            branches.append(f"{word}/{_alternatives(longer)}")
        if [] in rests:
            branches.append(word)
    return branches[0] if len(branches) == 1 else f"({'|'.join(branches)})"
