"""The nine systems of the Spatter paper, as rows like the user's own."""

import csv
from pathlib import Path

from ..inputs.names import Name
from .rows import PAPER_ELEMENTS, Row

CREDIT = "The paper's systems (dashed) were measured by Lavin, Riedy, Vuduc and Young."


def _table(name: str) -> list[dict[str, str]]:
    path = Path(__file__).parent / "paper_data" / name
    return list(csv.DictReader(path.read_text(encoding="utf-8").splitlines()))


def paper_rows() -> list[Row]:
    systems = {system["system"]: system for system in _table("systems.csv")}
    rows = []
    for line in _table("bandwidth.csv"):
        system = systems[line["system"]]
        axes = {"n": PAPER_ELEMENTS, "stride": int(line["stride"]), "rand": int(line["rand"])}
        axes |= {"vec": 0, "block": 0}
        megabytes = float(line["best_MB_s"])
        rows.append(
            Row(
                source=f"paper: {line['system']} {system['backend']}",
                device=line["system"],
                host="",
                name=Name(line["kernel"], system["backend"], "default", "uniform", {}, axes),
                best=megabytes / 1e3,
                # Table I's figures differ, and do not give the percentages in the paper's text.
                stream=float(system["figure_stream_MB_s"]) / 1e3,
                baseline="its STREAM",
                mb_per_joule=megabytes / float(system["figure_watts"]),
                energy_source=f"TDP {system['figure_watts']} W",
                from_paper=True,
            )
        )
    return rows
