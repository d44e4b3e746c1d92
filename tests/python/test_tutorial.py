"""The code of the tutorial and of the reference runs, on small data. The tutorial checks itself."""

import re
from functools import partial

import numpy as np
import pytest
import spatter_bench as sb
from calls import IDS, QUICK, ROOT


@pytest.fixture(autouse=True)
def short_runs(monkeypatch):
    for name in ("run", "explain"):
        monkeypatch.setattr(sb, name, partial(getattr(sb, name), **QUICK))


def code_of(page):
    text = (ROOT / "docs" / page).read_text(encoding="utf-8")
    return "".join(re.findall(r"^```python\n(.*?)^```", text, re.MULTILINE | re.DOTALL))


@pytest.mark.parametrize(("library", "reports"), [("scipy", 1), ("torch", 4)])
def test_the_tutorial(library, reports, capsys):
    pytest.importorskip(library)
    code, sizes = re.subn(r"(?m)^side = \d+$", "side = 16", code_of("tutorial-notebook.md"))
    assert sizes == 1
    exec(code if library == "torch" else code[: code.index("import torch")], {})
    assert capsys.readouterr().out.count(": promised ") == reports


def test_the_references_example():
    table = np.empty((500, 4), np.float32)
    names = {"ids": IDS, "table": table, "source": IDS, "target": IDS[::-1], "features": table}
    exec(code_of("python.md"), names)
    assert names["result"].rows[0]["case"]["options"]["bag"] == "20"
    assert (np.diff(IDS[::-1][names["advice"].permutation("sort")]) >= 0).all()
