"""However a run ends, its finished cases are in the result file, and --resume runs the rest."""

import contextlib
import csv
import json
import os
import resource
import signal
import subprocess
import sys
import time

import pytest
from test_contract import COMPARE_PY
from test_mpi import HAS_MPI, on

from harness import BENCH, FAST, FAULTY, SMALL, names, run, strict_json, write_deck

SWEEP = [*SMALL, "--threads=1", "--impl=plain", "--stride=1,2,3,4"]
SLOW_SWEEP = [*SWEEP, "--benchmark_min_time=0.15"]
needs_mpi = pytest.mark.skipif(not HAS_MPI, reason="built without MPI")


@contextlib.contextmanager
def started(*command, until="  padded", **options):
    """The process, once it has printed a line that starts so."""
    words = [str(word) for word in command]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(words, **pipes, **options) as process:
        try:
            next(line for line in process.stdout if line.startswith(until))
            yield process
        finally:
            process.kill()


def endless(folder, *entries):
    """Flags whose last case has a pass that takes many minutes."""
    stuck = {"pattern": [0], "delta": 0, "count": 2**42}
    deck = write_deck(folder, [*entries, stuck])
    return ["--backend=openmp", "--impl=plain", "--threads=1", f"--deck={deck}", *FAST]


def rows_in(file):
    return strict_json(file.read_text())["benchmarks"]


def assert_compare_py_reads(file):
    script = next((path for path in COMPARE_PY if path.exists()), None)
    if script is None:
        return
    shown = run(sys.executable, script, "benchmarks", file, file).stdout
    assert all(row["name"] in shown for row in rows_in(file))


def assert_resumes(file, *command, listed):
    kept = rows_in(file)
    assert 0 < len(kept) < len(listed)
    assert strict_json(file.read_text())["context"]["interrupted"]
    run(*command, "--resume", timeout=120)
    whole = strict_json(file.read_text())
    assert [row["name"] for row in whole["benchmarks"]] == listed
    assert all(row in whole["benchmarks"] for row in kept)
    assert (whole["not_measured"], whole["context"]["interrupted"]) == ([], False)
    assert whole["context"]["spatter_resumed"] == 1
    assert list(file.parent.iterdir()) == [file]


@pytest.mark.parametrize("name", ["INT", "TERM", "HUP", "USR1", "USR2", "XCPU", "KILL"])
def test_each_signal_leaves_the_finished_cases(tmp_path, name):
    number, out = signal.Signals["SIG" + name], tmp_path / "r.json"
    command = [BENCH, *SLOW_SWEEP, f"--benchmark_out={out}"]
    with started(*command, preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_DFL)) as p:
        p.send_signal(number)
        assert p.wait(60) == (-number if name == "KILL" else 128 + number)
        assert ("--resume" in p.stderr.read()) == (name != "KILL")
    if name in ("TERM", "KILL"):
        assert_compare_py_reads(out)
    assert_resumes(out, *command, listed=names(*SWEEP))


def test_nohup_is_respected(tmp_path):
    def ignore():
        signal.signal(signal.SIGHUP, signal.SIG_IGN)

    with started(BENCH, *SLOW_SWEEP, preexec_fn=ignore) as process:
        process.send_signal(signal.SIGHUP)
        assert process.wait(60) == 0


@needs_mpi
def test_a_dead_rank_leaves_the_finished_cases(tmp_path):
    out = tmp_path / "r.json"
    flags = [*SMALL, "--impl=plain", "--stride=1,3,2,4"]
    command = [*on(2), FAULTY, *flags, f"--benchmark_out={out}"]
    assert run(*command, code=None, env={"FAULT": "crash", "FAULT_RANK": 1}, timeout=120).returncode
    assert len(rows_in(out)) == 4
    assert_compare_py_reads(out)
    listed = run(*on(2), BENCH, *flags, "--benchmark_list_tests", timeout=120).stdout.split()
    assert_resumes(out, *command, listed=listed)


@needs_mpi
def test_ctrl_c_to_mpirun_in_a_long_case(tmp_path):
    out = tmp_path / "r.json"
    flags = endless(tmp_path, {"pattern": [0]})
    with started(*on(2), BENCH, *flags, f"--benchmark_out={out}") as process:
        process.send_signal(signal.SIGINT)
        process.wait(60)
    assert len(rows_in(out)) == 2


@pytest.mark.parametrize("form", ["json", "csv", "console"])
def test_a_killed_run_has_every_finished_row_in_each_format(tmp_path, form):
    out = tmp_path / "r"
    flags = [*SMALL, "--impl=plain", "--stride=1,3,2^40,4,5,2", "--benchmark_repetitions=2"]
    flags += [f"--benchmark_out={out}", f"--benchmark_out_format={form}"]
    shown = run(FAULTY, *flags, code=-signal.SIGKILL, env={"FAULT": "crash"}).stdout
    if form == "console":
        assert out.read_text() == shown
    elif form == "csv":
        assert len(list(csv.DictReader(out.open()))) == 4 * 2 * (2 + 4)
    else:
        report = strict_json(out.read_text())
        assert len(report["benchmarks"]) == 4 * 2 * (2 + 4)
        assert ["memory" in case["reason"] for case in report["not_measured"]] == [True] * 2


def test_the_file_is_not_rewritten_for_each_case(tmp_path):
    out = tmp_path / "r.json"
    strides = ",".join(map(str, range(1, 201)))
    flags = [*SMALL, "--impl=plain", f"--stride={strides}", "--benchmark_dry_run"]
    command = [BENCH, *flags, "--threads=1", f"--benchmark_out={out}"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        process.stdout.read()
        os.waitid(os.P_PID, process.pid, os.WEXITED | os.WNOWAIT)
        with open(f"/proc/{process.pid}/io") as counts:
            written = int(dict(line.split(":") for line in counts)["wchar"])
    assert len(rows_in(out)) == 400
    assert out.stat().st_size < written < 5 * out.stat().st_size


def test_a_signal_does_not_wait_for_a_long_pass(tmp_path):
    out = tmp_path / "r.json"
    flags = endless(tmp_path, {"pattern": [0]})
    with started(BENCH, *flags, f"--benchmark_out={out}") as process:
        time.sleep(0.5)
        process.send_signal(signal.SIGTERM)
        assert process.wait(30) == 143
        assert "interrupted: 2 measured, 2 skipped" in process.stderr.read()
    report = strict_json(out.read_text())
    assert [case["reason"] for case in report["not_measured"]] == ["interrupted"] * 2


def test_results_for_standard_output_survive_a_long_pass(tmp_path):
    out = tmp_path / "r.csv"
    flags = [*endless(tmp_path, {"pattern": [0]}), "--benchmark_format=json"]
    flags += [f"--benchmark_out={out}", "--benchmark_out_format=csv"]
    with subprocess.Popen([BENCH, *flags], stdout=subprocess.PIPE, text=True) as process:
        while not out.exists() and process.poll() is None:
            time.sleep(0.05)
        time.sleep(0.5)
        process.send_signal(signal.SIGINT)
        assert len(strict_json(process.communicate(timeout=30)[0])["benchmarks"]) == 2


def test_a_second_signal_ends_it_at_once(tmp_path):
    out = tmp_path / "r.json"
    with started(BENCH, *endless(tmp_path, {"pattern": [0]}), f"--benchmark_out={out}") as process:
        time.sleep(0.5)
        process.send_signal(signal.SIGINT)
        time.sleep(0.2)
        process.send_signal(signal.SIGTERM)
        assert process.wait(30) == 143
    assert len(rows_in(out)) == 2
    assert sorted(file.name for file in tmp_path.iterdir()) == ["d.json", "r.json"]


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
@pytest.mark.parametrize("is_stuck", [False, True])
def test_an_earlier_file_stays_until_there_is_a_row(tmp_path, number, is_stuck):
    out = tmp_path / "r.json"
    out.write_text("earlier")
    flags = endless(tmp_path) if is_stuck else [*SMALL, "--benchmark_min_time=100"]
    with started(BENCH, *flags, f"--benchmark_out={out}", until="---") as process:
        time.sleep(0.3)
        process.send_signal(number)
        assert process.wait(30) != 0
    assert out.read_text() == "earlier"


def test_a_full_disk_keeps_the_rows_that_fitted(tmp_path):
    out, spare = tmp_path / "r.json", tmp_path / "spare"
    spare.mkdir()

    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (7500, 7500))

    done = run(
        BENCH, *SWEEP, f"--benchmark_out={out}", code=1, preexec_fn=limit, env={"TMPDIR": spare}
    )
    assert "File too large" in done.stderr
    assert 0 < len(rows_in(out)) < 8


def test_a_log_is_added_to(tmp_path):
    log = tmp_path / "log"
    log.write_text("earlier\n")
    with log.open("a") as stream:
        subprocess.run([BENCH, *SWEEP, "--benchmark_out=/dev/stdout"], stdout=stream, check=True)
    table, brace, rest = log.read_text().partition("{")
    assert table.startswith("earlier\nspatter_bench")
    assert len(strict_json(brace + rest)["benchmarks"]) == 8


@pytest.mark.parametrize("output", ["--benchmark_out", "--export-deck"])
@pytest.mark.parametrize(
    ("flag", "text"),
    [
        ("--deck=", "[4, 2]"),
        ("--matrix=", "0 1\n"),
        ("--stream=OpenMP:", "Function Best Rate MB/s\nCopy: 1000.0 1 1 1\n"),
    ],
)
def test_an_output_does_not_replace_an_input(tmp_path, output, flag, text):
    file, link = tmp_path / "in.txt", tmp_path / "link"
    file.write_text(text)
    link.symlink_to(file)
    done = run(BENCH, "--backend=openmp", f"{flag}{file}", f"{output}={link}", code=2)
    assert "would overwrite an input" in done.stderr
    assert file.read_text() == text


@pytest.fixture
def killed(tmp_path):
    """The command of a run that died in its second group, and its file."""
    out = tmp_path / "r.json"
    command = [FAULTY, *SWEEP, f"--benchmark_out={out}", "--resume"]  # there is nothing yet
    run(*command, code=-signal.SIGKILL, env={"FAULT": "crash"})
    return command, out


@pytest.mark.parametrize(
    ("flag", "cause"),
    [
        ("--stride=5", "other cases"),
        ("--runs=3", "other cases"),
        ("--benchmark_min_time=0.01", "--benchmark_min_time was '0s', and is now '0.01s'"),
        ("--benchmark_repetitions=2", "--benchmark_repetitions"),
        ("--stream=5", "--stream for OpenMP"),
        ("--tdp=5", "--energy for OpenMP"),
        ("--benchmark_out_format=csv", "format json"),
    ],
)
def test_resume_refuses_other_flags(killed, flag, cause):
    command, out = killed
    before = out.read_text()
    assert cause in run(*command, flag, code=2).stderr
    assert out.read_text() == before


def test_resume_refuses_another_number_of_threads(tmp_path):
    out = tmp_path / "r.json"
    sweep = [flag for flag in SWEEP if flag != "--threads=1"]
    command = [FAULTY, *sweep, f"--benchmark_out={out}", "--resume"]
    run(*command, code=-signal.SIGKILL, env={"FAULT": "crash", "OMP_NUM_THREADS": 1})
    before = out.read_text()
    assert "its OpenMP thread" in run(*command, code=2, env={"OMP_NUM_THREADS": 2}).stderr
    assert out.read_text() == before


def test_resume_refuses_another_machine_and_other_files(killed):
    command, out = killed
    good = out.read_text()
    report = json.loads(good)
    for text, cause in [
        (json.dumps(report | {"context": report["context"] | {"host_name": "b"}}), "was 'b'"),
        (json.dumps(report | {"context": {}}), "does not record the flags"),
        (json.dumps(report | {"benchmarks": [1]}), "not a JSON result"),
        (good[:-9], "not a JSON result"),
        (
            '{"context": {"spatter_settings":' + "[" * 10**6 + "]" * 10**6 + "}}",
            "not a JSON result",
        ),
    ]:
        out.write_text(text)
        assert cause in run(*command, code=2).stderr
        assert out.read_text() == text


def test_resume_refuses_a_deck_that_changed(tmp_path):
    deck = write_deck(tmp_path, [{"pattern": [0, 1]}])
    command = [BENCH, "--backend=openmp", f"--deck={deck}", *FAST, "--impl=plain", "--resume"]
    command.append(f"--benchmark_out={tmp_path / 'r.json'}")
    run(*command)
    write_deck(tmp_path, [{"pattern": [0, 2]}])
    assert "other cases" in run(*command, code=2).stderr


def test_resume_tries_failed_cases_again_and_keeps_the_warnings(tmp_path):
    out = tmp_path / "r.json"
    command = [FAULTY, *SWEEP, f"--benchmark_out={out}", "--resume", "--benchmark_repetitions=2"]
    run(*command, code=1, env={"FAULT": "throw"})
    report = strict_json(out.read_text())
    report["context"]["warnings"].append("of the first run")
    out.write_text(json.dumps(report))
    assert "6 of 8 cases done" in run(*command).stderr
    whole = strict_json(out.read_text())
    assert len(whole["benchmarks"]) == 8 * (2 + 4)
    assert all(row in whole["benchmarks"] for row in report["benchmarks"])
    assert "of the first run" in whole["context"]["warnings"]


def test_a_killed_explanation_keeps_the_patterns_before_it(tmp_path):
    out = tmp_path / "r.json"
    flags = [*endless(tmp_path, {"pattern": [0, 2, 1]}), "--explain", f"--benchmark_out={out}"]
    with started(BENCH, *flags, until="  The limit") as process:
        next(line for line in process.stderr if "[2/2" in line)
        process.kill()
    report = strict_json(out.read_text())
    assert [each["name"] for each in report["explanations"]] == [report["benchmarks"][0]["name"]]
    assert report["context"]["interrupted"]


def test_resuming_keeps_the_date_and_needs_the_same_context(tmp_path):
    out = tmp_path / "r.json"
    command = [BENCH, *SMALL, f"--benchmark_out={out}", "--resume"]
    run(*command, "--benchmark_context=commit=A")
    report = strict_json(out.read_text())
    report["context"]["date"] = "2020-01-02T03:04:05+00:00"
    out.write_text(json.dumps(report))
    assert "commit=B" in run(*command, "--benchmark_context=commit=B", code=2).stderr
    run(*command, "--benchmark_context=commit=A")
    assert strict_json(out.read_text())["context"]["date"] == "2020-01-02T03:04:05+00:00"


def test_rows_of_d34797b_are_resumed_as_they_are(killed):
    command, out = killed
    report = json.loads(out.read_text())
    for row in report["benchmarks"]:
        del row["case"]
    out.write_text(json.dumps(report))
    run(*command)
    rows = json.loads(out.read_text())["benchmarks"]
    assert [row for row in rows if "case" not in row] == report["benchmarks"]
    assert len(rows) > len(report["benchmarks"])
