"""Talks to `spatter_bench --take-turns`: a command a line, and a JSON object in answer."""

import json
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from ..errors import InputError
from ..inputs.documents import Object, field, number
from ..inputs.facts import Facts, facts_of
from ..inputs.older_rows import older_facts
from .children import Child, Crashed

_PROTOCOL = 1
_REFUSED = (
    *("--benchmark_out", "--benchmark_list_tests", "--export-deck"),
    *("--list-devices", "--resume", "--take-turns"),
)


class Declined(Exception):
    """The build skipped the case, or failed it. No case is open after that."""

    def __init__(self, answer: Object) -> None:
        super().__init__(f"{field(answer, 'status', str)}: {field(answer, 'reason', str)}")
        self.has_failed = answer["status"] != "skipped"
        self.lacks_memory = field(answer, "no_room", bool, False)


class LiveBuild:
    """A build that stays alive between turns. After a crash, the next case starts it again."""

    def __init__(self, binary: Path, flags: Sequence[str], deadline: float) -> None:
        if not shutil.which(binary.absolute()):
            raise InputError(f"{binary}: it is not an executable file")
        for flag in flags:
            if flag.startswith(_REFUSED):
                raise InputError(f"{flag} cannot go with ab, which times the cases itself")
        self._command = [str(binary.absolute()), "--take-turns", *flags]
        self._deadline = deadline
        self._child: Child | None = None
        self.cases: list[str] = []
        self.context: Object = {}

    def start(self) -> Child:
        """Raises Crashed if the build cannot take turns."""
        self._child = Child(self._command, self._deadline)
        with self._listening():
            greeting = _next_object(self._child)
            if number(greeting, "protocol") != _PROTOCOL:
                raise InputError(f"'protocol' should be {_PROTOCOL}")
            self.cases = [str(name) for name in field(greeting, "cases", list)]
            self.context = field(greeting, "context", dict, {})
        return self._child

    def stop(self) -> None:
        if self._child:
            self._child.close()
            self._child = None

    def warnings(self) -> list[str]:
        lines = self._child.messages() if self._child else []
        return list(dict.fromkeys(filter(None, (s.partition("warning: ")[2] for s in lines))))

    def open(self, name: str, retune: bool) -> Facts:
        with self._listening():
            answer = self._ask(f"{'retune' if retune else 'open'} {name}")
            if answer.get("case"):
                return facts_of(field(answer, "case", dict))
            return older_facts(field(answer, "label", str, ""), 1)

    def turn(self) -> float:
        with self._listening():
            return number(self._ask("turn"), "seconds")

    def close(self) -> None:
        """Has the result checked."""
        with self._listening():
            self._ask("close")

    def _ask(self, command: str) -> Object:
        child = self._child or self.start()
        child.write_line(command)
        answer = _next_object(child)
        if field(answer, "status", str) != "ok":
            raise Declined(answer)
        return answer

    @contextmanager
    def _listening(self) -> Iterator[None]:
        try:
            yield
        except Crashed:
            self.stop()
            raise
        except (InputError, ValueError, RecursionError) as error:
            self.stop()
            raise Crashed(f"{self._command[0]} gave a bad answer: {error}") from None


def _next_object(child: Child) -> Object:
    # A driver or a wrapper script may print lines of its own.
    while not (line := child.read_line()).startswith(b"{"):
        pass
    answer: Object = json.loads(line)
    return answer
