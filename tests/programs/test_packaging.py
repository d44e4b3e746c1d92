"""The version, the two Python packages, and installing with apt. No test here compiles C++."""

import os
import re
import shutil
import sys

import pytest
import spatter_compare

from harness import BENCH, BUILD, ROOT, SMALL, cached, needs, result, run


def test_every_program_and_result_has_the_one_version():
    version = run(BENCH, "--version").stdout.split()[-1]
    assert re.fullmatch(rf"{spatter_compare.__version__}(\+g[0-9a-f]+(\.dirty)?)?", version)
    for program in ("spatter", "spatter_profile"):
        assert run(BUILD / program, "--version").stdout.split()[-1] == version
    assert version.startswith(run(BUILD / "spatter_compare", "--version").stdout.split()[-1])
    assert result(*SMALL)["context"]["spatter_version"] == version


@needs("git")
def test_the_version_follows_the_commit_and_is_not_written_twice(tmp_path):
    def written():
        options = f"-DROOT={tree}", "-DVERSION=1.2.3", f"-DOUTPUT={source}"
        run(cached("CMAKE_COMMAND"), *options, "-P", ROOT / "cmake/WriteVersion.cmake")
        return re.search(r'return "(.*)"', source.read_text())[1]

    def commit(folder):
        git = "git", "-C", folder, "-c", "user.name=A", "-c", "user.email=a@example.com"
        for words in (["init"], ["add", "."], ["commit", "-m", "A"]):
            run(*git, *words)
        return run(*git, "rev-parse", "--short", "HEAD").stdout.strip()

    tree, source = tmp_path / "outer/tree", tmp_path / "version.cpp"
    (tree / "text").mkdir(parents=True)
    shutil.copy(ROOT / "text/version.cpp.in", tree / "text")
    commit(tree.parent)
    assert written() == "1.2.3"
    (tree / "notes").write_text("a")
    version = f"1.2.3+g{commit(tree)}"
    assert written() == version
    os.utime(source, (1, 1))
    assert (written(), source.stat().st_mtime) == (version, 1)
    (tree / "notes").write_text("edited")
    assert written() == version + ".dirty"


@pytest.mark.skipif(sys.version_info < (3, 11), reason="tomllib is new in Python 3.11")
def test_pip_names_the_packages_that_the_scripts_install_and_real_commands():
    import pkgutil

    import tomllib

    project = tomllib.loads((ROOT / "pyproject.toml").read_text())
    message = project["tool"]["scikit-build"]["messages"]["after-failure"].replace("\\\n", "")
    named = re.search("apt-get install (.*)", message)[1].split()
    script = f'source "{ROOT}/scripts/lib.sh" && echo "${{run_packages[@]}}"'
    pip_brings = {"make", "cmake", "python3-matplotlib", "python3-scipy"}
    for_running = {"pocl-opencl-icd", "libbenchmark-tools"}
    assert set(named) == set(run("bash", "-c", script).stdout.split()) - pip_brings - for_running
    commands = project["project"]["scripts"]
    assert len(commands) == 5
    assert all(callable(pkgutil.resolve_name(entry)) for entry in commands.values())


def test_the_scripts_wait_for_apts_locks(tmp_path):
    """This apt-get finds each lock held once, and knows no package until it has been updated."""
    (tmp_path / "apt-get").write_text("""#!/bin/sh
        step=$3
        [ -e "$step.tried" ] || { touch "$step.tried"; echo "E: Could not get lock" >&2; exit 100; }
        [ "$step" = update ] || [ -e update.done ] || exit 100
        echo "$@" >"$step.done"
    """)
    (tmp_path / "apt-get").chmod(0o755)
    script = (
        f'source "{ROOT}/scripts/lib.sh"; as_root=(); sleep() {{ :; }}; install_missing no-such'
    )
    environment = {"PATH": f"{tmp_path}:{os.environ['PATH']}", "CONDA_PREFIX": ""}
    said = run("bash", "-euc", script, cwd=tmp_path, env=environment).stderr
    assert (tmp_path / "install.done").read_text().split()[-1] == "no-such"
    assert "Waiting for apt" in said and "Cannot install" not in said
