"""Reads what each instruction cost out of a result of spatter_profile."""

from collections import Counter
from dataclasses import dataclass, field
from os.path import normpath
from pathlib import Path

from ..errors import InputError, at_place
from . import documents
from .documents import Object, number, objects
from .profiles import require_known_format

# For each count, the lists that hold it.
_LISTS = {
    "sectors": ["accesses"],
    "wavefronts": ["shared_accesses"],
    "atomic_rounds": ["accesses", "shared_accesses"],
}

Line = tuple[str, int]  # a source file and line, or "PTX" and the line there


@dataclass
class Kernel:
    label: str = ""  # a short form of a long name
    launches: int = 0
    shapes: set[str] = field(default_factory=set)  # each grid with its block
    costs: dict[str, Counter[Line]] = field(default_factory=lambda: {k: Counter() for k in _LISTS})
    # The part of each cost that would shrink if ptxas merged the accesses, as it may.
    unsure: dict[str, Counter[Line]] = field(default_factory=lambda: {k: Counter() for k in _LISTS})


@dataclass(frozen=True)
class KernelCounts:
    path: Path
    version: int  # of its format
    kinds: list[str]  # the counts that this profile has
    kernels: dict[str, Kernel]
    doubts: list[str]


def counts_of(document: Object, path: Path) -> KernelCounts:
    version = require_known_format(document)
    _require_complete(document)
    kernels: dict[str, Kernel] = {}

    def kernel_of(item: Object) -> Kernel:
        return kernels.setdefault(documents.field(item, "kernel", str), Kernel())

    has_totals = "kernels" in document  # then `launches` may list only the first ones
    for index, launch in enumerate(objects(document, "launches")):
        with at_place(f"launches[{index}]"):
            kernel = kernel_of(launch)
            kernel.shapes.add(str([documents.field(launch, k, list) for k in ("grid", "block")]))
            kernel.launches += not has_totals
    for index, item in enumerate(objects(document, "kernels") if has_totals else []):
        with at_place(f"kernels[{index}]"):
            kernel_of(item).launches += int(number(item, "launches", 0))
            kernel_of(item).label = documents.field(item, "label", str, "")
    kinds = ["sectors"]
    kinds += ["wavefronts"] if "shared_accesses" in document else []
    kinds += ["atomic_rounds"] if version >= 2 else []
    for kind, key in [(count, name) for count in kinds for name in _LISTS[count]]:
        for index, access in enumerate(objects(document, key)):
            with at_place(f"{key}[{index}]"):
                kernel, line = kernel_of(access), _line_of(access)
                count = int(number(access, kind, 0))
                if count or kind != "atomic_rounds":
                    kernel.costs[kind][line] += count
                if count and documents.field(access, "unsure", bool, False):
                    kernel.unsure[kind][line] += count
    doubts = [str(warning) for warning in documents.field(document, "warnings", list, [])]
    if documents.field(document, "assumptions", list, []):
        doubts.append("its counts rest on values that nobody gave; see its 'assumptions'")
    return KernelCounts(path, version, kinds, kernels, doubts)


def _require_complete(document: Object) -> None:
    if documents.field(document, "complete", bool, True):
        return
    cause = "the profiled run did not finish"
    if "refused_launches" in document and (refused := objects(document, "refused_launches")):
        with at_place("refused_launches[0]"):
            kernel, why = (documents.field(refused[0], key, str) for key in ("kernel", "cause"))
        cause = f"a launch of {kernel} was refused ({why})"
    raise InputError(f"{cause}, so its counts are too low to compare")


def _line_of(access: Object) -> Line:
    if access.get("source") is None:
        return "PTX", int(number(access, "ptx_line", 0))
    source = documents.field(access, "source", dict)
    return normpath(documents.field(source, "file", str)), int(number(source, "line", 0))
