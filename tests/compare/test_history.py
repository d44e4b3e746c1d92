import json
import os
import re
import shutil
from pathlib import Path

import pytest
from samples import entry, result, rows, uniform, write
from spatter_compare.charts.model import Chart
from spatter_compare.tracking.overview import overview
from spatter_compare.tracking.store import add_run, read_runs
from spatter_compare.tracking.trends import trends_of

A, B = uniform("Gather"), uniform("Scatter")


def night(day, *cases, **keys):
    run = result(*cases, date=f"2026-03-{day:02}T02:00:00+00:00", **keys)
    add_run(Path("store"), run, f"commit{day}")


def test_a_store_of_format_1_still_opens(run):
    """history_v1/ was written by release 0.1.0. Never write it again: add a folder beside it."""
    store = Path(__file__).with_name("history_v1")
    assert run("history", "plot", store, "-o", "trends.html").code == 0
    assert run("history", "export", store, "-o", "latest.json").code == 0
    assert json.loads(Path("latest.json").read_text()) == [
        {
            "name": uniform(options="omp_threads:1", n=65536),
            "unit": "GB/s",
            "value": pytest.approx(7.954, abs=1e-3),
            "extra": "AMD EPYC",
        }
    ]


def test_page_has_the_three_counters_of_old_and_new_runs(run):
    shutil.copytree(Path(__file__).with_name("history_v1"), "store")
    name = uniform(options="omp_threads:1", n=65536)
    cases = rows(name, 4), rows(B, 2, label="fits in cache"), entry(0, 4, kernel="<b>|")
    add_run(Path("store"), result(*cases, date="2027-01-01T00:00:00Z", device="AMD EPYC"), "c")
    assert run("history", "page", "store", "-o", "README.md").code == 0
    page = Path("README.md").read_text()
    assert re.findall(r"\]\((.*)\)", page) == ["bandwidth-1.svg", "stream-1.svg", "energy-1.svg"]
    assert ">2026-12-25<" in Path("stream-1.svg").read_text()
    assert "| 16.0 | 40.0 | 160 |" in page and "| 32.0 |  | 320 |" in page
    assert "<b>" not in page
    runs = read_runs(Path("store"))
    charts = [item for item in overview(runs, []) if isinstance(item, Chart)]
    assert [len(chart.panels[0].curves[0].points) for chart in charts] == [3, 3, 1]


def test_a_run_that_an_earlier_release_stored_is_not_stored_again(run):
    first = add_run(Path("store"), result(rows(A, 4)), "c")
    older = json.loads(first.read_text())
    del older["cases"][0]["case"], older["cases"][0]["watts"]
    first.unlink()
    first.with_name(first.name[:17] + "older.json").write_text(json.dumps(older))
    assert add_run(Path("store"), result(rows(A, 4)), "c").name.endswith("older.json")


def test_adding_leaves_earlier_runs_alone_and_is_idempotent(run):
    write("a.json", rows(A, 4), date="2026-03-02T02:00:00+00:00")
    write("b.json", rows(A, 8), date="2026-03-02T03:00:00+02:00")
    assert run("history", "add", "store", "a.json", "--commit=abc").code == 0
    (first,) = Path("store").iterdir()
    before = first.read_bytes(), first.stat().st_ino
    for arguments in (("b.json",), ("a.json", "--commit=abc")):
        assert run("history", "add", "store", *arguments).code == 0
    assert (first.read_bytes(), first.stat().st_ino) == before
    assert [run.commit for run in read_runs(Path("store"))] == ["", "abc"]
    assert b"node" not in before[0]


def test_failed_write_leaves_the_store_as_it_was(run, monkeypatch):
    night(1, rows(A, 4))
    before = list(Path("store").iterdir())

    def disk_full(descriptor):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", disk_full)
    outcome = run("history", "add", "store", write("r.json", rows(A, 8)))
    assert outcome.code == 1
    assert "No space left" in outcome.err
    assert list(Path("store").iterdir()) == before


def test_plot_names_the_commit_of_a_change(run):
    for day in range(1, 13):
        night(day, rows(A, (4 if day < 8 else 5) + day % 2 / 100), rows(B, 4 + day % 3 / 100))
    outcome = run("history", "plot", "store", "-o", "trends.html", "--figures=figures")
    assert outcome.code == 0
    (line,) = outcome.out.splitlines()
    assert line.startswith("2026-03-08 commit8 -19.8% Gather/OpenMP")
    assert "1 change in 12 runs" in Path("trends.html").read_text()
    assert ",run,8,12.8,2026-03-08" in Path("figures/trend-1.csv").read_text()
    assert (
        run("history", "plot", "store", "-o", "t.html", "--only=Gather", "--threshold=30").out == ""
    )
    assert run("history", "plot", "store", "-o", "t.html", "--only=Copy").code == 2


def test_a_wild_night_is_marked_and_hides_no_step(run):
    for day in range(1, 15):
        night(day, rows(A, 20 if day == 4 else (4 if day < 8 else 4 / 0.7) + day % 3 / 20))
    outcome = run("history", "plot", "store", "-o", "trends.html", "--figures=figures")
    assert outcome.out.startswith("2026-03-08 commit8 -29.")
    assert "2026-03-04 commit4 was disturbed in 1 of 1 case" in outcome.err
    assert "1 disturbed run" in Path("trends.html").read_text()
    assert ",disturbed,4,3.2," in Path("figures/trend-1.csv").read_text()
    for label in (">2026-03-05<", ">commit5<"):
        assert label in Path("figures/trend-1.svg").read_text()


def test_other_indices_are_not_a_change(run):
    for day in range(1, 13):
        label = "" if day < 3 else "digest:aa" if day < 7 else "digest:bb"
        night(day, rows(A, 4 if day < 7 else 8, label=label))
    trends = trends_of(read_runs(Path("store")), "", 0.05)
    assert [(t.name[-2:], len(t.runs), t.cuts) for t in trends] == [("aa", 6, []), ("bb", 6, [])]


def test_another_device_is_not_a_change(run):
    for day in range(1, 13):
        night(day, rows(A, 4 if day < 7 else 8), device="Fast" if day < 7 else "Slow")
    trends = trends_of(read_runs(Path("store")), "", 0.05)
    assert [(trend.device, trend.cuts) for trend in trends] == [("Fast", []), ("Slow", [])]


@pytest.mark.parametrize(
    ("text", "cause"),
    [('{"spatter_history": 2}', "its format is 2"), ("{}", "it is not part of a history")],
)
def test_foreign_file_in_the_store_is_named(run, text, cause):
    night(1, rows(A, 4))
    Path("store/x.json").write_text(text)
    for action in (("export", "store", "-o", "out"), ("add", "store", write("r", rows(A, 4)))):
        outcome = run("history", *action)
        assert outcome.code == 2
        assert f"x.json: {cause}" in outcome.err


def test_output_cannot_land_among_the_runs(run):
    night(1, rows(A, 4))
    assert run("history", "export", "store", "-o", "store/latest.json").code == 2
    assert len(read_runs(Path("store"))) == 1
