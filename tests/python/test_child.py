"""The child process: its progress, its cores and its end; and the commands that pip installs."""

import os
import shutil
import signal
import subprocess
import sys
import threading
from pathlib import Path

import pytest
import spatter_bench as sb
from calls import IDS, ONCE, ROOT

ENDLESS = """
import sys, spatter_bench as sb
assert not {"torch", "scipy", "pandas"} & set(sys.modules)
sys.modules["ipykernel"] = sys  # as in a notebook
sb.run(range(999), backend="serial", impl="plain", stream=1e4, benchmark_min_time=300)
"""


def children_of(process):
    return Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text().split()


@pytest.fixture
def caller():
    """A Python whose long run has shown its progress."""
    with subprocess.Popen(
        [sys.executable, "-B", "-c", ENDLESS],
        stderr=subprocess.PIPE,
        env=os.environ | {"PYTHONPATH": str(ROOT / "python")},
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        shown = b""
        while b"[1/1] Gather/OpenMP" not in shown:
            more = process.stderr.read1()
            assert more, shown
            shown += more
        yield process
        process.kill()


@pytest.mark.parametrize("send", [os.kill, os.killpg])
def test_ctrl_c_ends_the_child_and_leaves_no_file(caller, temporary, send):
    (child,) = children_of(caller)
    assert list(temporary.glob("spatter_bench-*/indices.npy"))
    send(caller.pid, signal.SIGINT)
    assert caller.communicate()[1].endswith(b"KeyboardInterrupt\n")
    assert not Path("/proc", child).exists()
    assert not list(temporary.glob("spatter*"))


def test_a_failed_case_does_not_lose_the_other_rows(tmp_path, monkeypatch):
    fails = tmp_path / "spatter_bench"
    fails.write_text(f'#!/bin/sh\n"{shutil.which("spatter_bench")}" "$@"\nexit 1\n')
    fails.chmod(0o755)
    monkeypatch.setattr("spatter_programs.FOLDER", str(tmp_path))
    with pytest.raises(sb.RunError, match="exited with 1") as raised:
        sb.run(IDS, **ONCE)
    assert len(raised.value.result.rows) == 1 and "GB/s" in repr(raised.value.result)


def test_a_child_that_is_killed_is_an_error(caller):
    os.kill(int(children_of(caller)[0]), signal.SIGKILL)
    assert b"RunError: spatter_bench was ended by signal 9" in caller.communicate()[1]


@pytest.mark.skipif(len(os.sched_getaffinity(0)) < 2, reason="there is one CPU")
def test_a_caller_that_openmp_has_pinned_still_measures_every_core():
    def device():
        return sb.run(IDS, **ONCE).context["devices"][0]["cpus"]

    def pinned():
        os.sched_setaffinity(0, one)
        seen.extend([device(), os.sched_getaffinity(0)])

    one, seen = {min(os.sched_getaffinity(0))}, []
    thread = threading.Thread(target=pinned)
    thread.start()
    thread.join()
    assert seen == [device(), one]


@pytest.mark.skipif(os.cpu_count() < 2, reason="there is one CPU")
def test_a_caller_whose_every_thread_is_pinned_is_warned():
    code = """
import os
os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
import spatter_bench
spatter_bench.run(list_devices=True)
"""
    environment = os.environ | {"PYTHONPATH": str(ROOT / "python"), "OMP_PROC_BIND": "true"}
    done = subprocess.run([sys.executable, "-Bc", code], env=environment, capture_output=True)
    assert done.returncode == 0 and b"start it without OMP_PROC_BIND" in done.stderr


def test_a_command_becomes_its_program_with_the_usual_signals(tmp_path):
    package = shutil.copytree(ROOT / "python/spatter_programs", tmp_path / "spatter_programs")
    (package / "bin").mkdir()
    (package / "bin/spatter_trace").symlink_to(shutil.which("cat"))
    start = "import spatter_programs; spatter_programs.spatter_trace()"
    status = subprocess.check_output([sys.executable, "-c", start, "/proc/self/status"], text=True)
    ignored = int(status.partition("SigIgn:")[2].split()[0], 16)
    assert not ignored & (1 << signal.SIGPIPE - 1 | 1 << signal.SIGXFSZ - 1)
