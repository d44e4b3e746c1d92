"""What the report says about one machine."""

import json
import re

import pytest
import sweeps
from reports import charts, numbers, opening, overlaps, table
from samples import ROOT, document, rows, uniform, write


@pytest.fixture
def saved(tmp_path):
    return lambda *cases, **keys: write(tmp_path / "r.json", *cases, **keys)


def test_first_screen_has_stream_both_orders_and_padding(saved):
    text, picture = opening(saved(*sweeps.quick(), *sweeps.fields()))
    assert text.startswith(
        "Test CPU (OpenMP) copies 40.0 GB/s (STREAM). Gather of 2^22 elements runs at 24.0 GB/s "
        "with ordered indices, and at 2.00 GB/s with shuffled indices at stride 8 (125 million "
        "look-ups a second). Padding the arrays gains in 1 of 17 cases, on Gather fields:8 "
    )
    assert "(4.00x; 3." in text
    assert "from the mean time of a pass" in text
    assert "Take care" not in text and "steady" not in text
    assert numbers(picture)["Gather", "ordered", "2"] == pytest.approx(12)


def test_padding_is_the_paired_ratio_and_not_that_of_the_rows(saved):
    default = sweeps.measured(uniform(), 10)
    padded = sweeps.measured(uniform(allocator="padded"), 15, **sweeps.speedup(1.01))
    path = saved(default, padded)
    assert "shows no sure gain or loss in 1 case" in opening(path)[0]
    (bar,) = charts(path)["padding"].panels[0].bars
    assert (bar.value, bar.span[1], bar.marks) == (pytest.approx(1.01), pytest.approx(1.0302), ())


def test_padding_without_turns_is_not_called_a_gain(saved):
    text, _ = opening(saved(rows(uniform(), 4), rows(uniform(allocator="padded"), 2)))
    assert "up to 2.00x" in text and "did not take turns" in text and "gains" not in text


def test_a_baseline_that_moved_is_told(saved):
    cases = [rows(uniform(stride=s), 4, stream_bytes_per_second=s * 10e9) for s in range(4, 10)]
    assert "not steady: its STREAM moved from 40.0 to 90.0 GB/s" in opening(saved(*cases))[0]
    marks = numbers(opening(saved(*cases))[1], "Marks")
    assert [stride for (*_, stride), text in marks.items() if text == "STREAM moved"] == list(
        "4589"
    )


@pytest.mark.parametrize(
    ("backend", "facts"), [("CUDA", {}), ("OpenCL", {"pages_granted": "device"})]
)
def test_a_gpu_leads_with_its_large_rows(saved, backend, facts):
    small = [*sweeps.quick(90, 90, backend), rows(uniform(backend=backend, stride=32), 1)]
    devices = [{"backend": "OpenMP", "name": "Host"}, {"backend": backend, "name": "Card"} | facts]
    path = saved(*sweeps.quick(), *small, *sweeps.quick(50, 20, backend, 1 << 26), devices=devices)
    text, picture = opening(path)
    assert text.startswith(f"Card ({backend})")
    assert "Gather of 2^26 elements runs at 1200 GB/s" in text
    assert "With OpenMP, Host runs Gather at 24.0 GB/s ordered and 2.00 GB/s shuffled at" in text
    assert numbers(picture)["Gather", "shuffled", "1"] == pytest.approx(40)


@pytest.mark.parametrize("driver", ["pthread-skylake-avx512-", "cpu-znver3-"])
@pytest.mark.parametrize("backends", [["OpenCL"], ["OpenCL", "OpenMP"]])
def test_one_cpu_has_one_name(saved, driver, backends):
    names = {"OpenMP": "AMD EPYC 64-Core", "OpenCL": f"{driver}AMD EPYC 64-Core"}
    cases = [case for backend in backends for case in sweeps.quick(backend=backend)]
    path = saved(*cases, devices=[{"backend": b, "name": names[b]} for b in backends])
    assert opening(path)[0].startswith(f"AMD EPYC 64-Core ({backends[-1]})")
    assert ("With OpenCL, the same CPU" in opening(path)[0]) == (len(backends) == 2)
    curves = charts(path)["density-ordered"].panels[0].curves
    assert curves[-1].label == "AMD EPYC 64-Core OpenCL (against tuned copy)"


def test_rows_are_drawn_by_their_bytes(saved):
    path = saved(*sweeps.shapes(), *sweeps.fields())
    text, picture = opening(path)
    assert "full bandwidth (80% of STREAM or more) from 256 B a row, where they reach 90%" in text
    found = charts(path)
    assert numbers(picture)["Gather", "random", "64"] == pytest.approx(32)
    assert numbers(found["row-lookups"])["Gather", "random, zipf:1.15", "4"] == pytest.approx(200)
    assert numbers(found["shapes"]) == {("", "Gather fields:8 n:4194304 stride:1 rand:0"): 3}
    assert [overlaps(found[slug]) for slug in ("row-bandwidth", "row-lookups", "shapes")] == [
        []
    ] * 3


def test_structures_stand_beside_fields_or_else_make_a_curve(saved):
    options = ("width:3", "width:8", "fields:3")
    cases = [sweeps.measured(uniform(options=option, rand=100), 4) for option in options]
    assert len(numbers(charts(saved(*cases, *sweeps.shapes()))["shapes"])) == 3
    assert [key[2] for key in numbers(opening(saved(*cases))[1])] == ["24", "64"]


def test_skew_at_two_sizes_is_shown_as_bars_beside_its_uniform_twins(saved):
    cases = sweeps.shapes()
    found = charts(saved(*cases[:11], cases[11], cases[16]))
    assert [curve.label for curve in found["row-lookups"].panels[0].curves] == ["random"]
    assert list(numbers(found["shapes"]).values()) == pytest.approx([0.8, 1.6, 25.6, 51.2])


@pytest.mark.parametrize("doubt", [{"bytes_per_second_low": 1}, {"cpu_wait_pct": 11}])
def test_no_sentence_rests_on_a_disturbed_row(saved, doubt):
    for cases in (
        sweeps.shapes(),
        sweeps.machine(),
        sweeps.quick() + sweeps.fields(),
        sweeps.deck(),
    ):
        text, _ = opening(saved(*([row | doubt] for (row,) in cases)))
        said = text.partition("Every rate")[0]
        assert not re.search(r"GB/s|\d [mµn]?s\b|million|\d%|\dx", said), said


def test_a_disturbed_headline_row_leaves_the_other(saved):
    cases = sweeps.quick()
    cases[0][0]["cpu_wait_pct"] = 40
    text, _ = opening(saved(*cases))
    assert "elements runs at 2.00 GB/s with shuffled" in text and "24.0" not in text
    assert "With ordered indices it was disturbed, and is left out." in text


def test_a_matrix_leads_with_its_flops(saved):
    name = "{}/OpenMP/default/A/vec:0/block:0/manual_time"
    path = saved(rows(name.format("Gather"), 4), rows(name.format("SpMV"), 8, flops_per_second=3e9))
    assert "SpMV runs at 3.00 GFLOP/s (A, SpMV). Your 2 patterns" in opening(path)[0]
    assert [line["GFLOP/s"] for line in table("Every row", path)] == ["", "3.00"]


def test_energy_is_of_the_mean_pass_and_odd_names_are_explained(saved):
    name = "Muscl/OpenMP/default/grid/n:32/manual_time"
    best = {"best_bytes_per_second": 32e9, "bytes_per_joule": 32e7}
    twin = rows(name.replace("default", "padded"), 2, **sweeps.speedup(2))
    devices = [{"backend": "OpenMP", "name": "CPU", "simd": "AVX3"}]
    path = saved(rows(name, 4, **best), twin, devices=devices)
    assert table("Every row", path)[0]["MB/J"] == "160"
    assert "Muscl n:32, a fluid-dynamics stencil" in opening(path)[0]
    assert "simd: AVX3 (AVX-512)" in table("r.json", path)[-1]["Value"]


def test_full_bandwidth_is_not_claimed_from_skew_or_cache(saved):
    cases = sweeps.shapes(top=30)
    cases[2][0] |= {"label": "partly in cache", "bytes_per_second": 90e9}
    assert "full bandwidth (80% of STREAM); the best is 75%, at 256 B" in opening(saved(*cases))[0]


def test_larger_rows_that_fall_back_are_told(saved):
    cases = sweeps.shapes()
    cases[10][0]["stream_bytes_per_second"] = 72e9
    assert "; at 4 KiB they fall back to 50%." in opening(saved(*cases))[0]


def test_machine_sweep_gives_its_three_figures_and_marks_the_caches(saved):
    devices = [{"backend": "OpenMP", "name": "CPU", "line_bytes": "64"}]
    path = saved(*sweeps.machine(), caches=sweeps.CACHES, devices=devices)
    text, picture = opening(path)
    assert (
        "Memory latency is 100 ns over 1 GiB on huge pages and 140 ns on base pages, so the TLB "
        "costs 40.0 ns an access. A thread keeps about 16 misses in flight (6.25 ns an access with "
        "16 chains), and random lines arrive at 320 million a second in all (20.5 GB/s)."
    ) in text
    found = charts(path)
    assert found.keys() == {"latency", "chains", "footprint"}
    assert numbers(picture)["", "base pages", str(1 << 30)] == pytest.approx(140)
    assert numbers(found["chains"])["", "1 GiB, huge pages", "4"] == pytest.approx(25)
    by_footprint = numbers(found["footprint"])
    assert by_footprint["", "Gather, shuffled, stride:8", "65536"] == pytest.approx(50)
    for slug in ("latency", "footprint"):
        posts = [post.label for post in found[slug].panels[0].posts]
        assert posts == ["L1 32 KiB", "L2 512 KiB", "L3 32 MiB"]
    assert [overlaps(chart) for chart in found.values()] == [[]] * 3


@pytest.mark.parametrize(
    ("cases", "words"),
    [
        (sweeps.machine(most_chains=8), "at least 8 misses"),
        ([sweeps.chase(1 << 30, 1, 200), sweeps.chase(1 << 30, 4, 25)], "at least 4 misses"),
        ([sweeps.chase(1 << 30, 1, 101, "pages:base/")], "the TLB has no cost that this run can"),
        (
            [
                sweeps.chase(1 << 30, 1, 130, label="40% huge pages"),
                sweeps.chase(1 << 30, 1, 140, "pages:base/"),
            ],
            "the TLB's cost is unknown",
        ),
    ],
)
def test_limits_that_were_not_found_are_not_stated(saved, cases, words):
    names = {case[0]["name"] for case in cases}
    others = [case for case in sweeps.machine(most_chains=1) if case[0]["name"] not in names]
    assert words in opening(saved(*cases, *others))[0]


def test_latency_within_the_caches_is_not_called_memorys(saved):
    cases = [sweeps.chase(size << 20, 1, size) for size in (1, 32)]
    assert "help from the caches, is 32.0 ns" in opening(saved(*cases, caches=sweeps.CACHES))[0]


def test_explanation_opens_the_page(saved):
    cases, entry = sweeps.explained(combined=4.1, aos=2.8, sort=1.01, prefetch=0.8)
    more, second = sweeps.explained("other", sort=1.5)
    path = saved(*cases, *more, explanations=[entry, second])
    text, picture = opening(path)
    assert text.startswith(
        "GSAdd edges fields:3 is limited by memory latency. The best single change is aos (an "
        "array of structures): 2.80x (2.75 to 2.86). The winners together give 4.10x."
    )
    assert list(numbers(picture).values()) == [4.1, 2.8, 1.01, 0.8]
    assert overlaps(picture) == []
    verdicts = [line["Verdict"] for line in table("Limits and changes", path)]
    assert verdicts == ["gain", "gain", "no difference", "loss", "gain"]
    # A sorted list is not the user's pattern.
    assert list(numbers(charts(path)["patterns"]).values()) == [2, 2]


def test_explanation_without_a_gain_recommends_nothing(saved):
    cases, entry = sweeps.explained(sort=1.01)
    assert "No change that was tried" in opening(saved(*cases, explanations=[entry]))[0]


def disturb(case):
    for row in case:
        row["cpu_wait_pct"] = 40


def test_explanation_rests_on_no_disturbed_row(saved):
    cases, entry = sweeps.explained(aos=2.8, sort=1.5)
    disturb(cases[1])
    text, _ = opening(saved(*cases, explanations=[entry]))
    assert "change is sort" in text and "aos" not in text and "leaves out 1 disturbed row" in text
    disturb(cases[0])
    text, _ = opening(saved(*cases, explanations=[entry]))
    assert "edges fields:3 was disturbed" in text and "limited" not in text and "sort" not in text


def loop(line, share, real=1.0, **gains):
    """A traced loop, whose changes have these gains on the program."""
    cases, entry = sweeps.explained(f"app.{line}", **dict.fromkeys(gains, 4 + line / 100))
    entry |= {"source": {"file": "/src/a.c", "line": line, "function": "f"}, "share": share}
    entry |= {"replay_over_real": real} if real else {}
    for change in entry["changes"]:
        change |= {"program_speedup": gains[change["change"]], "needs": None}
    return cases, entry


def test_a_programs_page_opens_with_its_best_change_and_keeps_conditions_apart(saved):
    small, large = loop(1, 0.2, aos=1.1), loop(2, 0.6, sort=1.8, private=1.5)
    large[1]["changes"][0]["needs"] = "a list"
    unlike = loop(3, 0.15, 3)
    unlike[1].update(limit=None, withheld="the replay is slow")
    loops = small, large, unlike
    cases = [case for own, _ in loops for case in own]
    path = saved(*cases, explanations=[entry for _, entry in loops])
    assert opening(path)[0].startswith(
        "The change private (private copies and a reduction) in the GSAdd at a.c:2 in f would make "
        "the program 1.50x as fast. With a list, sort (the accesses in order) in the GSAdd at "
        "a.c:2 in f would make the program 1.80x as fast. Advice is withheld for 15% of"
    )
    assert list(table("The program's loops", path)[2].values()) == [
        *("GSAdd at a.c:3 in f", "15.0%", "3.00", "the replay is slow")
    ]
    lines = table("Limits and changes", path)
    assert [(line["Change"], line["Program"]) for line in lines] == [
        *(("aos", "1.10"), ("sort, with a list", "1.80"), ("private", "1.50"))
    ]
    disturb(large[0][0])
    text, _ = opening(saved(*cases, explanations=[entry for _, entry in loops]))
    assert text.startswith("The change aos") and "leaves out 1 disturbed row" in text
    text, _ = opening(saved(*large[0], explanations=[large[1]]))
    assert text.startswith("No undisturbed row shows")


@pytest.mark.parametrize(
    ("real", "gain", "words"),
    [(None, 1.3, "program at most 1.30x as fast"), (1, 1.02, "No change that can simply be")],
)
def test_a_programs_gain_is_a_bound_without_real_times_and_may_be_none(saved, real, gain, words):
    cases, entry = loop(1, 0.5, real, sort=gain)
    assert words in opening(saved(*cases, explanations=[entry]))[0]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"speedup": "2"}, "'speedup' should be a positive number"),
        ({"speedup_low": 9}, "'speedup_low' is above 'speedup_high'"),
    ],
)
def test_bad_explanation_is_refused_with_its_place(run, tmp_path, change, cause):
    cases, entry = sweeps.explained(sort=2)
    entry["changes"][0] |= change
    (tmp_path / "r.json").write_text(json.dumps(document(*cases, explanations=[entry])))
    outcome = run("report", "r.json", "-o", "r.html")
    assert outcome.code == 2
    assert f"r.json: explanations[0]: changes[0]: {cause}" in outcome.err


def test_result_of_the_first_release_opens_whole():
    path = ROOT / "tests/compare/result_v1.json"
    names = {row["run_name"] for row in json.loads(path.read_text())["benchmarks"]}
    assert len(table("Every row", path)) == len(names)
    text, _ = opening(path)
    assert "(OpenMP, 1 thread) copies 10.0 GB/s (given STREAM). Gather of 2^16 elements" in text
    assert "elements was disturbed, and is left out" in text
