import csv
import io
import json
from itertools import combinations, product
from pathlib import Path

import pytest
from matplotlib.text import Text
from samples import profile, rows, uniform, write
from spatter_compare.charts.drawing import MOST_BARS, drawn, legible_part
from spatter_compare.charts.model import Chart
from spatter_compare.charts.spreadsheet import as_csv
from spatter_compare.report.sections import report_sections


def items(*paths, streams=(), paper=False):
    return [item for section in report_sections(paths, streams, paper) for item in section.items]


def charts(*paths, **keys):
    return {item.slug: item for item in items(*paths, **keys) if isinstance(item, Chart)}


def numbers(chart):
    """The CSV's values, by the cells that stand before them."""
    header, *lines = csv.reader(io.StringIO(as_csv(chart).decode()))
    place = len(header) - 1 - (header[-1] == "Note")
    return {tuple(line[:place]): float(line[place]) for line in lines}


@pytest.fixture(scope="module")
def everything(tmp_path_factory):
    folder = tmp_path_factory.mktemp("results")
    sweep = [
        rows(uniform(kernel, backend, stride=stride, rand=rand, vec=vec, block=block), time)
        for kernel, backend, stride, rand, vec, block in product(
            ("Gather", "Scatter", "GS"),
            ("OpenMP", "OpenCL"),
            (1, 2, 3, 4, 128),
            (0,),
            (1, 4),
            (1, 2),
        )
        for time in [16 * stride / vec / block * (2 if backend == "OpenCL" else 1)]
    ]
    add = "VectorAdd/OpenMP/{}/dense/n:32768/arrays:16{}/manual_time"
    write(
        folder / "a.json",
        *sweep,
        rows(uniform(rand=100), 32),
        *(rows(uniform(options=f"omp_threads:{n}"), 8 / n) for n in (1, 2, 4)),
        rows(add.format("default", ""), 6),
        rows(add.format("padded", ""), 2),
        *(rows(add.format("offset", f"/d:{d}"), 2 if d else 6) for d in range(5)),
        rows("Gather/OpenMP/default/amg.0/vec:0/block:0/manual_time", 1, label="name: first"),
        rows(uniform(stride=2), 16),
    )
    write(folder / "b.json", rows(uniform(options="ranks:4/scaling:strong", stride=2), 8))
    (folder / "p.json").write_text(json.dumps(profile()))
    return charts(*sorted(folder.iterdir()), paper=True)


def test_the_papers_figures_come_out_of_its_data():
    found = charts(paper=True)
    percent, energy = numbers(found["density-ordered"]), numbers(found["energy"])
    assert round(percent["Gather", "paper: GV100 CUDA (against its STREAM)", "1"], 1) == 66.0
    assert round(percent["Gather", "paper: ThunderX2 OpenMP (against its STREAM)", "1"], 1) == 32.5
    assert round(energy["Gather", "paper: GV100 CUDA (TDP 250 W)", "1"]) == 1560
    assert len({key[1] for key in percent}) == 9
    assert found["density-ordered"].panels[0].rule.value == pytest.approx(66.7, abs=0.05)
    assert "Lavin, Riedy, Vuduc and Young" in found["density-ordered"].reading


@pytest.mark.parametrize(
    ("slug", "key", "value"),
    [
        ("density-ordered", ("GS", "a.json: Test CPU OpenMP (against tuned copy)", "2"), 40),
        ("density-shuffled", ("Gather", "a.json: Test CPU OpenMP (against tuned copy)", "1"), 5),
        ("shuffled", ("Gather", "shuffled", "1"), 2),
        ("backends", ("Scatter", "a.json: Test CPU OpenCL", "1"), 16),
        ("work-per-thread", ("GS, ordered", "stride 2", "1"), 2),
        ("vec-by-block", ("GS, ordered, stride 1 (GB/s)", "4", "1"), 8),
        ("energy", ("GS", "a.json: Test CPU OpenMP (--tdp 100 W)", "1"), 320),
        ("padding", ("", "VectorAdd n:32768 arrays:16"), 3),
        ("offset-scan", ("VectorAdd n:32768 arrays:16", "offset set by hand", "1"), 32),
        ("patterns", ("", "first, amg.0, Gather"), 64),
        (
            "scaling-threads",
            ("Gather on a.json: Test CPU OpenMP", "n:4194304 stride:1 rand:0", "2"),
            16,
        ),
        (
            "scaling-ranks",
            ("Gather on Test CPU OpenMP", "n:4194304 stride:2 rand:0, scaling:strong", "4"),
            8,
        ),
        ("access-graph", ("_x", "a visit", "1"), 2),
    ],
)
def test_each_figure_has_the_right_number_and_legible_labels(everything, slug, key, value):
    assert numbers(everything[slug])[key] == pytest.approx(value)
    assert overlaps(everything[slug]) == []


def overlaps(chart):
    """Texts that touch each other or leave the figure."""
    shown = []
    with drawn(legible_part(chart)) as figure:
        assert all(axes.has_data() for axes in figure.axes)
        # Ticks outside an axis's range exist, but are not drawn.
        for text in figure.findobj(Text):
            text.draw = lambda renderer, text=text: shown.append(text)
        figure.draw_without_rendering()
        boxes = [
            (text.get_text(), text.get_window_extent(figure.canvas.get_renderer()))
            for text in dict.fromkeys(shown)
            if text.get_visible() and text.get_text()
        ]
        assert len(boxes) > 4
        outside = [text for text, box in boxes if figure.bbox.count_contains(box.corners()) < 4]
    return outside + [(a, b) for (a, x), (b, y) in combinations(boxes, 2) if x.overlaps(y)]


def test_ranks_curve_starts_at_the_run_without_mpi(everything):
    (panel,) = everything["scaling-ranks"].panels
    assert [[x for x, _, _ in curve.points] for curve in panel.curves] == [[1, 4]]


def test_summary_opens_with_the_best_setting(tmp_path):
    cases = [rows(uniform(vec=vec), time) for vec, time in ((1, 8), (4, 4), (8, 5))]
    table = items(write(tmp_path / "r.json", *cases, rows(uniform(stride=2), 8)))[0]
    assert table.rows == [
        ["Gather", "ordered", "1", "16.00", "40.0", "40.0", "160.0", "default, vec:4"],
        ["Gather", "ordered", "2", "8.00", "20.0", "40.0", "80.0", "default"],
    ]


def test_rows_that_did_other_work_are_other_curves(tmp_path):
    cases = [uniform(), uniform(options="impl:plain"), uniform(n=1024)]
    chart = charts(write(tmp_path / "r.json", *(rows(name, 4) for name in cases)))[
        "density-ordered"
    ]
    assert [curve.label for curve in chart.panels[0].curves] == [
        "Test CPU OpenMP (against tuned copy)",
        "Test CPU OpenMP, impl:plain (against plain copy)",
        "Test CPU OpenMP, n:1024 (against tuned copy)",
    ]


def test_unknown_counters_are_not_made_up(tmp_path):
    (row,) = rows(uniform(), 4)
    del row["stream_bytes_per_second"], row["bytes_per_joule"]
    path = write(tmp_path / "r.json", [row])
    assert list(charts(path)) == ["shuffled"]
    assert items(path)[0].header == ["Kernel", "Indices", "Stride", "Best GB/s", "Setting"]


def test_warnings_and_failures_come_before_the_numbers(tmp_path):
    keys = {"warnings": ["busy"], "interrupted": True, "not_measured": [(uniform("GS"), "failed")]}
    table = items(write(tmp_path / "r.json", rows(uniform(), 4), **keys))[0]
    assert [row[1] for row in table.rows] == [
        "busy",
        "the run was interrupted",
        "cases failed: 1; see Runs",
    ]


def test_stream_replaces_the_baseline_of_one_backend(tmp_path):
    path = write(tmp_path / "r.json", rows(uniform(), 4), rows(uniform(backend="OpenCL"), 4))
    (tmp_path / "s.txt").write_text("Function  Best Rate MB/s\nCopy:  20000.0  0.1\n")
    chart = charts(path, streams=[f"openmp:{tmp_path}/s.txt"])["density-ordered"]
    assert numbers(chart) == {
        ("Gather", "Test CPU OpenMP (against given STREAM)", "1"): 80,
        ("Gather", "Test CPU OpenCL (against tuned copy)", "1"): 40,
    }


@pytest.mark.parametrize(
    ("stream", "cause"),
    [
        ("20000", "say which is meant"),
        ("OpenMP:20000", "cannot stand for Other CPU and Test CPU"),
        ("CUDA:20000", "no result has the backend CUDA"),
        ("OpenCL:-1", "'-1' is not a bandwidth"),
    ],
)
def test_ambiguous_stream_is_refused(run, stream, cause):
    write("a.json", rows(uniform(), 4), rows(uniform(backend="OpenCL"), 4))
    write("b.json", rows(uniform(), 4), device="Other CPU")
    outcome = run("report", "a.json", "b.json", f"--stream={stream}", "-o", "r.html")
    assert outcome.code == 2
    assert cause in outcome.err
    assert not Path("r.html").exists()


def test_long_deck_is_cut_in_the_figure_and_whole_in_the_csv(tmp_path):
    name = "Gather/OpenMP/default/deck.{}/vec:0/block:0/manual_time"
    cases = (rows(name.format(i), 4, label="name: " + "long " * 40) for i in range(300))
    chart = charts(write(tmp_path / "r.json", *cases))["patterns"]
    assert len(legible_part(chart).panels[0].bars) == MOST_BARS
    assert len(numbers(chart)) == 300
    assert overlaps(chart) == []
