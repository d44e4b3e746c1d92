import os
import tempfile
from pathlib import Path

import pytest

BUILD = Path(os.environ.get("SPATTER_BUILD", Path(__file__).resolve().parents[2] / "build"))


@pytest.fixture(autouse=True)
def temporary(tmp_path, monkeypatch):
    """The built programs are on PATH, and no test may leave a temporary file."""
    folder = tmp_path / "temporary"
    folder.mkdir()
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", f"{BUILD}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setenv("TMPDIR", str(folder))
    monkeypatch.setattr(tempfile, "tempdir", None)
    yield folder
    assert not list(folder.glob("spatter*"))
