"""Made-up results in the format of spatter_bench."""

import json
import statistics
from pathlib import Path

from spatter_compare.inputs.results import result_of

ROOT = Path(__file__).parents[2]
BYTES = 64e6  # so a pass of 4 ms is 16 GB/s, which is 40% of STREAM


def uniform(kernel="Gather", backend="OpenMP", allocator="default", options="", **axes):
    axes = {"n": 4194304, "stride": 1, "rand": 0, "vec": 0, "block": 0} | axes
    tail = "/".join(f"{axis}:{value}" for axis, value in axes.items())
    return "/".join(
        filter(None, [kernel, backend, allocator, "uniform", options, tail, "manual_time"])
    )


def rows(name, *milliseconds, label="", noise=1.0, aggregates_only=False, **counters):
    def row(time, **more):
        rate = BYTES / (time / 1e3) if time else 0
        return {
            "name": name + (f"_{more['aggregate_name']}" if more else ""),
            "run_name": name,
            "run_type": "aggregate" if more else "iteration",
            "repetitions": len(milliseconds),
            "iterations": 10,
            "real_time": time * 1e6,
            "cpu_time": time * 1e6,
            "time_unit": "ns",
            "bytes_moved": BYTES,
            "bytes_per_second": rate,
            "best_bytes_per_second": rate,
            "stream_bytes_per_second": 40e9,
            "watts": 100,
            "noise_pct": noise,
            "label": label,
            **counters,
            **more,
        }

    made = [] if aggregates_only else [row(time) for time in milliseconds]
    if len(milliseconds) > 1:
        for key, of in ("mean", "mean"), ("median", "median"), ("stddev", "stdev"):
            made.append(row(getattr(statistics, of)(milliseconds), aggregate_name=key))
    return made


def entry(number, milliseconds, weight=1, kernel="Gather", allocator="default", **keys):
    """An entry of the deck `app`, with its facts as data."""
    options = keys.pop("options", {})
    parts = [
        kernel,
        "OpenMP",
        allocator,
        f"app.{number}",
        *(f"{k}:{v}" for k, v in options.items()),
    ]
    case = dict(zip(("kernel", "backend", "allocator", "pattern"), parts, strict=False))
    case |= {"options": options, "axes": {"vec": 0, "block": 0}, "rounds": 16, "conditions": []}
    case |= {"deck": "app", "weight": weight}
    return rows("/".join([*parts, "vec:0/block:0/manual_time"]), milliseconds, case=case, **keys)


def document(*cases, device="Test CPU", not_measured=(), explanations=(), **context):
    benchmarks = [row for case in cases for row in case]
    backends = dict.fromkeys(row["name"].split("/")[1] for row in benchmarks)
    return {
        "context": {
            "date": "2026-03-01T02:00:00+00:00",
            "host_name": "node",
            "spatter_format": "1",
            "devices": [
                {"backend": backend, "name": device, "energy_source": "--tdp 100 W"}
                for backend in backends
            ],
            **context,
        },
        "benchmarks": benchmarks,
        "not_measured": [
            {"name": name, "status": status, "reason": "a reason"} for name, status in not_measured
        ],
    } | ({"explanations": list(explanations)} if explanations else {})


def result(*cases, **keys):
    return result_of(document(*cases, **keys), Path("r.json"))


def write(path, *cases, **keys):
    Path(path).write_text(json.dumps(document(*cases, **keys), indent=1))
    return Path(path)


def profile(**changes):
    return {
        "format": "spatter_profile",
        "format_version": 1,
        "input": "k.ptx",
        "buffers": [{"name": "_x"}, {"name": "unused"}],
        "graph": {"order": [0, 1, 2], "buffer": [0, 0, 0], "offset": [0, 2048, 0]},
    } | changes
