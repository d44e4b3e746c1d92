"""The history: a folder with one JSON file for each run, which is never changed once written.

A file's name comes from its date and content. So writers need no lock, a run that is added twice
stands once, and two copies of a store merge without conflict.
"""

import hashlib
import json
from dataclasses import dataclass
from datetime import datetime, timezone
from pathlib import Path

from ..errors import InputError, at_place
from ..inputs.documents import Object, field, number, objects, read_object
from ..inputs.results import Result
from ..output import make_folder, write_atomically

FORMAT = 1


@dataclass(frozen=True)
class Record:
    name: str
    device: str
    seconds: float
    bytes_per_second: float
    digest: str = ""

    @property
    def rate(self) -> float:
        return self.bytes_per_second / 1e9 or 1 / self.seconds

    @property
    def unit(self) -> str:
        """A plain BENCHMARK need not count bytes."""
        return "GB/s" if self.bytes_per_second else "iterations/s"


@dataclass(frozen=True)
class Run:
    date: datetime
    commit: str
    records: list[Record]


def add_run(store: Path, result: Result, commit: str) -> Path:
    with at_place(result.path):
        if not result.cases:
            raise InputError("no case in it was measured")
    date = date_of(result)
    # No host name and no path: a history is often published.
    entry = {
        "spatter_history": FORMAT,
        "date": date.isoformat(),
        "commit": commit,
        "spatter_version": result.context.get("spatter_version", ""),
        "compiler": result.context.get("compiler", ""),
        "cases": [
            {
                "name": name,
                "device": device_of(result, name),
                "seconds": case.seconds,
                "bytes_per_second": case.mean_rate,
                "best_bytes_per_second": case.best_rate,
                "stream_bytes_per_second": case.stream_rate,
            }
            | ({"digest": case.facts.digest} if case.facts.digest else {})
            for name, case in result.cases.items()
        ],
    }
    content = (json.dumps(entry, indent=1) + "\n").encode()
    make_folder(store)
    # A folder of other JSON files would become a store that cannot be read.
    if files := run_files(store):
        _read_run(files[-1])
    path = store / f"{date:%Y%m%dT%H%M%SZ}-{hashlib.sha256(content).hexdigest()[:12]}.json"
    if not path.exists():
        write_atomically(path, content)
    return path


def read_runs(store: Path) -> list[Run]:
    """Oldest first."""
    if not store.is_dir():
        raise InputError(f"{store}: it is not a folder; `history add` makes one")
    if not (files := run_files(store)):
        raise InputError(f"{store}: it holds no run")
    return sorted(map(_read_run, files), key=lambda run: run.date)


def series_of(runs: list[Run]) -> dict[tuple[str, str, str], dict[int, Record]]:
    """By name, device and digest, each with its places in `runs`.

    Hosted runners change from night to night, and so can the indices behind a name. A record
    without a digest goes with the first one that its case has.
    """
    first: dict[tuple[str, str], str] = {}
    for record in (record for run in runs for record in run.records if record.digest):
        first.setdefault((record.name, record.device), record.digest)
    series: dict[tuple[str, str, str], dict[int, Record]] = {}
    for place, run in enumerate(runs):
        for record in run.records:
            case = record.name, record.device
            series.setdefault((*case, record.digest or first.get(case, "")), {})[place] = record
    return series


def action_benchmark_json(run: Run) -> str:
    """For github-action-benchmark's tool `customBiggerIsBetter`."""
    rows = [
        {"name": r.name, "unit": r.unit, "value": r.rate, "extra": r.device} for r in run.records
    ]
    return json.dumps(rows, indent=1) + "\n"


def run_files(store: Path) -> list[Path]:
    return sorted(path for path in store.glob("*.json") if not path.name.startswith("."))


def device_of(result: Result, case: str) -> str:
    """With the number of threads, where the case's name leaves it to the machine."""
    name = result.cases[case].name
    if name.is_plain:
        return result.devices.get("OpenMP", {}).get("name", "the host")
    device = result.devices[name.backend]
    if "threads" in device and "omp_threads" not in name.options:
        return f"{device['name']}, {device['threads']} threads"
    return device["name"]


def date_of(result: Result) -> datetime:
    with at_place(result.path), at_place("context"):
        return _date_of(result.context)


def _date_of(parent: Object) -> datetime:
    text = field(parent, "date", str)
    try:
        date = datetime.fromisoformat(text.replace("Z", "+00:00"))
        return date.replace(tzinfo=date.tzinfo or timezone.utc).astimezone(timezone.utc)
    except (ValueError, OverflowError):
        raise InputError(
            f"'date' should be like 2026-01-31T02:00:00+00:00, not {text:.40}"
        ) from None


def _read_run(path: Path) -> Run:
    with at_place(path):
        entry = read_object(path)
        if "spatter_history" not in entry:
            raise InputError("it is not part of a history; give the store a folder of its own")
        version = number(entry, "spatter_history")
        if version != FORMAT:
            raise InputError(f"its format is {version:g} and this release reads 1; use a newer one")
        records = []
        for index, case in enumerate(objects(entry, "cases")):
            with at_place(f"cases[{index}]"):
                name, device = field(case, "name", str), field(case, "device", str)
                rate, digest = number(case, "bytes_per_second", 0), field(case, "digest", str, "")
                records.append(Record(name, device, number(case, "seconds"), rate, digest))
        if not records:
            raise InputError("it holds no case")
        return Run(_date_of(entry), field(entry, "commit", str), records)
