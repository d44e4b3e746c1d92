"""However the program ends, it says why in a line, harms no file and leaves nothing behind."""

import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from fake_turns import write_fake_turns
from samples import ROOT, rows, uniform, write

A = uniform()


@pytest.fixture
def start(tmp_path, monkeypatch):
    """Starts the command as a process of its own."""
    monkeypatch.chdir(tmp_path)
    Path("tmp").mkdir()
    write("r.json", rows(A, 4, 4.1))

    def start_command(*arguments, stdout=subprocess.PIPE, stderr=subprocess.PIPE, **variables):
        variables |= {"PYTHONPATH": str(ROOT / "compare"), "TMPDIR": str(tmp_path / "tmp")}
        return subprocess.Popen(
            [sys.executable, "-B", "-m", "spatter_compare", *arguments],
            env=os.environ | variables,
            stdout=stdout,
            stderr=stderr,
            text=True,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )

    return start_command


def eventually(condition):
    for _ in range(6000):
        if condition():
            return True
        time.sleep(0.01)
    return False


def is_gone(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] == "Z"
    except OSError:
        return True


@pytest.mark.parametrize("number", ["SIGINT", "SIGTERM", "SIGHUP", "SIGKILL"])
def test_a_signal_leaves_no_child_and_no_temporary_file(start, number):
    # A wrapper's own child is ended too, except by the signal that cannot be caught.
    body = (
        "echo $$ >pid; exec sleep 999" if number == "SIGKILL" else "sleep 999 & echo $! >pid; wait"
    )
    Path("bench").write_text(f"#!/bin/sh\n{body}\n")
    Path("bench").chmod(0o755)
    Path("m.md").write_text("earlier")
    process = start("ab", "bench", "bench", "--markdown=m.md")
    assert eventually(lambda: Path("pid").exists() and Path("pid").read_text().endswith("\n"))
    process.send_signal(signal.Signals[number])
    assert "Traceback" not in process.communicate()[1]
    assert process.returncode == (-9 if number == "SIGKILL" else 128 + signal.Signals[number])
    assert eventually(lambda: is_gone(int(Path("pid").read_text())))
    assert (list(Path("tmp").iterdir()), Path("m.md").read_text()) == ([], "earlier")


CTRL_C = """import os
try:
    os.kill(os.getpid(), 2)
    os.getpid()
except BaseException:
    raise ImportError("as numpy does")
"""


@pytest.mark.parametrize(
    ("library", "code", "message"),
    [
        ("raise ImportError('no libblas')", 2, "cannot load a library: no libblas"),
        ("raise ValueError('dtype size changed')", 2, "unexpected ValueError: dtype size changed"),
        (CTRL_C, 130, "interrupted"),
    ],
    ids=["import", "other", "ctrl-c"],
)
def test_trouble_while_libraries_load(start, library, code, message):
    Path("numpy.py").write_text(library)  # -m puts the working folder on the path
    Path("m.md").write_text("earlier")
    process = start("gate", "r.json", "r.json", "--markdown=m.md")
    errors = process.communicate()[1]
    assert (process.returncode, "Traceback" in errors) == (code, False)
    assert message in errors
    assert Path("m.md").read_text() == "earlier"


@pytest.mark.parametrize(("mode", "output"), [("a", "/dev/stdout"), ("w", "/proc/self/fd/1")])
def test_standard_output_adds_to_a_log(start, mode, output):
    with Path("log").open(mode) as log:
        print("earlier", file=log, flush=True)
        arguments = "gate", "r.json", "r.json", f"--markdown={output}", f"--json={output}"
        assert start(*arguments, stdout=log, stderr=log).wait() == 0
        print("later", file=log)
    text = Path("log").read_text()
    parts = ("earlier", "Verdict ", "### ", "spatter_verdicts", "later")
    assert [text.index(part) for part in parts] == sorted(text.index(part) for part in parts)


def test_a_name_that_the_locale_cannot_print(start):
    name = "Gather/OpenMP/default/\u65e5\u672c.0/vec:0/block:0/manual_time"
    write("r.json", rows(name, 4), rows(name.replace("default", "padded"), 4))
    write_fake_turns("bench", {name: 4})
    for arguments in (("allocators", "r.json"), ("ab", "bench", "bench")):
        process = start(*arguments, LC_ALL="C", PYTHONUTF8="0", PYTHONCOERCECLOCALE="0")
        out, errors = process.communicate()
        assert (process.returncode, "??.0" in out) == (0, True), errors


@pytest.mark.parametrize(
    "line",
    [
        "gate loop r.json",
        "gate r.json r.json --markdown=loop",
        "gate r.json r.json --history=loop --json=v.json",
        "report r.json -o loop/r.html",
        "report r.json -o r.html --figures=loop",
        "history add loop r.json",
        "history export loop -o v.json",
        "history plot store -o loop",
        "ab loop loop",
    ],
)
def test_a_looping_link_is_bad_input(run, line):
    run("history", "add", "store", write("r.json", rows(A, 4)))
    Path("loop").symlink_to("loop")
    outcome = run(*line.split())
    assert outcome.code == 2
    assert outcome.err.startswith("spatter_compare: loop")


@pytest.mark.parametrize(
    "line",
    [
        "report r.json -o ./r.json",
        "report r.json --stream=OpenMP:s.txt -o s.txt",
        "report r.json --stream=s.txt -o r.html --figures=figures",
        "report r.json -o figures/density-ordered-1.svg --figures=figures",
        "gate r.json r.json --markdown=r.json",
        "gate r.json r.json --json=s.txt --markdown=s.txt",
        "gate r.json r.json --history=store --json=store/v.json",
        "history plot store -o run",
        "ab bench bench --markdown=s.txt -- --deck=s.txt",
        "ab bench bench --json=s.txt -- --deck s.txt",
    ],
)
def test_an_output_replaces_neither_an_input_nor_another_output(run, line):
    run("history", "add", "store", write("r.json", rows(A, 4)))
    Path("run").symlink_to(next(Path("store").iterdir()))
    Path("s.txt").write_text("Function MB/s\nCopy: 25000\n")
    Path("figures").mkdir()
    Path("figures/density-ordered-1.csv").symlink_to("../s.txt")
    write_fake_turns("bench", {A: 4})

    def files():
        return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}

    before = files()
    assert (run(*line.split()).code, files()) == (2, before)


def test_a_stray_byte_does_not_cost_the_file(run):
    text = write("r.json", rows(A, 4, label="name: caf?")).read_bytes()
    Path("r.json").write_bytes(text.replace(b"caf?", b"caf\xe9"))
    assert run("gate", "r.json", "r.json", "--json=v").code == 0
    assert json.loads(Path("v").read_text())["cases"][0]["ratio"] == 1
