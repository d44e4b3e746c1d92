from collections import namedtuple

import pytest
from spatter_compare.main import main

Outcome = namedtuple("Outcome", "code out err")


@pytest.fixture
def run(capfd, tmp_path, monkeypatch):
    """Runs the command in this process, in an empty folder."""
    monkeypatch.chdir(tmp_path)

    def run_command(*arguments):
        try:
            code = main([str(argument) for argument in arguments])
        except SystemExit as stop:
            code = stop.code
        return Outcome(code, *capfd.readouterr())

    return run_command
