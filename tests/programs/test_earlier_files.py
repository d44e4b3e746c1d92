"""An earlier output survives a run that fails, finds nothing or is stopped, and leaks nothing."""

import os
import shutil
import signal

import pytest
from test_lost_work import SLOW_SWEEP, rows_in, started
from tracing import TRACE, build, needs_tracer

from harness import BENCH, BUILD, FAST, FAULTY, ROOT, SMALL, run, strict_json, write_deck

STRIDE_2 = [*SMALL, "--impl=plain", "--stride=2"]
GATHER = """
#include <signal.h>
#include <stdlib.h>
double a[4096]; int list[4096]; volatile double sum;
int main(int argc, char** argv) {
  const char mode = argc > 1 ? argv[1][0] : 0;
  for (int i = 0; i < 4096; ++i) list[i] = mode == 'u' ? 0 : rand() % 4096;
  if (mode == 'u') return 0;
  for (int i = 0; i < 4096; ++i) sum += a[list[i]];
  if (mode == 's') raise(SIGTERM);
  return mode == 'f';
}
"""


def fail_every_case(out, *flags):
    run(FAULTY, *STRIDE_2, f"--benchmark_out={out}", *flags, code=1, env={"FAULT": "dropped-tail"})


@pytest.mark.parametrize("form", ["json", "csv"])
def test_the_last_whole_result_survives_any_number_of_bad_runs(tmp_path, form):
    out, previous = tmp_path / "r", tmp_path / "r.previous"
    flags = [f"--benchmark_out={out}", f"--benchmark_out_format={form}"]
    for _ in range(2):
        run(BENCH, *STRIDE_2, *flags)
        whole = out.read_text()
        assert not previous.exists()
        run(BENCH, *STRIDE_2, "--stride=2^40", "--benchmark_filter=stride:1099", *flags, code=2)
        assert out.read_text() == whole
        fail_every_case(out, flags[1])
        assert out.read_text() != whole
        with started(BENCH, *SLOW_SWEEP, *flags) as process:
            process.send_signal(signal.SIGINT)
            assert "r.previous" in process.communicate()[1]
        with started(BENCH, *SLOW_SWEEP, *flags):
            pass  # it is killed
        assert previous.read_text() == whole


def test_a_whole_result_that_was_put_back_is_the_one_to_keep(tmp_path):
    out = tmp_path / "r.json"
    out.write_text("earlier")
    fail_every_case(out)
    assert rows_in(out) == []
    run(BENCH, *STRIDE_2, f"--benchmark_out={tmp_path}/other.json")
    shutil.copy(tmp_path / "other.json", out)
    fail_every_case(out)
    assert len(rows_in(tmp_path / "r.json.previous")) == 2


def test_a_report_survives_a_result_that_is_empty_or_broken(tmp_path):
    out, page = tmp_path / "r.json", tmp_path / "r.html"
    page.write_text("earlier")
    out.write_text("{")
    run(BUILD / "spatter_compare", "report", out, "-o", page, code=2)
    assert page.read_text() == "earlier"
    fail_every_case(out)
    for _ in range(2):
        run(BUILD / "spatter_compare", "report", out, "-o", page)
        assert "wrong result" in page.read_text()
        assert (tmp_path / "r.html.previous").read_text() == "earlier"


@needs_tracer
def test_a_deck_survives_a_program_that_does_nothing_fails_or_is_killed(tmp_path):
    (tmp_path / "a.c").write_text(GATHER)
    build("gcc", "-O1", "-g", "a.c", "-o", "a", cwd=tmp_path)
    run(TRACE, "run", "-o", "d.json", "--", "./a", cwd=tmp_path)
    whole = (tmp_path / "d.json").read_text()
    assert strict_json(whole)
    for mode, code in (("usage", 0), ("fail", 1), ("signal", 128 + signal.SIGTERM)):
        done = run(TRACE, "run", "-o", "d.json", "--", "./a", mode, cwd=tmp_path, code=None)
        assert done.returncode in (code, -signal.SIGTERM)
        assert (tmp_path / "d.json.previous").read_text() == whole


@pytest.fixture
def run_script(tmp_path):
    """scripts/run, in a tree that needs no building."""
    (tmp_path / "tree/scripts").mkdir(parents=True)
    (tmp_path / "tree/build").mkdir()
    for name in ("run", "lib.sh"):
        shutil.copy(ROOT / "scripts" / name, tmp_path / "tree/scripts")
    (tmp_path / "tree/scripts/build").symlink_to(shutil.which("true"))
    for name in ("spatter_bench", "spatter_compare"):
        (tmp_path / "tree/build" / name).symlink_to(BUILD / name)
    (tmp_path / "here").mkdir()

    def run_it(*flags, code=0):
        flags = ["--pattern=0,5", "--backend=openmp", "--impl=plain", *FAST, *flags]
        run(tmp_path / "tree/scripts/run", *flags, cwd=tmp_path / "here", code=code)
        return sorted(os.listdir(tmp_path / "here"))

    return run_it


def test_scripts_run_replaces_no_file_that_the_user_did_not_name(tmp_path, run_script):
    mine = ["report.html", "results.json"]
    for name in mine:
        (tmp_path / "here" / name).write_text("mine")
    assert run_script("--stride=x", code=2) == mine
    assert run_script("--benchmark_out=other.json") == ["other.html", "other.json", *mine]
    assert len(run_script()) == 6
    for name in ("report.1.html", "results.1.json"):
        assert (tmp_path / "here" / name).read_text() == "mine"


def test_scripts_run_keeps_a_result_that_is_named_like_an_earlier_one(run_script):
    assert run_script("--benchmark_out=results.1.json") == ["results.1.html", "results.1.json"]


def test_a_result_and_its_report_name_no_folder_and_the_report_no_host(tmp_path):
    folder = tmp_path / "secret folder"
    folder.mkdir()
    deck = write_deck(folder, [{"pattern": [0, 3], "pattern-scatter": [1]}])
    out, page = folder / "r.json", folder / "r.html"
    run(BENCH, f"--deck={deck}", "--backend=openmp", *FAST, f"--benchmark_out={out}")
    result = strict_json(out.read_text())
    assert any(deck.name in warning for warning in result["context"]["warnings"])
    assert "secret" not in out.read_text()
    out.write_text(out.read_text().replace(f'"{result["context"]["host_name"]}"', '"node-x7"'))
    for flags in ([], ["--show-hosts"]):
        run(BUILD / "spatter_compare", "report", out, "-o", page, *flags)
        assert ("node-x7" in page.read_text()) == bool(flags)
        assert "secret" not in page.read_text()
