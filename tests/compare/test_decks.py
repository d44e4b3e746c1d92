"""A deck's figure is its time."""

import math
import random

import pytest
import sweeps
from reports import numbers, opening, overlaps, table
from samples import entry, result, write
from spatter_compare.report.machines import machines_of
from spatter_compare.report.merit import matches


@pytest.fixture
def saved(tmp_path):
    return lambda *runs: [write(tmp_path / f"{i}.json", *run) for i, run in enumerate(runs)]


def app(light, heavy, **keys):
    """Four light gathers and a heavy add, each with a padded twin that is faster."""
    return [
        entry(number, time / gain, weight, kernel, allocator, **own)
        for allocator, gain in (("default", 1), ("padded", 3))
        for number, (time, weight, kernel, own) in enumerate(
            [*[(light, 1, "Gather", {})] * 4, (heavy, 10, "ScatterAdd", keys)]
        )
    ]


def test_figure_is_the_ratio_of_the_weighted_times_and_leads(saved):
    paths = saved(app(2, 1) + sweeps.quick(), app(1, 9.6) + sweeps.quick(2, 2))
    text, picture = opening(*paths, labels=["A", "B"])
    assert text.startswith("The deck app takes 100 ms on B and 18.0 ms on A, so B has 0.180 times")
    assert "app.4 (ScatterAdd) adds most to the gap: it takes 96.0 ms on B and 10.0 ms on A" in text
    assert "Apart from decks: B has 2.00 times" in text
    assert numbers(picture)["", "B", "Whole deck"] == pytest.approx(100)
    assert overlaps(picture) == []
    lines = table("Entries of the deck", *paths)
    assert [line["Difference"] for line in lines] == ["+86.0 ms", *["-1.00 ms"] * 4]


def test_interval_holds_the_ratio_of_the_times_where_one_entry_drifts_most():
    chance = random.Random(2)

    def run(light, heavy):
        drift, own = (math.exp(chance.gauss(0, sigma)) for sigma in (0.05, 0.15))
        return result(entry(0, light * drift), entry(1, heavy * drift * own, 10))

    held = 0
    for _ in range(400):
        runs = [run(*times) for times in [(8, 1)] * 3 + [(4, 9.6)] * 3]
        found = matches(*machines_of(runs, list("AAABBB"), []))[0].decks[0].merit
        held += found.low <= 0.18 <= found.high
    assert 372 <= held <= 396


def test_a_deck_that_lacks_an_entry_or_was_disturbed_names_no_winner(saved):
    def thrice(make):
        return [make(1 + step / 100) for step in range(3)]

    whole = thrice(lambda f: app(2 * f, f))
    for runs, words in (
        (thrice(lambda f: app(f, f / 2)), ": it is faster."),
        (thrice(lambda f: app(f, f)[:4]), "without 1 of its 5 entries. That names no winner"),
        (thrice(lambda f: app(f, f, cpu_wait_pct=30)), "The deck app was disturbed on B"),
    ):
        assert words in opening(*saved(*whole, *runs), labels=list("AAABBB"))[0]


def test_one_machine_leads_with_the_time_of_the_plainest_way(saved):
    plain = [entry(number, 50, options={"impl": "plain"}) for number in (0, 1)]
    (path,) = saved([*plain, entry(0, 1, 3), entry(1, 2, options={})])
    assert opening(path)[0].startswith(
        "The deck app (impl:default) takes 5.00 ms. Of its 2 entries, app.0 (Gather) takes most"
    )
    assert len(table("Time of the deck app (impl:plain)", path)) == 2


def test_a_file_without_weights_takes_those_of_the_other(saved):
    older = [[{k: v for k, v in row.items() if k != "case"}] for (row,) in app(2, 1)]
    text, _ = opening(*saved(older, app(1, 9.6)), labels=["A", "B"])
    assert "100 ms on B and 18.0 ms on A" in text and "differ in a deck's weights" not in text
    other = [entry(0, 1, 7)]
    assert "those of A count" in opening(*saved([entry(0, 1)], other), labels=["A", "B"])[0]
