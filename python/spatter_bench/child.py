"""Runs spatter_bench as a child process, and sees that it ends when the caller is interrupted."""

import os
import re
import select
import shutil
import subprocess
import tty
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

import spatter_programs

from .progress import Progress

if TYPE_CHECKING:
    from .result import Result

_BAD_INPUT = 2
_PINNING = {"OMP_PROC_BIND", "OMP_PLACES", "GOMP_CPU_AFFINITY", "KMP_AFFINITY"}
_ERASE_LINE = "\r\x1b[K"  # the program writes this before and after each status


class RunError(RuntimeError):
    """A case failed, or the program was killed. `result` has the rows that were measured."""

    result: "Result"
    printed = ("", "")


def run_child(words: list[str], folder: Path) -> tuple[str, str]:
    """Returns the program's standard output and standard error. `folder` is temporary."""
    search = os.pathsep.join([spatter_programs.FOLDER, *os.get_exec_path()])
    program = shutil.which("spatter_bench", path=search)
    if program is None:
        raise FileNotFoundError("the program spatter_bench is neither in this package nor on PATH")
    printed = folder / "printed.txt"
    # The program shows its status only on a terminal.
    ours, its = os.openpty()
    tty.setraw(its)
    with open(ours, "rb", buffering=0) as terminal, ExitStack() as at_end:
        with open(its, "wb") as errors, printed.open("wb") as output, _on_all_cores():
            child = subprocess.Popen(
                [program, *words], stdin=subprocess.DEVNULL, stdout=output, stderr=errors
            )
            at_end.callback(_end, child)
        notes = _follow(terminal.fileno(), folder)
        code = child.wait()
    if code == _BAD_INPUT:
        raise ValueError(re.split(r"^spatter_bench: ", notes, flags=re.MULTILINE)[-1].strip())
    table = printed.read_text(encoding="utf-8", errors="replace")
    if code != 0:
        ending = f"exited with {code}" if code > 0 else f"was ended by signal {-code}"
        error = RunError(f"spatter_bench {ending}\n{notes}".strip())
        error.printed = table, notes
        raise error
    return table, notes


@contextmanager
def _on_all_cores() -> Iterator[None]:
    """Lets this thread, and so its child, run wherever a thread of this process may.

    Under OMP_PROC_BIND, the caller's OpenMP runtime pins each thread to one core. Until it has
    started its other threads, nothing shows which cores were allowed.
    """
    own = os.sched_getaffinity(0)
    cores = set(own)
    for thread in os.listdir("/proc/self/task"):
        with suppress(ProcessLookupError):
            cores |= os.sched_getaffinity(int(thread))
    may_be_one_core = len(cores) <= 2 and len(cores) < (os.cpu_count() or 0)
    if may_be_one_core and (variables := _PINNING & os.environ.keys()):
        warnings.warn(
            f"only the CPUs {sorted(cores)} are measured; if OpenMP has pinned this Python to "
            f"them, start it without {' and '.join(sorted(variables))}",
            stacklevel=1,
        )
    os.sched_setaffinity(0, cores)
    try:
        yield
    finally:
        os.sched_setaffinity(0, own)


def _follow(terminal: int, folder: Path) -> str:
    """Shows the program's latest line until it closes the terminal, and returns those that stay."""
    text = b""
    poll = select.poll()
    poll.register(terminal, select.POLLIN)
    with closing(Progress()) as progress:
        while True:
            try:
                text += os.read(terminal, 1 << 16) if poll.poll(1000) else b""
            except OSError:  # a terminal's end is the error EIO
                return _as_on_screen(text, folder)
            progress.show(_as_on_screen(text[-4096:], folder).rstrip().rpartition("\n")[2])


def _as_on_screen(text: bytes, folder: Path) -> str:
    """Without what was erased, and without the temporary folder's name."""
    lines = text.decode(errors="replace").replace(f"{folder}{os.sep}", "").split("\n")
    return "\n".join(line.rpartition(_ERASE_LINE)[2] for line in lines)


def _end(child: subprocess.Popen[bytes]) -> None:
    """Gives the program a moment to finish a result file, unless a second Ctrl-C comes."""
    try:
        child.terminate()
        with suppress(subprocess.TimeoutExpired):
            child.wait(timeout=3)
    finally:
        child.kill()
        child.wait()
