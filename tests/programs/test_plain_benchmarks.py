"""A plain BENCHMARK in a new file of benchmarks/ is one of the suite."""

import json
import shutil

import pytest

from harness import BENCH, BUILD, ROOT, SMALL, cached, result, run, strict_json

WITH_PLAIN = BUILD / "tests" / "bench_with_plain"
COMPARE = BUILD / "spatter_compare"
QUICK = [*SMALL, "--benchmark_min_time=0.001"]


def test_a_new_file_is_built_with_no_other_edit(tmp_path):
    ignored = shutil.ignore_patterns("build", "build-*", ".git", "tests", "docs")
    source = shutil.copytree(ROOT, tmp_path / "source", ignore=ignored)
    shutil.copy(ROOT / "tests/programs/plain_benchmarks.cpp", source / "benchmarks/mine.cpp")
    same = [f"-D{key}={cached(key)}" for key in ("CMAKE_CXX_COMPILER", "CMAKE_PREFIX_PATH")]
    off = [f"-DSPATTER_{part}=OFF" for part in ("TESTS", "CUDA", "OPENCL", "MPI")]
    generator = f"-G{cached('CMAKE_GENERATOR')}"
    run(cached("CMAKE_COMMAND"), "-S", source, "-B", tmp_path / "b", generator, *same, *off)
    commands = json.loads((tmp_path / "b/compile_commands.json").read_text())
    (mine,) = (unit for unit in commands if unit["file"].endswith("benchmarks/mine.cpp"))
    assert "spatter_benchmarks_objects.dir" in mine["command"]
    run("sh", "-c", mine["command"], cwd=mine["directory"])


def test_it_is_listed_and_filtered():
    def listed(*flags):
        return run(WITH_PLAIN, *SMALL, "--benchmark_list_tests", *flags).stdout.splitlines()

    assert listed()[:2] == ["BM_Mine/64", "BM_Mine/512"]
    assert listed()[4:] == run(BENCH, *SMALL, "--benchmark_list_tests").stdout.splitlines()
    assert listed("--benchmark_filter=Mine/5") == ["BM_Mine/512"]
    assert len(listed("--benchmark_filter=-BM_")) == 2


@pytest.mark.parametrize(
    "more",
    [[], ["--benchmark_min_warmup_time=0.001"], ["--benchmark_enable_random_interleaving"]],
)
def test_its_rows_stand_beside_a_gathers(more):
    flags = [*QUICK, "--benchmark_filter=Mine|Gather", "--benchmark_repetitions=2", *more]
    document = result(*flags, program=WITH_PLAIN)
    rows = {row["name"]: row for row in document["benchmarks"]}
    assert document["not_measured"] == []
    assert len(document["benchmarks"]) == 4 * 6 + 2
    assert rows["BM_Mine/64"]["real_time"] > 0 and rows["BM_Mine/64"]["case"] is None
    assert rows["BM_Mine/64"]["label"] == 'a "label"\\x1b'
    assert rows["BM_Mine/512_cv"]["zero"] == 0 and "big_o" in rows["BM_Mine_BigO"]
    assert sum(name.startswith("Gather/") and name.endswith("_mean") for name in rows) == 2


def test_its_error_fails_the_run_and_leaves_the_other_rows():
    document = result(*QUICK, program=WITH_PLAIN, code=1)
    assert document["not_measured"] == [
        {"name": "BM_Fails", "status": "failed", "reason": "no such luck"}
    ]
    assert {"BM_Mine", "BM_Bytes", "Gather"} <= {
        row["name"].split("/")[0] for row in document["benchmarks"]
    }


@pytest.mark.parametrize("chosen", ["Mine|Bytes|Gather", "Mine|Bytes"])
def test_spatter_compare_takes_its_rows(tmp_path, chosen):
    flags = [*QUICK, f"--benchmark_filter={chosen}", "--benchmark_out=r.json"]
    table = run(WITH_PLAIN, *flags, cwd=tmp_path).stdout
    assert "BM_Bytes/iterations:1/repeats:3/manual_time_mean: 1 ms, 2 GB/s" in table

    def times():
        rows = strict_json((tmp_path / "r.json").read_text())["benchmarks"]
        return [(row["name"], row.get("real_time")) for row in rows]

    before = times()
    run(WITH_PLAIN, *flags, "--resume", cwd=tmp_path)
    assert times() == before

    def compare(*words, **options):
        return run(COMPARE, *words, cwd=tmp_path, **options).stdout

    slower = strict_json((tmp_path / "r.json").read_text())
    for row in slower["benchmarks"]:
        if row["name"].startswith("BM_Bytes"):
            row["real_time"] *= 2
    (tmp_path / "slow.json").write_text(json.dumps(slower))
    assert "1 slower (BM_Bytes)" in compare("gate", "r.json", "slow.json", code=1)
    compare("report", "r.json", "-o", "r.html")
    assert "BM_Mine/512" in (tmp_path / "r.html").read_text()
    compare("history", "add", "runs", "r.json")
    compare("history", "plot", "runs", "-o", "trends.html")
    compare("history", "export", "runs", "-o", "latest.json")
    units = {row["name"]: row["unit"] for row in json.loads((tmp_path / "latest.json").read_text())}
    assert units["BM_Mine/64"] == "iterations/s" and "GB/s" in units.values()
