"""The history: a folder with one JSON file for each run, which is never changed once written.

A file's name comes from its date and content. So writers need no lock, a run that is added twice
stands once, and two copies of a store merge without conflict.
"""

import hashlib
import json
from contextlib import suppress
from dataclasses import asdict, dataclass
from datetime import datetime, timezone
from pathlib import Path

from ..errors import InputError, at_place
from ..gating.estimates import is_disturbed
from ..inputs.documents import Object, field, number, objects, read_object
from ..inputs.names import Name, name_of
from ..inputs.older_rows import older_name
from ..inputs.results import Case, Result
from ..output import make_folder, write_atomically

FORMAT = 1


@dataclass(frozen=True)
class Record:
    name: str
    device: str
    seconds: float
    bytes_per_second: float
    digest: str = ""
    parts: Name | None = None  # a plain BENCHMARK has none
    stream_rate: float | None = None
    watts: float | None = None
    is_in_cache: bool = False
    is_disturbed: bool = False

    @property
    def percent(self) -> float | None:
        """Of STREAM, which says nothing about a row that never went to memory."""
        if not self.stream_rate or self.is_in_cache:
            return None
        return 100 * self.bytes_per_second / self.stream_rate

    @property
    def megabytes_per_joule(self) -> float | None:
        return self.watts and self.bytes_per_second / 1e6 / self.watts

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
            | _details(case, result)
            for name, case in result.cases.items()
        ],
    }
    content = (json.dumps(entry, indent=1) + "\n").encode()
    make_folder(store)
    # A folder of other JSON files would become a store that cannot be read.
    if files := run_files(store):
        _read_run(files[-1])
    stamp = f"{date:%Y%m%dT%H%M%SZ}"
    # An earlier release stored the same run with fewer keys, and so under another name.
    times = {name: case.seconds for name, case in result.cases.items()}
    for path in store.glob(f"{stamp}-*.json"):
        run = _read_run(path)
        if run.commit == commit and {r.name: r.seconds for r in run.records} == times:
            return path
    path = store / f"{stamp}-{hashlib.sha256(content).hexdigest()[:12]}.json"
    write_atomically(path, content)
    return path


def _details(case: Case, result: Result) -> Object:
    """The keys that a case has only where they say something."""
    if case.name.is_plain:
        return {"case": None}
    details = {
        "case": asdict(case.name),
        "digest": case.facts.digest,
        "watts": case.watts,
        "mean_bytes_per_joule": case.watts and case.mean_rate / case.watts,
        "energy_source": case.watts and result.devices[case.name.backend].get("energy_source"),
        "in_cache": "fits in cache" in case.facts.conditions,
        "disturbed": is_disturbed(case),
    }
    return {key: value for key, value in details.items() if value}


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


def _record_of(case: Object) -> Record:
    def optional(key: str) -> float | None:
        return None if case.get(key) is None else number(case, key)

    name, parts = field(case, "name", str), None
    if case.get("case"):
        parts = name_of(field(case, "case", dict))
    elif "case" not in case:
        with suppress(InputError):
            parts = older_name(name)
    return Record(
        name=name,
        device=field(case, "device", str),
        seconds=number(case, "seconds"),
        bytes_per_second=number(case, "bytes_per_second", 0),
        digest=field(case, "digest", str, ""),
        parts=parts,
        stream_rate=optional("stream_bytes_per_second"),
        watts=optional("watts"),
        is_in_cache=field(case, "in_cache", bool, False),
        is_disturbed=field(case, "disturbed", bool, False),
    )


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
                records.append(_record_of(case))
        if not records:
            raise InputError("it holds no case")
        return Run(_date_of(entry), field(entry, "commit", str), records)
