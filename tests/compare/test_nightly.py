"""Runs scripts/nightly on a tiny project whose spatter_bench is a script."""

import os
import subprocess
import sys
from datetime import datetime, timedelta, timezone
from pathlib import Path

import pytest
from fake_turns import write_fake_turns
from samples import ROOT, document, rows, uniform

PROJECT = f"""cmake_minimum_required(VERSION 3.22)
project(tiny NONE)
set(CMAKE_INSTALL_LIBDIR lib)
include(GNUInstallDirs)
add_subdirectory("{ROOT}/compare" compare)
configure_file(bench spatter_bench COPYONLY)
add_custom_target(spatter_bench)
"""


def git(*arguments):
    done = subprocess.run(["git", *arguments], check=True, stdout=subprocess.PIPE, text=True)
    return done.stdout.strip()


def commit(milliseconds, label=""):
    result = document(rows(uniform(), milliseconds, label=label))
    write_fake_turns("bench", {uniform(): milliseconds}, result=result, notes=f"; {label}")
    git("add", ".")
    git(
        "-c",
        "user.name=test",
        "-c",
        "user.email=test@invalid",
        "commit",
        "-qm",
        "A",
        "--allow-empty",
    )
    return git("rev-parse", "HEAD")


def nightly(*arguments):
    return subprocess.run([ROOT / "scripts/nightly", *arguments]).returncode


def data(*command):
    return git("--git-dir=../remote", *command)


def night(name, *options):
    """The exit code, the summary, the last good commit and the length of the history."""
    code = nightly("measure", *options, f"../{name}")
    assert nightly("publish", f"../{name}") == 0
    runs = data("ls-tree", "benchmark-data:cpu/history").splitlines()
    summary = Path("..", name, "summary.md").read_text()
    return code, summary, data("show", "benchmark-data:cpu/last-good"), len(runs)


@pytest.fixture(autouse=True)
def checkout(tmp_path, monkeypatch):
    for name in [name for name in os.environ if name.startswith("GIT_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    monkeypatch.setenv("SPATTER_PYTHON", sys.executable)
    git("init", "-q", "--bare", tmp_path / "remote")
    git("init", "-q", tmp_path / "the checkout")
    monkeypatch.chdir(tmp_path / "the checkout")
    git("remote", "add", "origin", tmp_path / "remote")
    Path("CMakeLists.txt").write_text(PROJECT)


def test_four_nights():
    first = commit(4)
    code, summary, good, runs = night("first night")
    assert (code, good, runs) == (0, first, 1)
    assert "This is the first night" in summary
    assert "<figure>" in Path("../first night/report.html").read_text()

    second = commit(4.1)
    code, summary, good, runs = night("second")
    assert (code, good, runs) == (0, second, 2)
    assert "Passed: 1 same" in summary

    slow = commit(6)
    code, summary, good, runs = night("slow")
    assert (code, good, runs) == (1, second, 3)
    assert "FAILED: 1 slower (Gather)" in summary
    assert "in 3 runs" in Path("../slow/trends.html").read_text()

    code, summary, good, runs = night("accepted", "--accept")
    assert (code, good) == (0, slow)
    assert (git("status", "--porcelain"), git("rev-parse", "HEAD")) == ("", slow)


def test_an_unsure_night_passes_and_moves_nothing():
    first = commit(4, label="digest:aa")
    night("first")
    commit(9, label="digest:bb")
    code, summary, good, runs = night("unsure")
    assert (code, good, runs) == (0, first, 2)
    assert "Nothing decided: 1 unsure" in summary
    assert f"The last good commit stays {first}" in summary


def rewrite(name, text):
    """Changes a file of the data branch, in place of waiting for nights to pass."""
    Path("../edit/data/cpu").mkdir(parents=True, exist_ok=True)
    Path("../edit/data/cpu", name).write_text(text)
    assert nightly("publish", "../edit") == 0
    Path("../edit/data/cpu", name).unlink()


def test_small_slowdowns_fail_once_they_add_up_until_accepted():
    first = commit(4)
    codes = [night("0")[0]]
    for number in (1, 2, 3):
        commit(4 * 1.04**number)
        code, summary, *_ = night(str(number))
        codes.append(code)
    assert codes == [0, 0, 0, 1]
    assert f"Held against the reference commit, {first}.\n\n### FAILED: 1 slower" in summary
    page = data("show", "benchmark-data:cpu/README.md")
    assert "| slower |" in page and "](energy-1.svg)" in page
    assert "FAILED](cpu/README.md)" in data("show", "benchmark-data:README.md")
    _, _, head, _ = night("accepted", "--accept")
    assert data("show", "benchmark-data:cpu/good-commits").split()[1:] == [head]


def test_the_reference_is_the_newest_good_commit_of_a_month_before():
    commits = [commit(4) for _ in range(4)]
    days = [datetime.now(timezone.utc) - timedelta(age) for age in (50, 35, 20, 1)]
    lines = [f"{day:%F} {own}\n" for day, own in zip(days, commits, strict=True)]
    rewrite("good-commits", "".join(lines))
    rewrite("last-good", commits[-1])
    head = commit(4)
    assert night("later")[0] == 0
    assert data("show", "benchmark-data:cpu/good-commits").split()[1::2] == [*commits[1:], head]


def test_a_week_of_unsure_nights_fails():
    rewrite("last-good", commit(4, label="digest:aa"))
    rewrite("last-good-evidence.json", '{"spatter_evidence": 1, "unsure_runs": 6, "cases": {}}')
    commit(4, label="digest:bb")
    code, summary, *_ = night("seventh")
    assert (code, "FAILED: still unsure after 7 nights" in summary) == (1, True)


def test_unreachable_remote_is_not_a_first_night():
    commit(4)
    assert nightly("measure", "--remote=../absent", "../out") == 1
    assert not Path("../out").exists()


def test_head_that_does_not_build_fails():
    Path("CMakeLists.txt").write_text(PROJECT + 'if(BREAK)\nmessage(FATAL_ERROR "no")\nendif()\n')
    commit(4)
    assert nightly("measure", "--cmake=-DBREAK=ON", "--machine=gpu", "../out") == 1
    assert "does not build" in Path("../out/summary.md").read_text()
    (page,) = Path("../out/data/gpu").iterdir()
    assert page.read_text().splitlines()[0].endswith("FAILED")


def test_publish_keeps_other_machines_and_repeats_nothing():
    for machine in ("cpu", "gpu", "gpu"):
        Path(f"../{machine}/data/{machine}").mkdir(parents=True, exist_ok=True)
        Path(f"../{machine}/data/{machine}/last-good").write_text(machine)
        assert nightly("publish", "--branch=d", f"../{machine}") == 0
    assert data("ls-tree", "-r", "--name-only", "d").split() == ["cpu/last-good", "gpu/last-good"]
    assert data("rev-list", "--count", "d") == "2"


@pytest.mark.parametrize(
    "arguments",
    [(), ("measure", "."), ("measure", "--machine=../x", "o"), ("publish", "--accept", ".")],
)
def test_bad_usage(arguments):
    assert nightly(*arguments) == 2
