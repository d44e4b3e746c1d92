"""What each command does. Imports wait until they are needed: matplotlib takes a second."""

import sys
import time
from argparse import Namespace
from collections.abc import Sequence
from typing import TYPE_CHECKING

from .charts.model import Section
from .errors import InputError
from .inputs.results import read_result
from .output import make_folder, require_output, say, write_atomically
from .text import printable
from .tracking import store

if TYPE_CHECKING:
    from .gating.gate import Comparison


def allocators(options: Namespace) -> int:
    from .allocators import diff_allocators, find_compare_py

    diff_allocators(options.result, options.compare_py or find_compare_py())
    return 0


def report(options: Namespace) -> int:
    from .report.sections import report_sections

    require_output(options.output, options.results)
    sections = report_sections(options.results, options.stream, options.paper_systems)
    _write_page("Sparse memory bandwidth", sections, options)
    return 0


def gate(options: Namespace) -> int:
    from .gating.gate import compare

    if options.markdown:
        require_output(options.markdown, [options.old, options.new])
    old, new = read_result(options.old), read_result(options.new)
    return _announce(compare(old, new, options.threshold / 100), options)


def ab(options: Namespace) -> int:
    from .gating.builds import Program
    from .gating.rounds import alternate

    if options.markdown:
        require_output(options.markdown, [options.old, options.new])
    deadline = time.monotonic() + options.budget
    old, new = (Program(path, options.flags, deadline) for path in (options.old, options.new))
    return _announce(alternate(old, new, options.threshold / 100, say), options)


def history_add(options: Namespace) -> int:
    say(f"stored {store.add_run(options.store, read_result(options.result), options.commit)}")
    return 0


def history_plot(options: Namespace) -> int:
    from .tracking import trends

    runs = _read_history(options)
    found = trends.trends_of(runs, options.only, options.threshold / 100)
    _write_page("Bandwidth over time", trends.trend_sections(runs, found), options)
    for date, commit, _, _, change, name, device in trends.change_rows(runs, found):
        print(printable(f"{date} {commit or '-'} {change} {name} on {device}"))
    return 0


def history_export(options: Namespace) -> int:
    text = store.action_benchmark_json(_read_history(options)[-1])
    write_atomically(options.output, text.encode())
    return 0


def _read_history(options: Namespace) -> list[store.Run]:
    require_output(options.output)
    if (
        options.output.suffix == ".json"
        and options.output.resolve().parent == options.store.resolve()
    ):
        raise InputError(
            f"{options.output}: it would be taken for a run; write it outside the store"
        )
    return store.read_runs(options.store)


def _write_page(title: str, sections: Sequence[Section], options: Namespace) -> None:
    from .charts.page import Page

    if options.figures:
        make_folder(options.figures)
    page = Page(title, sections)
    write_atomically(options.output, page.html)
    if options.figures:
        for name, content in page.files.items():
            write_atomically(options.figures / name, content)
    say(f"wrote {options.output}")


def _announce(comparison: "Comparison", options: Namespace) -> int:
    from .gating.verdicts import as_markdown, as_text

    try:
        sys.stdout.write(as_text(comparison))
        sys.stdout.flush()
    finally:  # a closed pager must not cost the summary
        for warning in comparison.warnings:
            say(f"warning: {warning}")
        if options.markdown:
            write_atomically(options.markdown, as_markdown(comparison).encode())
    return int(comparison.fails)
