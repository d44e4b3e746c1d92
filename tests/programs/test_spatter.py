"""The `spatter` command: what existing scripts type, and what they scrape."""

import ast

import pytest
from test_mpi import HAS_MPI, on

from harness import SPATTER, STANDIN, run, write_deck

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


@pytest.mark.parametrize(
    ("line", "echo", "moved"),
    [
        ("-pMS1:8:4,2:10", {"pattern": [0, 1, 2, 3, 13, 14, 15, 16]}, 64),
        ("-pMS1:8:0,2:5,9", {"pattern": [4, 5, 14, 15, 16, 17, 18, 19]}, 64),
        ("-p1,2,3,4 -m100", {"pattern": [1, 2, 3, 4]}, 32),
        ("-p1,2,3,4 -kscatter --atomic-writes", {"kernel": "scatter"}, 32),
        ("-g1,2 -u3,4 -kGS --atomic-writes", {"kernel": "gs", "pattern-scatter": [3, 4]}, 32),
        ("-p5,6 -u1,0,1 -kMultiScatter --atomic-writes", {"kernel": "multiscatter"}, 24),
        ("-p5,6 -u1", {"kernel": "gather", "pattern": [5, 6]}, 16),
        ("-p5,6 -g1", {"kernel": "gather", "pattern": [5, 6]}, 16),
        ("-p5,6 -u1 -kMultiScatter", {"pattern-scatter": [1]}, 8),
    ],
)
def test_lines_that_spatter_2_takes(line, echo, moved):
    flags = [*line.split(), "-l1", "--impl=plain"]
    assert echo.items() <= configurations(*flags)[0].items()
    assert table(*flags)[1][1] == str(moved)


def test_a_list_that_the_default_kernel_leaves_unused_is_warned_of():
    (warning,) = run(SPATTER, *OPENMP, "-p5,6", "-u1", "-v0").stderr.splitlines()
    assert "-k multiscatter" in warning


def test_more_threads_than_the_limit_are_all_of_them():
    assert configurations("-p0", "-t10000") == configurations("-p0")
    assert "-t10000 is past the limit" in run(SPATTER, *OPENMP, "-p0", "-t10000").stderr


def lanl_deck(folder):
    entries = [{"kernel": "Gather", "pattern": list(range(n)), "count": 4096} for n in (8, 3)]
    return write_deck(folder, entries)


def test_the_rows_of_spatter_1(tmp_path):
    deck = lanl_deck(tmp_path)
    heading, *lines = run(SPATTER, *OPENMP, "-p", f"FILE={deck}", "-q2").stdout.splitlines()
    assert heading == "config  bytes        time(s)      bw(MB/s)    "
    assert [line[:21] for line in lines] == ["0       262144       ", "1       98304        "]
    assert run(SPATTER, *OPENMP, f"-pFILE={deck}", "-q3").stdout.startswith("0 ")


@pytest.mark.skipif(not HAS_MPI, reason="built without MPI")
@pytest.mark.parametrize(
    ("flags", "lengths"),
    [([], [8, 8, 3, 3]), (["-u0"], [8, 8, 3, 3]), (["-u1"], [4, 4, 2, 1])],
)
def test_lanls_script_gets_each_ranks_bandwidth(tmp_path, flags, lengths):
    command = [*on(2), SPATTER, *OPENMP, f"-pFILE={lanl_deck(tmp_path)}", "-q3", *flags]
    output = run(*command, timeout=120).stdout

    def column(number):
        script = f"for p in 0 1; do grep \"^$p \" out | awk '{{print ${number}}}'; done"
        return [float(word) for word in run("sh", "-c", script, cwd=tmp_path).stdout.split()]

    (tmp_path / "out").write_text(output)
    assert column(2) == [8 * 4096 * length for length in lengths]
    expected = [moved / seconds / 1e6 for moved, seconds in zip(column(2), column(3), strict=True)]
    assert column(4) == pytest.approx(expected, rel=1e-3)


@pytest.mark.skipif(not STANDIN.exists(), reason="built without the CUDA stand-in")
def test_on_a_gpu_it_says_where_it_differs_from_spatter(tmp_path):
    def said(backend, **keys):
        deck = write_deck(tmp_path, [{"pattern": [0, 1], "count": 4, "runs": 1} | keys])
        program = STANDIN.with_name("spatter_standin")
        text = run(program, "-b", backend, "-f", deck, "--impl=plain", "-q").stderr
        return "Spatter 2.1 ignores it" in text, "stores nothing" in text

    assert said("cuda", **{"local-work-size": 64}) == (True, True)
    assert said("cuda", kernel="scatter") == (False, False)
    assert said("openmp", **{"local-work-size": 64}) == (False, False)


def test_block_size_takes_effect_on_openmp():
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
        (["-pFILE=d.json", "-m", "64"], "not implemented"),
        (["-kGS", "-g0", "-hUNIFORM:8:1"], "is now -u, so type -uUNIFORM:8:1"),
        (["-kGS", "-g0", "-h", "4,2"], "is now -u, so type -u4,2"),
        (["-p0", "-t0"], "less than 1"),
        (["-p0", "-Z"], "'-Z' is not a flag"),
        (["-p0", "-l", "2^40"], "config 0 skipped: needs"),
    ],
)
def test_bad_usage_exits_2(flags, message):
    assert message in run(SPATTER, *OPENMP, *flags, code=2).stderr
