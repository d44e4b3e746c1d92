"""Stands in for spatter_bench: times come from a table, and each call is logged."""

import json
import sys
from pathlib import Path

from samples import document, rows

# grep reads a filter as spatter_bench does: as a POSIX extended regular expression.
_SCRIPT = """
import json, subprocess, sys
flags = dict(flag.partition("=")[::2] for flag in sys.argv[1:])
if "--take-turns" in flags:
    print("unknown flag --take-turns", file=sys.stderr)
    sys.exit(2)
names = "\\n".join(row["name"] for row in result["benchmarks"])
grep = ["grep", "-E", "-e", flags.get("--benchmark_filter", ".")]
kept = subprocess.run(grep, input=names.encode(), capture_output=True).stdout.decode().splitlines()
result["benchmarks"] = [row for row in result["benchmarks"] if row["name"] in kept]
if log:
    print(json.dumps([sys.argv[0], sys.argv[1:], kept]), file=open(log, "a"))
json.dump(result, open(flags["--benchmark_out"], "w"))
sys.exit(bool(result["not_measured"]))
"""


def write_fake_bench(path, milliseconds, log="", label="", **keys):
    cases = (rows(name, time, label=label) for name, time in milliseconds.items())
    result = document(*cases, **keys)
    path = Path(path)
    path.write_text(f"#!{sys.executable} -S\nresult, log = {result!a}, {str(log)!r}{_SCRIPT}")
    path.chmod(0o755)
    return path


def calls(log):
    return [json.loads(line) for line in Path(log).read_text().splitlines()]
