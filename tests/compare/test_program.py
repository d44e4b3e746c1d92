"""The command as users get it: its help, its launcher, and the real spatter_bench."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from samples import ROOT
from spatter_compare.command_line import parse
from spatter_compare.inputs.results import read_result


@pytest.mark.parametrize(
    "command",
    [
        "",
        "report",
        "allocators",
        "gate",
        "ab",
        "history",
        *(f"history {x}" for x in ("add", "plot", "export")),
    ],
)
def test_help_fits_and_has_its_examples_first(run, command, monkeypatch):
    monkeypatch.setenv("COLUMNS", "200")
    text = run(*command.split(), "--help").out
    assert max(map(len, text.splitlines())) <= 100
    assert text.index("Examples:") < text.index("options:")


def test_examples_in_help_and_manual_parse(run):
    text = run("--help").out + (ROOT / "docs/comparing.md").read_text(encoding="utf-8")
    examples = re.findall(r"^ *spatter_compare (\w.*[^\\])$", text, re.MULTILINE)
    assert len({parse(shlex.split(example, comments=True)).run for example in examples}) == 8


def test_installed_tree_moves_and_outlives_the_checkout(tmp_path):
    source = tmp_path / "source"
    shutil.copytree(ROOT / "compare", source / "compare")
    (source / "CMakeLists.txt").write_text(
        "cmake_minimum_required(VERSION 3.22)\nproject(p NONE)\nset(CMAKE_INSTALL_LIBDIR lib)\n"
        "include(GNUInstallDirs)\nadd_subdirectory(compare)\n"
    )
    subprocess.run(["cmake", "-S", source, "-B", source / "build"], check=True)
    subprocess.run(["cmake", "--install", source / "build", "--prefix", tmp_path / "a"], check=True)
    shutil.rmtree(source)
    (tmp_path / "a").rename(tmp_path / "moved tree")
    (tmp_path / "link").symlink_to(tmp_path / "moved tree/bin/spatter_compare")
    # The first Python on PATH lacks the libraries, and the working folder would hide one.
    for name, flags in (("bare", "-S -E"), ("full", "")):
        python = tmp_path / name / "python3"
        python.parent.mkdir()
        python.write_text(f'#!/bin/sh\nexec {shlex.quote(sys.executable)} {flags} "$@"\n')
        python.chmod(0o755)
    (tmp_path / "numpy.py").write_text("raise SystemExit(9)")

    def launch(python):
        path = f"{tmp_path}/bare:{tmp_path}/full:{os.environ['PATH']}"
        return subprocess.run(
            ["./link", "report", "--paper-systems", "-o", "r.html"],
            cwd=tmp_path,
            env=os.environ | {"PATH": path, "SPATTER_PYTHON": python},
            capture_output=True,
            text=True,
        )

    assert launch("").returncode == 0
    assert "GV100" in (tmp_path / "r.html").read_text(encoding="utf-8")
    refusal = launch(str(tmp_path / "bare/python3"))
    assert refusal.returncode == 2
    assert "apt install python3-numpy" in refusal.stderr


@pytest.mark.skipif("SPATTER_BENCH" not in os.environ, reason="CTest sets SPATTER_BENCH")
@pytest.mark.parametrize("aggregates_only", ["false", "true"])
def test_reads_what_spatter_bench_writes(run, aggregates_only):
    flags = "--backend=serial --pattern=0,4,8 --count=16 --name==1+1 --stream=40000 --tdp=100"
    flags += " --benchmark_min_time=3x --benchmark_repetitions=3 --benchmark_time_unit=us"
    flags += f" --benchmark_report_aggregates_only={aggregates_only} --benchmark_out=r.json"
    subprocess.run([os.environ["SPATTER_BENCH"], *flags.split()], check=True)
    default, padded = read_result(Path("r.json")).cases.values()
    assert (default.name.allocator, padded.name.allocator) == ("default", "padded")
    assert (default.facts.title, default.stream_rate, default.bytes_moved) == (
        "=1+1",
        40e9,
        8 * 3 * 16,
    )
    assert default.mean_rate == pytest.approx(default.bytes_moved / default.seconds)
    assert default.watts == 100
    assert run("gate", "r.json", "r.json").code == 0
    assert run("history", "add", "store", "r.json").code == 0
