import json
import math
import random
import re
from itertools import product
from pathlib import Path

import pytest
import sweeps
from reports import charts, items, numbers, opening, overlaps, table
from samples import profile, rows, uniform, write
from spatter_compare.charts.drawing import MOST_BARS, drawn, legible_part
from spatter_compare.charts.model import Chart, Table

_DETAILS = ("Low", "High", "Marks")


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
        ("one-stride", ("", "Gather stride:1 rand:0"), 8),
        ("machines-ordered", ("Gather", "b.json: Test CPU OpenMP, ranks:4 scaling:strong", "2"), 8),
        ("backends", ("Scatter", "a.json: Test CPU OpenCL", "1"), 16),
        ("work-per-thread", ("GS, ordered", "stride 2", "1"), 4),
        ("vec-by-block", ("GS, ordered, stride 1 (GB/s)", "4", "1"), 16),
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


def test_ranks_curve_starts_at_the_run_without_mpi(everything):
    (panel,) = everything["scaling-ranks"].panels
    assert [[point.x for point in curve.points] for curve in panel.curves] == [[1, 4]]


def test_a_point_is_the_tuned_default_row_or_else_the_fastest(tmp_path):
    cases = [rows(uniform(vec=vec), time) for vec, time in ((1, 8), (4, 4), (8, 5))]
    cases += [rows(uniform(stride=2), 8), rows(uniform(stride=2, vec=4), 2)]
    cases += [rows(uniform(allocator="padded", stride=2), 1)]
    path = write(tmp_path / "r.json", *cases)
    assert list(numbers(charts(path)["shuffled"]).values()) == [16, 8]
    listed = table("Every row", path)
    assert [line["GB/s"] for line in listed] == ["8.00", "16.0", "12.8", "8.00", "32.0", "64.0"]


def test_rates_are_of_the_mean_pass_except_beside_the_paper(tmp_path):
    path = write(tmp_path / "r.json", rows(uniform(), 4, best_bytes_per_second=20e9))
    key = "Gather", "Test CPU OpenMP (against tuned copy)", "1"
    ours, papers = (charts(path, paper=paper)["density-ordered"] for paper in (False, True))
    assert (numbers(ours)[key], numbers(papers)[key]) == (40, 50)
    assert papers.y.label.startswith("Best pass")


def test_points_carry_their_intervals_and_marks(tmp_path):
    cases = [
        sweeps.measured(uniform(), 20, reach=0.25),
        sweeps.measured(uniform(stride=2), 10, label="partly in cache"),
        sweeps.measured(uniform(stride=4), 248, label="impl:simd; fits in cache"),
        sweeps.measured(uniform(stride=8), 5, label="throttled; name: a; fits in cache"),
        rows(uniform(stride=16), 32, noise=10),  # as release 0.1.0 wrote it
        rows(uniform(stride=32), 60, 64, 64**2 / 60),
    ]
    path = write(tmp_path / "r.json", *cases)
    found = charts(path)
    lows, highs, marks = (list(numbers(found["shuffled"], c).values()) for c in _DETAILS)
    assert (lows[0], highs[0]) == ("16", "25")
    assert float(highs[4]) == pytest.approx(2 * math.exp(2.262 * 0.1 / math.sqrt(10)), rel=1e-4)
    assert float(highs[5]) == pytest.approx((64 / 60) ** (4.303 / math.sqrt(3)), rel=1e-4)
    assert marks == ["disturbed", "partly in cache", "in cache", "disturbed", "", "disturbed"]
    with drawn(found["shuffled"]) as figure:
        legend = [text.get_text() for text in figure.legends[0].get_texts()]
        (bars,) = figure.axes[0].collections
        assert bars.get_segments()[0].ravel().tolist() == pytest.approx([1, 16, 1, 25])
    assert legend[-3:] == ["disturbed", "in cache", "partly in cache"]
    # 620% of STREAM would say nothing about memory.
    assert [key[2] for key in numbers(found["density-ordered"])] == ["1", "2", "8", "16", "32"]
    assert table("Every row", path)[2]["% of STREAM"] == "in cache"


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
    del row["stream_bytes_per_second"], row["watts"]
    path = write(tmp_path / "r.json", [row])
    assert list(charts(path)) == ["one-stride"]
    assert "without a STREAM baseline" in opening(path)[0]
    assert not {"% of STREAM", "MB/J", "ns an access"} & table("Every row", path)[0].keys()


def test_warnings_and_failures_are_counted_on_the_first_screen_and_listed_later(tmp_path):
    keys = {"warnings": ["busy"], "interrupted": True, "not_measured": [(uniform("GS"), "failed")]}
    path = write(tmp_path / "r.json", rows(uniform(), 4, noise=80), **keys)
    assert re.search("1 of 1 row disturbed .*, 1 case failed and 2 warnings", opening(path)[0])
    warnings = [line["Warning"] for line in table("Warnings", path)]
    assert warnings == ["busy", "the run was interrupted"]
    assert table("Not measured", path)[0]["Reason"] == "a reason"


def test_a_run_that_measured_nothing_says_so(tmp_path):
    path = write(tmp_path / "r.json", not_measured=[(uniform(), "skipped")])
    assert items(path)[0].text == "No case of the suite was measured."
    assert (
        "no case is shared" in items(path, write(tmp_path / "b.json", rows(uniform(), 4)))[0].text
    )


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


def test_any_part_of_any_runs_gives_a_report_with_all_its_rows(tmp_path):
    chance = random.Random(1)
    explained, entry = sweeps.explained(aos=2, sort=1)
    cases = [*sweeps.quick(), *sweeps.quick(backend="CUDA", n=1 << 26), *sweeps.fields()]
    cases += [*sweeps.deck(), *sweeps.shapes(), *sweeps.machine(), *explained]
    cases = list({row["name"]: (row,) for (row,) in cases}.values())  # The sweeps share a case.
    optional = ["stream_bytes_per_second", "items_per_second", "ns_per_access", "speedup_low"]
    optional += ["bytes_per_second_high", "watts", "label"]

    def part(path):
        lacking = chance.sample(optional, chance.randrange(3))
        chosen = chance.sample(cases, chance.choice([1, 2, 5, 20, 100]))
        kept = [[{key: row[key] for key in row.keys() - lacking}] for (row,) in chosen]
        write(path, *kept, caches=sweeps.CACHES, explanations=[entry] * chance.randrange(2))
        return len(kept)

    for _ in range(100):
        paths = [tmp_path / f"{place}.json" for place in range(chance.randint(1, 3))]
        count = sum(map(part, paths))
        found = items(*paths)
        tables = [i for i in found if isinstance(i, Table) and i.title.startswith("Every row")]
        assert sum(len(own.rows) for own in tables) == count
        for chart in (item for item in found if isinstance(item, Chart)):
            assert all(0 < value < math.inf for value in numbers(chart).values())
            assert numbers(chart)
