"""A child process that keeps to a deadline, and never outlives its parent."""

import ctypes
import os
import selectors
import signal
import subprocess
import tempfile
import time
from collections.abc import Sequence
from contextlib import ExitStack, suppress

from ..errors import InputError

_PR_SET_PDEATHSIG = 1
_GRACE_SECONDS = 1
_LONGEST_LINE = 1 << 28


class OutOfTime(Exception):
    """The budget ended before a run did."""


class Crashed(Exception):
    """A build ended without a result."""


class Child:
    def __init__(self, command: Sequence[str], deadline: float) -> None:
        self._program, self._deadline = command[0], deadline
        self._unread = bytearray()
        prctl = getattr(ctypes.CDLL(None), "prctl", None)

        def detach() -> None:
            os.setpgid(0, 0)  # so that a wrapper script can be ended with all that it started
            if prctl:
                prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)

        with ExitStack() as resources:
            self._errors = resources.enter_context(tempfile.TemporaryFile())
            try:
                self._process = subprocess.Popen(
                    command,
                    bufsize=0,
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    stderr=self._errors,
                    preexec_fn=detach,
                )
            except OSError as error:
                raise InputError(f"{self._program}: cannot run it: {error.strerror}") from None
            resources.enter_context(self._process)
            resources.callback(self._stop)
            assert self._process.stdin and self._process.stdout
            self._input, self._output = self._process.stdin, self._process.stdout
            self._selector = resources.enter_context(selectors.DefaultSelector())
            self._selector.register(self._output, selectors.EVENT_READ)
            self._resources = resources.pop_all()

    def close(self) -> None:
        self._resources.close()

    def write_line(self, line: str) -> None:
        with suppress(BrokenPipeError):  # the next read finds out why
            self._input.write(f"{line}\n".encode(errors="replace"))

    def read_line(self) -> bytes:
        """Raises Crashed at the end of the output."""
        searched = 0
        while (end := self._unread.find(b"\n", searched)) < 0:
            searched = len(self._unread)
            if searched > _LONGEST_LINE:
                raise Crashed(f"{self._program} wrote a line of over {_LONGEST_LINE >> 20} MiB")
            if not (block := self._read()):
                raise self.crash()
            self._unread += block
        line = bytes(self._unread[:end])
        del self._unread[: end + 1]
        return line

    def wait(self) -> int:
        """The exit code. What is left of the output is dropped."""
        self._input.close()
        while self._read():
            pass
        try:
            return self._process.wait(self._time_left())
        except subprocess.TimeoutExpired:
            raise OutOfTime from None

    def crash(self) -> Crashed:
        code = self.wait()
        how = f"signal {-code}" if code < 0 else f"exit code {code}"
        return Crashed(": ".join([f"{self._program} ended with {how}", *self.messages()[-1:]]))

    def messages(self) -> list[str]:
        """The last lines of standard error."""
        size = os.fstat(self._errors.fileno()).st_size
        tail = os.pread(self._errors.fileno(), 1 << 16, max(size - (1 << 16), 0))
        return tail.decode(errors="replace").strip().splitlines()

    def _time_left(self) -> float:
        if (left := self._deadline - time.monotonic()) <= 0:
            raise OutOfTime
        return left

    def _read(self) -> bytes:
        if not self._selector.select(self._time_left()):
            raise OutOfTime
        return os.read(self._output.fileno(), 1 << 16)

    def _stop(self) -> None:
        """SIGTERM first, which mpirun passes on to its ranks."""
        try:
            self._input.close()
            self._signal(signal.SIGTERM)
            with suppress(subprocess.TimeoutExpired):
                self._process.wait(_GRACE_SECONDS)
        finally:
            self._signal(signal.SIGKILL)

    def _signal(self, number: int) -> None:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self._process.pid, number)
