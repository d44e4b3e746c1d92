"""Measurements from all sources in one form, and the ways to group them."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from typing import TypeVar

from ..errors import InputError, at_place
from ..inputs.names import Name
from ..inputs.results import Case, Result
from ..inputs.stream import read_stream

K = TypeVar("K", bound=Hashable)

PAPER_ELEMENTS = 1 << 22


@dataclass(frozen=True)
class Row:
    """Rates are in GB/s, and `best` is of the fastest pass."""

    source: str  # the device, the backend and, among several files, which one
    device: str  # the same without the file
    host: str
    name: Name
    best: float
    stream: float | None
    baseline: str  # what `stream` is
    mb_per_joule: float | None
    energy_source: str
    notes: str = ""
    title: str = ""
    from_paper: bool = False

    @property
    def percent(self) -> float | None:
        """The paper's effective sparse bandwidth."""
        return 100 * self.best / self.stream if self.stream else None

    @property
    def series(self) -> str:
        """Uniform rows of one series differ only in kernel, pattern and how the work was split."""
        if self.from_paper:
            return self.source
        hidden = ["n"] if self.name.axes.get("n") == PAPER_ELEMENTS else []
        return joined(self.source, self.name.settings("stride", "rand", "vec", "block", *hidden))

    @property
    def setting(self) -> str:
        axes = self.name.axes
        chosen = (f"{key}:{axes[key]}" for key in ("vec", "block", "d") if axes.get(key))
        split = " ".join(word for word in chosen if word not in self.notes.replace(";", "").split())
        return joined(self.name.allocator, split, self.notes)


def joined(*parts: str) -> str:
    return ", ".join(filter(None, parts))


def grouped(rows: Iterable[Row], key: Callable[[Row], K]) -> dict[K, list[Row]]:
    groups: dict[K, list[Row]] = {}
    for row in rows:
        groups.setdefault(key(row), []).append(row)
    return groups


def fastest(rows: Iterable[Row]) -> Row:
    return max(rows, key=lambda row: row.best)


def fastest_along(rows: Iterable[Row], axis: str) -> dict[int, Row]:
    groups = grouped(rows, lambda row: row.name.axes[axis])
    return {value: fastest(groups[value]) for value in sorted(groups)}


def order_of(rand: int) -> str:
    return {0: "ordered", 100: "shuffled"}.get(rand, f"{rand}% shuffled")


def source_names(results: Sequence[Result]) -> list[dict[str, str]]:
    """For each file, what each of its backends is called in a legend."""
    files = Counter(result.path.name for result in results)
    names = []
    for result in results:
        file = result.path.name if files[result.path.name] == 1 else str(result.path)
        prefix = f"{file}: " if len(results) > 1 else ""
        names.append({b: f"{prefix}{device['name']} {b}" for b, device in result.devices.items()})
    return names


def rows_of(results: Sequence[Result], streams: Sequence[str]) -> list[Row]:
    with at_place("--stream"):
        given = _given_baselines(results, streams)
    return [
        _row(result, case, sources[case.name.backend], given.get(case.name.backend))
        for result, sources in zip(results, source_names(results), strict=True)
        for case in result.cases.values()
    ]


def _row(result: Result, case: Case, source: str, given: float | None) -> Row:
    device = result.devices[case.name.backend]
    if given or device.get("stream_source") == "given":
        baseline = "given STREAM"
    else:
        baseline = "plain copy" if case.name.options.get("impl") == "plain" else "tuned copy"
    stream = given or case.stream_rate
    return Row(
        source=source,
        device=f"{device['name']} {case.name.backend}",
        host=result.context.get("host_name", ""),
        name=case.name,
        best=case.best_rate / 1e9,
        stream=stream and stream / 1e9,
        baseline=baseline,
        mb_per_joule=case.bytes_per_joule and case.bytes_per_joule / 1e6,
        energy_source=device.get("energy_source", ""),
        notes=case.notes,
        title=case.title,
    )


def _given_baselines(results: Sequence[Result], streams: Sequence[str]) -> dict[str, float]:
    """Bytes a second by backend. One STREAM figure cannot stand for two devices."""
    devices: dict[str, set[str]] = {}
    for result in results:
        for backend, device in result.devices.items():
            devices.setdefault(backend, set()).add(device["name"])
    spelled = {name.lower(): name for name in ("OpenMP", "OpenCL", "CUDA", *devices)}
    given = {}
    for item in (item for stream in streams for item in stream.split(",")):
        prefix, _, value = item.partition(":")
        backend = spelled.get(prefix.lower(), "") if value else ""
        if not backend:
            if len(devices) != 1:
                raise InputError(
                    f"the results have {len(devices)} backends; say which is meant, as in "
                    f"{next(iter(devices), 'OpenMP')}:{item}"
                )
            backend, value = next(iter(devices)), item
        if backend not in devices:
            raise InputError(f"no result has the backend {backend}")
        if backend in given:
            raise InputError(f"{backend} is given twice")
        if len(devices[backend]) > 1:
            raise InputError(
                f"one baseline cannot stand for {' and '.join(sorted(devices[backend]))}; give "
                "each machine its own with spatter_bench --stream"
            )
        given[backend] = read_stream(value)
    return given
