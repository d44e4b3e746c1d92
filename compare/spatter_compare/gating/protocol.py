"""Talks to `spatter_bench --take-turns`: a command a line, and a JSON object in answer."""

import json
from collections.abc import Iterator
from contextlib import contextmanager

from ..errors import InputError
from ..inputs.documents import Object, field, number
from ..inputs.labels import Label, parse_label
from .builds import Program
from .children import Child, Crashed

_PROTOCOL = 1


class Declined(Exception):
    """The build skipped the case, or failed it. No case is open after that."""

    def __init__(self, status: str, reason: str) -> None:
        super().__init__(f"{status}: {reason}")
        self.has_failed = status != "skipped"
        self.lacks_memory = status == "skipped" and reason.startswith("needs")


class LiveBuild:
    """A build that stays alive between turns. After a crash, the next case starts it again."""

    def __init__(self, program: Program) -> None:
        self._program = program
        self._child: Child | None = None
        self.cases: list[str] = []
        self.context: Object = {}

    def start(self) -> Child:
        """Raises Crashed if the build cannot take turns."""
        program = self._program
        self._child = Child([program.binary, "--take-turns", *program.flags], program.deadline)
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

    def open(self, name: str, retune: bool) -> Label:
        with self._listening():
            answer = self._ask(f"{'retune' if retune else 'open'} {name}")
            return parse_label(field(answer, "label", str))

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
        if (status := field(answer, "status", str)) != "ok":
            raise Declined(status, field(answer, "reason", str))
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
            raise Crashed(f"{self._program.binary} gave a bad answer: {error}") from None


def _next_object(child: Child) -> Object:
    # A driver or a wrapper script may print lines of its own.
    while not (line := child.read_line()).startswith(b"{"):
        pass
    answer: Object = json.loads(line)
    return answer
