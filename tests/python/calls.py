"""Short runs, through the module and through the command."""

import json
import subprocess
from pathlib import Path

import numpy as np
import spatter_bench as sb

ROOT = Path(__file__).resolve().parents[2]
ONCE = {"backend": "openmp", "allocator": "default", "stream": 1e4, "benchmark_dry_run": True}
QUICK = {"backend": "openmp", "stream": 1e4, "benchmark_min_time": "3x"}
IDS = np.random.default_rng(1).integers(500, size=600)


def row_of(*indices, **keywords):
    (row,) = sb.run(*indices, **ONCE, **keywords).rows
    return row


def work_of(row):
    return row["name"], row["case"]["digest"], row["bytes_moved"], row["index_bytes"]


def command_row(*flags):
    once = ["--backend=openmp", "--allocator=default", "--stream=10000", "--benchmark_dry_run"]
    printed = subprocess.check_output(["spatter_bench", "--benchmark_format=json", *once, *flags])
    (row,) = json.loads(printed)["benchmarks"]
    return row
