"""The nine systems of the Spatter paper, as rows like the user's own."""

import csv
from pathlib import Path

from ..inputs.facts import Facts
from ..inputs.names import Name
from ..inputs.results import Case
from .rows import PAPER_ELEMENTS, Row
from .sources import Source

CREDIT = "The paper's systems (dashed) were measured by Lavin, Riedy, Vuduc and Young."


def _table(name: str) -> list[dict[str, str]]:
    path = Path(__file__).parent / "paper_data" / name
    return list(csv.DictReader(path.read_text(encoding="utf-8").splitlines()))


def paper_rows() -> list[Row]:
    systems = {system["system"]: system for system in _table("systems.csv")}
    sources = {name: _source(name, system) for name, system in systems.items()}
    rows = []
    for line in _table("bandwidth.csv"):
        system = systems[line["system"]]
        # Table I's figures differ, and do not give the percentages in the paper's text.
        stream = float(system["figure_stream_MB_s"]) / 1e3
        rows.append(Row(sources[line["system"]], _case(line, system), stream, "its STREAM"))
    return rows


def _source(name: str, system: dict[str, str]) -> Source:
    backend, facts = system["backend"], {"energy_source": f"TDP {system['figure_watts']} W"}
    return Source("paper", f"paper: {name} {backend}", name, backend, facts=facts, from_paper=True)


def _case(line: dict[str, str], system: dict[str, str]) -> Case:
    """The paper gives the best pass alone."""
    axes = {"n": PAPER_ELEMENTS, "stride": int(line["stride"]), "rand": int(line["rand"])}
    axes |= {"vec": 0, "block": 0}
    rate, moved = 1e6 * float(line["best_MB_s"]), 16 * PAPER_ELEMENTS
    return Case(
        name=Name(line["kernel"], system["backend"], "default", "uniform", {}, axes),
        facts=Facts(),
        seconds=moved / rate,
        times=[moved / rate],
        aggregates=None,
        passes=1,
        noise=0,
        bytes_moved=moved,
        mean_rate=rate,
        best_rate=rate,
        stream_rate=None,
        watts=float(system["figure_watts"]),
    )
