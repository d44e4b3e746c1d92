"""The `spatter` command: what existing scripts type, and what they scrape."""

import ast

import pytest
from harness import SPATTER, run, write_deck

OPENMP = ["-b", "openmp"]


def table(*flags):
    return [line.split() for line in run(SPATTER, *OPENMP, "-v", "0", *flags).stdout.splitlines()]


def configurations(*flags):
    text = run(SPATTER, *OPENMP, "-v2", *flags).stdout
    return ast.literal_eval(text.split("Run Configurations\n")[1].split("\n\n")[0])


def test_the_table_of_spatter_2():
    heading, row = run(SPATTER, *OPENMP, "-pUNIFORM:8:1", "-l", "1e6", "-q3").stdout.splitlines()
    assert heading == "".join(f"{t:15}" for t in ["config", "bytes", "time(s)", "bw(MB/s)"])
    config, moved, seconds, megabytes = row.split()
    assert (config, moved) == ("0", "64000000")
    assert float(megabytes) == pytest.approx(64 / float(seconds), rel=1e-4)


def test_flags_override_a_deck_however_it_is_named(tmp_path):
    deck = write_deck(tmp_path, [{"pattern": [0, 1], "count": 5}] * 2)
    for flags in (["-f", deck], [f"-pFILE={deck}"], [f"--file={deck}"]):
        assert [row[:2] for row in table(*flags, "-l", "1000")[1:]] == [
            ["0", "16000"],
            ["1", "16000"],
        ]
    assert ["Min", "25%", "Med", "75%", "Max"] in table("-af", deck)


def test_verbosity_2_echoes_the_expanded_entry():
    (entry,) = configurations(
        "-kGS", "-g0,4", "-uMS1:2:1:9", "-x3", "-w2", "-n", "it's", "-s7", "-t1"
    )
    assert entry == {
        "id": 0, "name": "it's", "kernel": "gs", "pattern": [], "pattern-gather": [0, 4],
        "pattern-scatter": [0, 9], "delta": 8, "delta-gather": 3, "delta-scatter": 8,
        "count": 1024, "seed": 7, "wrap": 2, "threads": 1,
    }  # fmt: skip


def test_a_list_of_20000_indices_runs():
    assert table("-p", ",".join(map(str, range(20000))), "-l", "1")[1][1] == "160000"


def test_block_size_and_atomic_writes_take_effect_on_openmp():
    assert configurations("-p0", "-kscatter", "--atomic-writes")[0]["kernel"] == "scatteratomic"
    assert run(SPATTER, *OPENMP, "-l", "4096", "-z", "32", "-q").stdout.split()[12] == "32"


def test_the_papers_command_line():
    done = run(SPATTER, "-l", "65536", "-s", "2", "-k", "scatter", "-v", "4")
    assert "No backend specified, guessing" in done.stderr
    heading, *lines = (line.split() for line in done.stdout.splitlines())
    assert len(lines) == 10
    row = dict(zip(heading, lines[0], strict=True))
    sizes = [int(row[key]) for key in ("source_size", "target_size", "idx_size", "bytes_moved")]
    assert sizes == [2**19, 2**20, 2**19, 2**20]
    assert (row["kernel"], row["op"], row["vector_len"]) == ("SCATTER", "COPY", "4")
    assert float(row["usable_bandwidth"]) == pytest.approx(1 / float(row["time"]), rel=1e-3)
    quiet = run(SPATTER, "-l", "64", "-kscatter", "--op", "ACCUM", "-y", "-R3", "-q", "--validate")
    assert (quiet.stderr, [line.split()[2] for line in quiet.stdout.splitlines()]) == (
        "",
        ["ACCUM"] * 3,
    )


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ([], "give a pattern"),
        (["-p"], "needs a value"),
        (["-p0", "-l1.5"], "not a whole number"),
        (["-p0", "-m", "64"], "not implemented"),
        (["-p0", "-Z"], "'-Z' is not a flag"),
        (["-p0", "-l", "2^40"], "config 0 skipped: needs"),
    ],
)
def test_bad_usage_exits_2(flags, message):
    assert message in run(SPATTER, *OPENMP, *flags, code=2).stderr
