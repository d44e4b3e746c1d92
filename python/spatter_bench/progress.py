"""Shows what a long run is doing, on standard error."""

import shutil
import sys
import time

_QUIET_SECONDS = 2
_SECONDS_BETWEEN_LINES = 10


class Progress:
    """One line that is rewritten in a terminal or a notebook. A log gets a line now and then."""

    def __init__(self) -> None:
        self._rewrites = sys.stderr.isatty() or "ipykernel" in sys.modules
        self._start = time.monotonic()
        self._due: float = _QUIET_SECONDS if self._rewrites else _SECONDS_BETWEEN_LINES
        self._shown = ""

    def show(self, status: str) -> None:
        seconds = time.monotonic() - self._start
        if seconds < self._due:
            return
        line = f"spatter_bench {int(seconds) // 60}:{int(seconds) % 60:02} {status}".rstrip()
        if self._rewrites:
            self._rewrite(line[: shutil.get_terminal_size().columns - 1])
        else:
            print(line, file=sys.stderr, flush=True)
        self._due = seconds + (0.5 if self._rewrites else _SECONDS_BETWEEN_LINES)

    def close(self) -> None:
        if self._shown:
            self._rewrite("")
            print(end="\r", file=sys.stderr, flush=True)

    def _rewrite(self, line: str) -> None:
        # A notebook knows the carriage return, but not the code that erases a line.
        print("\r" + line.ljust(len(self._shown)), end="", file=sys.stderr, flush=True)
        self._shown = line
