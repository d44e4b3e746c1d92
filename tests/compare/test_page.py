import base64
import csv
import html
import json
import re
import shutil
import subprocess
from xml.etree import ElementTree

import pytest
import sweeps
from samples import rows, write
from spatter_compare.main import main

TITLES = ["<script>", "$x^$", "=1+1", '"><img src=x>', "\u65e5\u672c"]
HEADING = '</title><script>alert("&amp;")</script>'
LABELS = ["<b>$a^$, & co", "=B\u00a0\u200c2"]

# The page forbids scripts, so a copy without that rule is asked what the browser made of it.
PROBE = """<script>addEventListener("load", () => {
const all = selector => [...document.querySelectorAll(selector)];
const bottom = selector => document.querySelector(selector).getBoundingClientRect().bottom;
document.body.textContent = JSON.stringify({
  scripts: document.scripts.length - 1,
  loaded: [...document.images].map(image => image.naturalWidth > 0),
  headings: [document.title, document.querySelector("h1").textContent],
  conclusion: document.querySelector(".conclusion").textContent,
  bottoms: [bottom(".conclusion"), bottom("img")],
  cells: all("td").map(cell => cell.textContent),
  rows: all("tbody").map(body => [body.rows.length, body.checkVisibility()]),
  overflow: document.documentElement.scrollWidth - document.documentElement.clientWidth,
})})</script>"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """With a report of one machine, r.html, and one of two, two.html."""
    folder = tmp_path_factory.mktemp("page")
    name = "Gather/OpenMP/default/deck.{}/vec:0/block:0/manual_time"
    entries = [rows(name.format(i), 4, label=f"name: {title}") for i, title in enumerate(TITLES)]
    cases = *sweeps.quick(), *sweeps.quick(backend="OpenCL"), *sweeps.fields(), *entries
    path = write(folder / "r.json", *cases, *sweeps.machine(), device="_<b>$\x07\ud800")
    assert main(["report", str(path), f"-o{folder}/r.html", f"--figures={folder}/figures"]) == 0
    paths = [write(folder / f"{x}.json", *sweeps.quick(x, x), *sweeps.deck(x)) for x in (1, 2)]
    flags = f"--title={HEADING}", '--labels="{}", {}'.format(*LABELS), f"--figures={folder}/two"
    assert main(["report", *map(str, paths), f"-o{folder}/two.html", *flags]) == 0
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


def chromium(folder, *flags):
    browser = next(filter(None, map(shutil.which, ["chromium", "google-chrome"])), None)
    if not browser:
        pytest.skip("needs chromium, which .ci/run installs")
    command = [browser, "--headless", "--no-sandbox", "--disable-gpu", "--disable-dev-shm-usage"]
    command += ["--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND"]
    command += [f"--user-data-dir={folder}/browser", "--window-size=1280,900", *flags]
    return subprocess.run(command, capture_output=True, encoding="utf-8", check=True).stdout


def seen_in_chromium(path):
    page = path.read_text(encoding="utf-8")
    probed = page.replace("default-src 'none';", "default-src 'none'; script-src 'unsafe-inline';")
    probe = path.with_name("probe.html")
    probe.write_text(probed + PROBE, encoding="utf-8")
    dom = chromium(path.parent, "--dump-dom", probe.as_uri())
    seen = json.loads(html.unescape(re.search(r"<body>(.*)</body>", dom, re.DOTALL)[1]))
    assert (seen["scripts"], seen["overflow"]) == (0, 0)
    assert seen["loaded"] == [True] * page.count("<figure>")
    assert 0 < seen["bottoms"][0] < seen["bottoms"][1] <= 900
    assert {(count > 12, is_visible) for count, is_visible in seen["rows"]} == {
        (True, False),
        (False, True),
    }
    return seen


def test_one_machines_answer_and_picture_are_on_the_first_screen(folder):
    seen = seen_in_chromium(folder / "r.html")
    assert seen["conclusion"].startswith(
        "The deck deck takes 20.0 ms. Of its 5 entries, deck.0 (<s"
    )
    assert {f"Gather deck.{i}, {title}" for i, title in enumerate(TITLES)} <= set(seen["cells"])


def test_two_machines_conclusion_and_picture_are_on_the_first_screen(folder):
    seen = seen_in_chromium(folder / "two.html")
    assert f"so {LABELS[1]} has 2.00 times the speed of {LABELS[0]}. " in seen["conclusion"]
    assert seen["headings"] == [HEADING, HEADING]
    assert set(LABELS) <= set(svg_texts(folder / "two/machines-1.svg"))
    assert f"\n,'{LABELS[1]},STREAM copy," in (folder / "two/machines-1.csv").read_text("utf-8")


def test_comparison_is_printed_on_one_sheet(folder):
    page = (folder / "two.html").read_text(encoding="utf-8")
    (folder / "sheet.html").write_text(page.partition("<nav>")[0], encoding="utf-8")
    chromium(folder, f"--print-to-pdf={folder}/sheet.pdf", (folder / "sheet.html").as_uri())
    assert len(re.findall(rb"/Type /Page\b", (folder / "sheet.pdf").read_bytes())) == 1
