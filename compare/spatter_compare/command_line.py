"""The commands, their flags and their help."""

import csv
import math
import re
from argparse import ArgumentParser, ArgumentTypeError, Namespace, RawDescriptionHelpFormatter
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from . import __version__, commands
from .text import printable

_EXAMPLES = {
    "report": (
        "report r.json -o report.html",
        'report a.json b.json --labels=Old,New --title="Two bids" -o report.html',
        "report a[123].json b[123].json --labels=A,A,A,B,B,B -o report.html",
        "report a.json b.json profile.json --paper-systems -o report.html --figures figures",
        "report r.json --stream=OpenMP:stream.txt -o report.html",
    ),
    "allocators": ("allocators r.json",),
    "gate": (
        "gate old.json new.json --threshold=5 --markdown summary.md",
        "gate old.json new.json --history=runs --filter=Gather/OpenMP",
        "gate old-profile.json new-profile.json",
    ),
    "ab": (
        "ab old/spatter_bench new/spatter_bench --budget=900 -- --sweep=quick",
        "ab --commands './app input' './app.changed input' --threshold=5",
    ),
    "history add": ("history add runs r.json --commit=1a2b3c4",),
    "history plot": ("history plot runs -o trends.html --only=Gather/OpenMP",),
    "history page": ("history page runs -o README.md",),
    "history export": ("history export runs -o latest.json",),
}
_EXIT_CODES = (
    "Exit codes: 0 done, 1 the gate or the output failed, 2 bad input or nothing pairs, 130 Ctrl-C."
)


def parse(arguments: list[str]) -> Namespace:
    # argparse cannot hold flags for another program after positional arguments of its own.
    flags: list[str] = []
    if arguments[:1] == ["ab"] and "--" in arguments:
        split = arguments.index("--")
        arguments, flags = arguments[:split], arguments[split + 1 :]
    return _parser().parse_args(arguments, Namespace(flags=flags))


def _positive(text: str) -> float:
    try:
        value = float(text)
    except ValueError:
        value = math.nan
    if not 0 < value <= 1e6:
        raise ArgumentTypeError(f"{text!r} is not a number above 0 and up to 1e6")
    return value


def _filter(text: str) -> Callable[[str], bool]:
    try:
        pattern = re.compile(text.removeprefix("-"))
    except (re.error, OverflowError, RecursionError) as error:
        raise ArgumentTypeError(f"{text!r} is not a regular expression: {error}") from None
    return lambda name: bool(pattern.search(name)) != text.startswith("-")


def _labels(text: str) -> list[str]:
    try:
        (cells,) = csv.reader([text], skipinitialspace=True, strict=True)
    except csv.Error:
        raise ArgumentTypeError(f'{text!r} should be like A,B or A,"B, with a comma"') from None
    labels = [printable(cell.strip()) for cell in cells]
    if not labels or not all(labels):
        raise ArgumentTypeError(f"{text!r} has a label that is empty")
    return labels


def _help(name: str, description: str) -> dict[str, Any]:
    lines = [line for key, lines in _EXAMPLES.items() if key.startswith(name) for line in lines]
    examples = "".join(f"  spatter_compare {line}\n" for line in lines)
    return {
        "description": f"{description}\n\nExamples:\n{examples}",
        "epilog": _EXIT_CODES,
        "formatter_class": partial(RawDescriptionHelpFormatter, width=100),
        "allow_abbrev": False,  # or a new flag could break an old script
    }


def _command(group: Any, name: str, run: Callable[[Namespace], int], text: str) -> ArgumentParser:
    parser: ArgumentParser = group.add_parser(name.split()[-1], help=text, **_help(name, text))
    parser.set_defaults(run=run)
    return parser


def _add_page_flags(parser: ArgumentParser) -> None:
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="FILE", help="the page")
    parser.add_argument(
        "--figures", type=Path, metavar="DIR", help="also write each figure's SVG, PNG and CSV here"
    )


def _add_threshold(parser: ArgumentParser, default: float, text: str) -> None:
    parser.add_argument(
        "--threshold", type=_positive, default=default, metavar="PCT", help=f"{text} ({default})"
    )


def _add_gate_flags(
    parser: ArgumentParser, kind: str, read: Callable[[str], object] = Path
) -> None:
    for side in ("old", "new"):
        parser.add_argument(side, type=read, metavar=side.upper(), help=f"the {side} {kind}")
    _add_threshold(parser, 10, "the percent of extra time that fails the gate")
    parser.add_argument("--markdown", type=Path, metavar="FILE", help="write a summary for CI")
    parser.add_argument("--json", type=Path, metavar="FILE", help="write the verdicts for a script")


def _parser() -> ArgumentParser:
    parser = ArgumentParser(
        "spatter_compare", **_help("", "Plots, compares and tracks the results of spatter_bench.")
    )
    parser.add_argument("--version", action="version", version=f"%(prog)s {__version__}")
    group = parser.add_subparsers(required=True, metavar="COMMAND")

    report = _command(group, "report", commands.report, "Write one self-contained HTML page.")
    report.add_argument(
        "results",
        type=Path,
        nargs="*",
        metavar="FILE",
        help="from spatter_bench or spatter_profile",
    )
    _add_page_flags(report)
    report.add_argument(
        "--labels",
        type=_labels,
        default=[],
        metavar="A,B,...",
        help="a machine's name for each result file; files with one name are its runs",
    )
    report.add_argument(
        "--title",
        default="Sparse memory bandwidth",
        metavar="TEXT",
        help="the page's heading (%(default)s)",
    )
    report.add_argument("--show-hosts", action="store_true", help="name the machines' hosts")
    report.add_argument(
        "--paper-systems", action="store_true", help="draw the Spatter paper's nine systems too"
    )
    report.add_argument(
        "--stream",
        action="append",
        default=[],
        metavar="[BACKEND:]MB/s|FILE",
        help="your own baseline, or the output of STREAM or BabelStream; a list takes commas",
    )

    text = "Diff padded against default with compare.py, and judge each case."
    allocators = _command(group, "allocators", commands.allocators, text)
    allocators.add_argument("result", type=Path, metavar="FILE", help="a result with both")
    allocators.add_argument("--compare-py", type=Path, metavar="PATH", help="where compare.py is")
    _add_threshold(allocators, 2, "the least gain or loss to call one, in percent")

    gate = _command(group, "gate", commands.gate, "Fail if a case is surely slower, or broken.")
    _add_gate_flags(gate, "result file, or profile")
    gate.add_argument(
        "--history", type=Path, metavar="STORE", help="allow for each case's spread between runs"
    )
    gate.add_argument(
        "--filter",
        type=_filter,
        metavar="REGEX",
        help="only cases or kernels that match; --filter=-REGEX for those that do not",
    )

    text = "Run two builds in turn, with the flags after --, and gate on the pairs."
    ab = _command(group, "ab", commands.ab, text)
    _add_gate_flags(ab, "spatter_bench, or command", str)
    ab.add_argument(
        "--commands", action="store_true", help="OLD and NEW are shell commands; time whole runs"
    )
    ab.add_argument(
        "--budget", type=_positive, default=600, metavar="SECONDS", help="the most time (600)"
    )
    ab.add_argument(
        "--evidence",
        type=Path,
        metavar="FILE",
        help="keep the samples here, to decide unsure cases in later runs against the same OLD",
    )

    text = "Keep runs in a store, and plot their trends."
    _add_history(group.add_parser("history", help=text, **_help("history", text)))
    return parser


def _add_history(parser: ArgumentParser) -> None:
    group = parser.add_subparsers(required=True, metavar="ACTION")
    add = _command(group, "history add", commands.history_add, "Append a run to the store.")
    plot = _command(group, "history plot", commands.history_plot, "Plot trends and list changes.")
    text = "Write the newest run for github-action-benchmark (customBiggerIsBetter)."
    export = _command(group, "history export", commands.history_export, text)
    text = "Write the trends of GB/s, share of STREAM and MB/J as Markdown, with SVGs beside it."
    page = _command(group, "history page", commands.history_page, text)
    for action in (add, plot, export, page):
        action.add_argument("store", type=Path, metavar="STORE", help="the history's folder")
    add.add_argument("result", type=Path, metavar="FILE", help="a result of spatter_bench")
    add.add_argument("--commit", default="", metavar="ID", help="the commit that was measured")
    _add_page_flags(plot)
    plot.add_argument("--only", default="", metavar="TEXT", help="cases with this in their name")
    _add_threshold(plot, 5, "the least change to mark, in percent")
    _add_threshold(page, 5, "the least change to list, in percent")
    page.add_argument("-o", "--output", type=Path, required=True, metavar="FILE", help="the page")
    export.add_argument("-o", "--output", type=Path, required=True, metavar="FILE", help="the JSON")
