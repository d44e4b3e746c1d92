"""What earlier runs of `ab` against one old build found, so that an unsure case gets decided."""

import json
from dataclasses import dataclass
from pathlib import Path

from ..errors import InputError, at_place
from ..inputs.documents import field, number, read_object

_FORMAT = 1
_MOST_RATIOS = 1000  # of a case; the oldest go first


@dataclass
class Evidence:
    ratios: dict[str, list[float]]  # by case, oldest first
    unsure_runs: int = 0  # in a row, that passed with a case that might be slower

    def as_json(self) -> str:
        cases = {
            name: [float(f"{ratio:.5g}") for ratio in ratios[-_MOST_RATIOS:]]
            for name, ratios in self.ratios.items()
        }
        lines = ",\n".join(
            f"  {json.dumps(name)}: {json.dumps(own)}" for name, own in cases.items()
        )
        head = f'"spatter_evidence": {_FORMAT},\n "unsure_runs": {self.unsure_runs}'
        return f'{{\n {head},\n "cases": {{\n{lines}\n }}\n}}\n'


def read_evidence(path: Path) -> Evidence:
    """A file that is absent or empty holds none."""
    if not path.exists() or path.stat().st_size == 0:
        return Evidence({})
    with at_place(path):
        document = read_object(path)
        if document.get("spatter_evidence") != _FORMAT:
            raise InputError(
                f"it is not evidence of format {_FORMAT}, as `ab --evidence` writes it"
            )
        cases = field(document, "cases", dict)
        ratios = {
            name: [number({name: ratio}, name) for ratio in field(cases, name, list)]
            for name in cases
        }
        return Evidence(ratios, int(number(document, "unsure_runs", 0)))
