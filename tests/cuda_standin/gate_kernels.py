#!/usr/bin/env python3
"""Profiles the CUDA backend's kernels, and gates their counts against the stored profile."""

import argparse
import json
import subprocess
import sys
import tempfile
from collections import Counter, defaultdict
from pathlib import Path
from typing import Any

STORED = Path(__file__).with_name("kernel_profile.json")
# Nothing is left to tuning, so every run makes the same launches.
FLAGS = """--backend=cuda --benchmark_dry_run --worksets=1 --allocator=default --stream=1000
    --vec=4 --block=64 --impl=plain,coalesced,readonly,streaming"""
LIST = list(range(0, 4096, 2))
DECK = [
    *(
        {"kernel": kernel, "pattern": LIST, "count": 1}
        for kernel in ("Gather", "Scatter", "ScatterAdd", "ScatterAtomic")
    ),
    {"kernel": "GS", "pattern-gather": LIST, "pattern-scatter": LIST, "count": 1},
    {"kernel": "Gather", "pattern": LIST[:32], "count": 256, "delta": 64},
    {"kernel": "Scatter", "pattern": LIST[:32], "count": 256, "delta": 64},
    {"kernel": "Gather", "pattern": LIST, "count": 1, "type": "f32", "index": "i32"},
    {"kernel": "GSAdd", "pattern": LIST, "count": 1, "width": 8, "fields": 2},
    {"kernel": "GatherSum", "pattern": LIST, "count": 1, "width": 32, "bag": 8, "type": "f32"},
    {"kernel": "SpMV", "pattern": LIST, "count": 1, "offsets": [0, 5, 5, 40, 2048], "index": "i32"},
]


def what_the_gate_reads(profile: dict[str, Any]) -> str:
    """The profile without this machine's paths, with a line of text for each line of source."""
    lists = {
        "kernels": [{key: k[key] for key in ("kernel", "launches")} for k in profile["kernels"]],
        "launches": [
            json.loads(text)
            for text in dict.fromkeys(
                json.dumps({key: launch[key] for key in ("kernel", "grid", "block")})
                for launch in profile["launches"]
            )
        ],
    }
    for key, kind in (("accesses", "sectors"), ("shared_accesses", "wavefronts")):
        lines: dict[tuple[str, str, int], Counter[str]] = defaultdict(Counter)
        for access in profile[key]:
            source = access["source"]
            counts = {name: access[name] for name in (kind, "atomic_rounds")}
            lines[access["kernel"], Path(source["file"]).name, source["line"]].update(counts)
        lists[key] = [
            {"kernel": kernel, "source": {"file": file, "line": line}, **counts}
            for (kernel, file, line), counts in lines.items()
        ]
    parts = [f'"{key}": {json.dumps(profile[key])}' for key in ("format", "format_version")]
    for key, items in lists.items():
        parts.append(f'"{key}": [\n' + ",\n".join(map(json.dumps, items)) + "]")
    return "{" + ",\n".join(parts) + "}\n"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="the build folder")
    parser.add_argument("--accept", action="store_true", help="store the new profile instead")
    options = parser.parse_args()
    build = options.build.resolve()
    with tempfile.TemporaryDirectory() as folder:
        deck, new = Path(folder, "deck.json"), Path(folder, "new.json")
        deck.write_text(json.dumps(DECK))
        bench = [build / "tests/cuda_standin/spatter_bench_shared", f"--deck={deck}"]
        command = [
            build / "spatter_profile",
            "run",
            "--kernel=move_",
            "--kernel=sum_rows",
            "--json=-",
            "--",
            *bench,
        ]
        profile = json.loads(subprocess.check_output([*command, *FLAGS.split()]))
        (STORED if options.accept else new).write_text(what_the_gate_reads(profile))
        if options.accept:
            return 0
        code = subprocess.call([build / "spatter_compare", "gate", STORED, new, "--threshold=1"])
    if code != 0:
        print(f"If the change is meant: {__file__} {build} --accept")
    return code


if __name__ == "__main__":
    sys.exit(main())
