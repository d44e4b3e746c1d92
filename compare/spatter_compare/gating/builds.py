"""Runs a build of spatter_bench as a child process."""

import re
import shutil
import signal
import subprocess
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path

from ..errors import InputError
from ..inputs.results import Result, read_result
from .rounds import Crashed, OutOfTime

_FILTER = "--benchmark_filter"
_REFUSED = ("--benchmark_out", "--benchmark_list_tests", "--export-deck", "--list-devices")
_LONGEST_FILTER = 4000


class Program:
    def __init__(self, binary: Path, flags: Sequence[str], deadline: float) -> None:
        found = shutil.which(str(binary.absolute()))
        if found is None:
            raise InputError(f"{binary}: it is not an executable file")
        for flag in flags:
            if flag.startswith(_REFUSED):
                raise InputError(f"{flag} cannot go with ab, which reads each run's result itself")
        self._binary, self._flags, self._deadline = found, list(flags), deadline

    def __call__(self, names: Sequence[str]) -> Result:
        with tempfile.TemporaryDirectory(prefix="spatter_ab.") as folder:
            out = Path(folder, "result.json")
            flags = narrowed(self._flags, names)
            ended = self._run([*flags, f"--benchmark_out={out}", "--benchmark_out_format=json"])
            if ended.returncode in (130, -signal.SIGINT):
                raise KeyboardInterrupt
            # Exit code 1 with a file is a failed case, which the file names.
            if ended.returncode not in (0, 1) or not out.exists():
                code = ended.returncode
                how = f"signal {-code}" if code < 0 else f"exit code {code}"
                last_words = ended.stderr.strip().splitlines()[-1:]
                raise Crashed(": ".join([f"{self._binary} ended with {how}", *last_words]))
            try:
                return read_result(out)
            except InputError as error:
                raise Crashed(f"{self._binary} wrote {error}") from None

    def _run(self, flags: list[str]) -> "subprocess.CompletedProcess[str]":
        try:
            return subprocess.run(
                [self._binary, *flags],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.PIPE,
                errors="replace",
                timeout=max(self._deadline - time.monotonic(), 0),
            )
        except subprocess.TimeoutExpired:
            raise OutOfTime from None
        except OSError as error:
            raise InputError(f"{self._binary}: cannot run it: {error.strerror}") from None


def narrowed(flags: list[str], names: Sequence[str]) -> list[str]:
    """The flags with a filter for just these cases, where one fits; else the flags as they are."""
    pattern = f"^{_alternatives([name.split('/') for name in names])}$" if names else ""
    if not pattern or len(pattern.encode(errors="replace")) > _LONGEST_FILTER:
        return flags
    kept = [
        flag
        for previous, flag in zip(["", *flags], flags, strict=False)
        if flag.partition("=")[0] != _FILTER and previous != _FILTER
    ]
    return [*kept, f"{_FILTER}={pattern}"]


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
