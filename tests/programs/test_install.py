"""An installed tree works after it is moved, and the library's folders include one way."""

import re
import shutil
from graphlib import TopologicalSorter

import pytest
from tracing import SOURCES, needs_tracer, place

from harness import BUILD, ROOT, SMALL, cached, rows, run

BELOW_KERNELS = {"allocators", "patterns", "platform", "text"}
MAY_INCLUDE = {
    "text": set(),
    "allocators": set(),
    "patterns": {"text"},
    "platform": {"text"},
    "kernels": BELOW_KERNELS,
    "harness": {"kernels", *BELOW_KERNELS},
    "benchmarks": {"harness", "kernels", *BELOW_KERNELS},
    "profiler": {"patterns", "platform", "text"},
    "tracer": {"patterns", "platform", "text"},
}
VENDOR_HEADERS = {
    "benchmark/": ("benchmarks/", "harness/measure/library_run.cpp"),
    "CLI/": "text/flags.cpp",
    "omp.h": "kernels/openmp/",
    "hwy/": "kernels/openmp/",
    "CL/": "kernels/opencl/",
    "cuda": ("kernels/cuda/", "profiler/runtime/"),
    "mpi.h": "platform/ranks.cpp",
    "elfutils/": ("tracer/log/frames.cpp", "profiler/runtime/call_site.cpp"),
    "hwloc": "platform/topology.cpp",
}


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("install")
    run(cached("CMAKE_COMMAND"), "--install", BUILD, "--prefix", folder / "first")
    return (folder / "first").rename(folder / "moved here")


def test_every_program_runs(prefix):
    for program in ("spatter_bench", "spatter", "spatter_profile", "spatter_compare"):
        assert re.search(
            r"\d+\.\d+\.\d+", run(prefix / "bin" / program, "--version", cwd=prefix).stdout
        )
        assert "xample" in run(prefix / "bin" / program, "--help").stdout
    assert len(rows(*SMALL, program=prefix / "bin/spatter_bench")) == 2


def test_the_manual_and_the_examples_are_there(prefix):
    (readme,) = prefix.glob("share/doc/*/README.md")
    links = [
        page.parent / link
        for page in readme.parent.rglob("*.md")
        for link in re.findall(r"\]\(([\w./-]+)[#)]", page.read_text())
    ]
    assert [link for link in links if not link.exists()] == []
    assert len(links) > 99 and (readme.parent / "examples/programs/spmv.c").is_file()


@needs_tracer
def test_the_tracer_finds_its_runtime(prefix, tmp_path):
    tracer = prefix / "bin/spatter_trace"
    run(tracer, "build", "gcc", SOURCES / "steps.c", "-o", tmp_path / "app")
    assert place("steps.c", "gather") in run(tracer, "run", tmp_path / "app", 99, 1).stderr


def test_the_abc_example_builds_against_the_package(prefix, tmp_path):
    cmake, source = (
        cached("CMAKE_COMMAND"),
        shutil.copytree(ROOT / "examples/abc", tmp_path / "user"),
    )
    compiler = f"-DCMAKE_CXX_COMPILER={cached('CMAKE_CXX_COMPILER')}"
    generator = f"-G{cached('CMAKE_GENERATOR')}"
    run(
        cmake,
        "-S",
        source,
        "-B",
        tmp_path / "b",
        f"-DCMAKE_PREFIX_PATH={prefix}",
        compiler,
        generator,
    )
    run(cmake, "--build", tmp_path / "b")
    assert "b(0) = 3" in run(tmp_path / "b/vector_add").stdout


@pytest.mark.parametrize("folder", MAY_INCLUDE)
def test_includes_run_one_way(folder):
    files = [f for f in (ROOT / folder).rglob("*") if f.suffix in {".cpp", ".hpp", ".cu", ".cuh"}]
    assert files
    subfolders = TopologicalSorter()
    for file in files:
        text, path = file.read_text(), str(file.relative_to(ROOT))
        assert set(re.findall(r'#include "(\w+)/', text)) <= MAY_INCLUDE[folder] | {folder}, path
        own = path.rpartition("/")[0]
        subfolders.add(own, *set(re.findall(r'#include "(.*)/', text)) - {own})
        for header, home in VENDOR_HEADERS.items():
            assert f"#include <{header}" not in text or path.startswith(home), path
    subfolders.prepare()  # raises CycleError, which names the folders
