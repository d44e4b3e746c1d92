import base64
import csv
import html
import json
import re
import shutil
import subprocess
from xml.etree import ElementTree

import pytest
from samples import rows, uniform, write
from spatter_compare.main import main

TITLES = ["<script>", "$x^$", "=1+1", '"><img src=x>', "\u65e5\u672c"]

# The page forbids scripts, so a copy without that rule is asked what the browser made of it.
PROBE = """<script>addEventListener("load", () => document.body.textContent = JSON.stringify({
  scripts: document.scripts.length - 1,
  loaded: [...document.images].map(image => image.naturalWidth > 0),
  cells: [...document.querySelectorAll("td")].map(cell => cell.textContent),
  overflow: document.documentElement.scrollWidth - document.documentElement.clientWidth,
}))</script>"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("page")
    name = "Gather/OpenMP/default/deck.{}/vec:0/block:0/manual_time"
    entries = [rows(name.format(i), 4, label=f"name: {title}") for i, title in enumerate(TITLES)]
    path = write(folder / "r.json", rows(uniform(), 4), *entries, device="_<b>$\x07\ud800")
    assert main(["report", str(path), f"-o{folder}/r.html", f"--figures={folder}/figures"]) == 0
    return folder


def svg_texts(path):
    return [node.text for node in ElementTree.parse(path).iter("{http://www.w3.org/2000/svg}text")]


def test_names_stay_text_in_plots_and_csv(folder):
    labels = [f"{title}, deck.{i}, Gather" for i, title in enumerate(TITLES)]
    assert set(labels) <= set(svg_texts(folder / "figures/patterns-1.svg"))
    legend = "_<b>$\ufffd\ufffd OpenMP (against tuned copy)"
    assert legend in svg_texts(folder / "figures/density-ordered-1.svg")
    lines = (folder / "figures/patterns-1.csv").read_text(encoding="utf-8").splitlines()
    cells = [line[1] for line in csv.reader(lines[1:])]
    assert cells == [label.replace("=1+1", "'=1+1") for label in labels]


def test_page_holds_every_file_and_refers_to_none(folder):
    page = (folder / "r.html").read_text(encoding="utf-8")
    held = re.findall(r'download="([^"]*)" href="data:[^,]*,([^"]*)"', page)
    files = {path.name: path.read_bytes() for path in (folder / "figures").iterdir()}
    assert {name: base64.b64decode(data) for name, data in held} == files
    assert files["patterns-1.png"].startswith(b"\x89PNG")
    assert set(re.findall(r'(?:src|href)="(data:|#|[^"]*)', page)) == {"data:", "#"}


def test_page_loads_in_chromium(folder):
    browser = next(filter(None, map(shutil.which, ["chromium", "google-chrome"])), None)
    if not browser:
        pytest.skip("needs chromium, which .ci/run installs")
    page = (folder / "r.html").read_text(encoding="utf-8")
    probed = page.replace("default-src 'none';", "default-src 'none'; script-src 'unsafe-inline';")
    (folder / "probe.html").write_text(probed + PROBE, encoding="utf-8")
    flags = ["--headless", "--no-sandbox", "--disable-gpu", "--disable-dev-shm-usage", "--dump-dom"]
    flags += ["--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND"]
    command = [browser, *flags, f"--user-data-dir={folder}/browser", f"file://{folder}/probe.html"]
    dom = subprocess.run(command, capture_output=True, encoding="utf-8", check=True).stdout
    seen = json.loads(html.unescape(re.search(r"<body>(.*)</body>", dom, re.DOTALL)[1]))
    assert (seen["scripts"], seen["overflow"], seen["loaded"]) == (0, 0, [True] * 3)
    assert {f"deck.{i}, {title}" for i, title in enumerate(TITLES)} <= set(seen["cells"])
