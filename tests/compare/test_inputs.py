import json
import random
from pathlib import Path

import pytest
from samples import document, profile, result, rows, uniform
from spatter_compare.errors import InputError
from spatter_compare.inputs.documents import MOST_JSON_BYTES
from spatter_compare.inputs.older_rows import older_name
from spatter_compare.inputs.profiles import profile_of
from spatter_compare.inputs.results import read_result, result_of

GOOD = json.dumps(
    document(rows(uniform(), 4.25, label='a "b" \u00e9'), interrupted=False), indent=1
)


def test_a_result_of_format_1_still_opens():
    """Release 0.1.0 wrote result_v1.json. Never write it again: add a file beside it."""
    stored = read_result(Path(__file__).with_name("result_v1.json"))
    default, padded = stored.cases.values()
    assert (default.name.allocator, padded.name.allocator) == ("default", "padded")
    assert default.times == pytest.approx([206.1084e-6, 236.3713e-6])
    assert (default.bytes_moved, default.stream_rate) == (2**20, 1e10)
    assert default.watts == 100
    assert stored.devices["OpenMP"]["energy_source"] == "--tdp 100 W"
    assert len(stored.warnings) == 1


def test_counters_are_those_of_the_median_repetition():
    case = result(rows(uniform(), 8, 2, 4)).cases[uniform()]
    assert case.seconds == pytest.approx(4e-3)
    assert case.best_rate == pytest.approx(16e9)
    assert case.times == pytest.approx([2e-3, 4e-3, 8e-3])


def test_an_older_rows_name_and_label_come_apart():
    name = older_name("GS/CUDA/padded/amg.1/count:10/ranks:2/vec:4/block:0/manual_time")
    assert (name.kernel, name.backend, name.pattern) == ("GS", "CUDA", "amg.1")
    assert name.is_users
    assert name.settings("ranks") == "count:10 vec:4"
    case = result(rows(uniform(), 4, label="vec:4; name: a; name: b")).cases[uniform()]
    assert (case.facts.notes(), case.facts.title) == ("vec:4", "a; name: b")


def test_a_row_with_its_facts_is_not_read_by_its_name_or_label():
    facts = {
        "kernel": "K", "backend": "OpenMP", "allocator": "default", "pattern": "p/q",
        "options": {"type": "f32"}, "axes": {"new_axis": 7}, "rounds": 40,
        "conditions": ["throttled"], "huge_fraction": 0.4, "slowest": {"rank": 3, "host": "h"},
        "tuning": {"impl": "prefetch", "vec": 8, "block": 0, "streams": 2,
                   "prefetch_level": 2, "prefetch_distance": 64},
    }  # fmt: skip
    case = result(rows(uniform(), 4, label="digest:aa; name: b", case=facts)).cases[uniform()]
    assert (case.name.pattern, case.name.axes, case.facts.rounds) == ("p/q", {"new_axis": 7}, 40)
    assert (case.facts.digest, case.facts.title) == ("", "")
    notes = "impl:prefetch vec:8 block:whole streams:2 prefetch:L2+64; throttled; 40% huge pages"
    assert case.facts.notes() == f"{notes}; slowest: rank 3"
    older = result(rows(uniform(), 4, label=f"{notes}; slowest: rank 3 on h")).cases[uniform()]
    assert older.facts.notes(shows_hosts=True) == case.facts.notes(shows_hosts=True)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "it is empty"),
        ("name,iterations\n", "not a JSON object"),
        ('{"context": {}, "benchmarks": []}', "not a result of spatter_bench"),
        ('{"a": 1,\n"b" 2}', "line 2, column 5: it is not valid JSON"),
        ('{"a":' + "[" * 200_000, "nested too deeply"),
        (GOOD + GOOD, "not valid JSON: Extra data"),
        (GOOD.replace('format": "1"', 'format": "2"'), "its format is 2"),
        (GOOD.replace("4250000.0", "0", 1), r"benchmarks\[0\]: 'real_time' should be a positive"),
        (GOOD.replace("4250000.0", "NaN", 1), "positive number, not NaN"),
        (GOOD.replace("stride:1", "stride:0"), "'stride:0' in a name"),
        (GOOD.replace('"noise_pct"', '"other"'), "'noise_pct' is missing"),
        (GOOD.replace('"label"', '"error_occurred": true, "label"'), "a row that failed"),
    ],
    ids=lambda value: value[:20],
)
def test_bad_file_is_named_with_its_cause(tmp_path, text, cause):
    (tmp_path / "r.json").write_text(text)
    with pytest.raises(InputError, match=rf"r\.json: .*{cause}"):
        read_result(tmp_path / "r.json")


def test_every_cut_is_called_truncated(tmp_path):
    for length in range(1, len(GOOD)):
        (tmp_path / "r.json").write_text(GOOD[:length])
        with pytest.raises(InputError, match="truncated"):
            read_result(tmp_path / "r.json")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be"])
def test_windows_encodings(tmp_path, encoding):
    (tmp_path / "r.json").write_text(GOOD, encoding=encoding, newline="\r\n")
    assert read_result(tmp_path / "r.json").cases[uniform()].facts.notes() == 'a "b" \u00e9'


def test_file_past_the_limit_is_refused(tmp_path):
    with (tmp_path / "r.json").open("wb") as sparse:
        sparse.truncate(MOST_JSON_BYTES + 1)
    with pytest.raises(InputError, match="past the limit of 1024 MiB"):
        read_result(tmp_path / "r.json")


@pytest.mark.parametrize(
    ("make", "read"),
    [
        (lambda: json.loads(GOOD), lambda found: result_of(found, Path())),
        (
            lambda: document(rows(uniform(), 3, 4, aggregates_only=True)),
            lambda found: result_of(found, Path()),
        ),
        (profile, profile_of),
    ],
)
def test_any_wrong_value_is_read_or_refused(make, read):
    chance = random.Random(1)
    refused = 0
    for _ in range(1000):
        parent = found = make()
        while True:
            key = chance.choice(list(parent) if isinstance(parent, dict) else range(len(parent)))
            if not parent[key] or not isinstance(parent[key], dict | list) or chance.random() < 0.2:
                break
            parent = parent[key]
        parent[key] = chance.choice([None, True, -1, 0, 10**400, 1e308, "", "x", [], [[]], {}])
        try:
            read(found)
        except InputError:
            refused += 1
    assert 200 < refused < 1000
