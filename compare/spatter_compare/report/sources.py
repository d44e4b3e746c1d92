"""Where rows come from: one backend in one result file, and what the report calls it."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from os.path import commonpath, relpath

from ..errors import InputError
from ..inputs.results import Result
from ..text import counted, shortened

# PoCL puts its driver and LLVM's name for the core before the CPU's own name.
_POCL_PREFIX = re.compile(r"^(pthread|basic|cpu(-minimal)?)-([a-z0-9_]+-)*")
_LONGEST_LABEL = 60


@dataclass(frozen=True, eq=False)
class Source:
    machine: str  # the file's label
    title: str  # for a legend: the device, the backend and, if it is needed, the machine
    device: str
    backend: str
    host: str = ""
    is_gpu: bool = False
    facts: dict[str, str] = field(default_factory=dict)
    caches: dict[str, float] = field(default_factory=dict)  # bytes, by name
    from_paper: bool = False

    @property
    def line_bytes(self) -> int:
        return _count(self.facts, "line_bytes")


def machine_names(results: Sequence[Result], labels: Sequence[str]) -> list[str]:
    if labels and len(labels) != len(results):
        raise InputError(
            f"--labels has {counted(len(labels), 'name')} for "
            f"{counted(len(results), 'result file')}; give one for each, with commas between them"
        )
    files = Counter(result.path.name for result in results)
    # Files of one name are told apart by their folders, from where those differ.
    shared = commonpath([r.path.absolute().parent for r in results]) if results else ""
    own = [r.path.name if files[r.path.name] == 1 else relpath(r.path, shared) for r in results]
    names = list(labels) or own
    short = [shortened(name, _LONGEST_LABEL) for name in names]
    return short if len(set(short)) == len(set(names)) else names


def sources_of(result: Result, machine: str, is_named: bool) -> dict[str, Source]:
    """By backend. The first is the one that the report leads with: a GPU, or else OpenMP."""
    sources = []
    for backend, facts in result.devices.items():
        is_gpu = backend == "CUDA" or facts.get("pages_granted") == "device"
        if is_gpu:
            device, size = facts["name"], _count(facts, "cache_bytes")
            caches = {"cache": float(size)} if size else {}
        else:  # the host's CPU, whatever a driver calls it
            device = _POCL_PREFIX.sub("", result.devices.get("OpenMP", facts)["name"])
            caches = {f"L{level}": size for level, size in sorted(result.caches.items())}
        title = f"{machine}: " * is_named + f"{device} {backend}"
        host = result.context.get("host_name", "")
        sources.append(Source(machine, title, device, backend, host, is_gpu, facts, caches))
    sources.sort(key=lambda source: (not source.is_gpu, source.backend == "OpenCL"))
    return {source.backend: source for source in sources}


def _count(facts: dict[str, str], key: str) -> int:
    text = facts.get(key, "")
    return int(text) if re.fullmatch("[0-9]{1,19}", text) else 0
