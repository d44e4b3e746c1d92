"""Stands in for `spatter_bench --take-turns`, as an object or as a program."""

import json
import os
import random
import sys
from pathlib import Path


class Machine:
    """Its clock drifts by 2x, each pass is noisy, and now and then one stalls."""

    def __init__(self, seed, memory=2):
        self.chance, self.drift, self.free = random.Random(seed), 1.0, memory
        self.now, self.set_up_seconds = 0.0, 0.1

    def time(self):
        self.drift = min(max(self.drift * self.chance.lognormvariate(0, 0.03), 0.7), 1.4)
        stall = 3 if self.chance.random() < 0.05 else 1
        return self.drift * self.chance.lognormvariate(0, 0.02) * stall


class Bench:
    """`cases` has milliseconds, or the trouble that a case gives. Variants are factors on them."""

    def __init__(self, machine, cases, variants=(1,), pages=0.02, notes=""):
        self.machine, self.cases, self.variants = machine, cases, variants
        self.pages, self.notes = pages, notes
        self.picks, self.open, self.heard = {}, None, []

    def answer(self, line):
        self.heard.append(line)
        command, _, name = line.partition(" ")
        chance = self.machine.chance
        if command in ("open", "retune"):
            assert self.open is None
            if self.cases[name] == "skipped":
                return {"status": "skipped", "reason": "needs 9 threads"}
            if self.machine.free == 0:
                return {"status": "skipped", "reason": "needs 9 GiB", "no_room": True}
            self.machine.free -= 1
            self.machine.now += self.machine.set_up_seconds
            if command == "retune" or name not in self.picks:
                self.picks[name] = chance.choice(self.variants)
            self.open, self.factor = name, self.picks[name] * chance.lognormvariate(0, self.pages)
            return {"status": "ok", "label": f"impl:x{self.picks[name]} vec:8{self.notes}"}
        case = self.cases[self.open]
        if command == "turn":
            if case == "crashes":
                sys.exit("last words")
            if case == "garbles":
                return {"status": "ok", "seconds": "soon"}
            milliseconds = 20 if case == "wrong" else case
            seconds = milliseconds / 1e3 * self.factor * self.machine.time()
            self.machine.now += max(seconds, 0.01)  # short passes are repeated
            return {"status": "ok", "seconds": seconds}
        self.open = None
        self.machine.free += 1
        return {"status": "failed", "reason": "cell 7"} if case == "wrong" else {"status": "ok"}


def serve(seed, cases, context, keys):
    bench = Bench(Machine(seed), cases, **keys)
    print("a driver's banner")
    print("spatter_bench: warning: the machine is busy", file=sys.stderr)
    print(json.dumps({"protocol": 1, "cases": list(cases), "context": context}), flush=True)
    sys.stdin.reconfigure(encoding="utf-8")
    for line in sys.stdin:
        print(json.dumps(bench.answer(line.rstrip("\n"))), flush=True)


def write_fake_turns(path, cases, context=None, result=None, **keys):
    """Without --take-turns it writes `result` to --benchmark_out, which is its last flag."""
    Path(path).write_text(
        f"#!{sys.executable} -SB\nimport sys\nsys.path.insert(0, {os.path.dirname(__file__)!r})\n"
        "import fake_turns\nif '--take-turns' in sys.argv:\n"
        f"    fake_turns.serve({str(path)!r}, {cases!a}, {context or {}!r}, {keys!r})\n"
        f"else:\n    open(sys.argv[-1].partition('=')[2], 'w').write({json.dumps(result)!r})\n"
    )
    Path(path).chmod(0o755)
