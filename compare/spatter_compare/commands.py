"""What each command does. Imports wait until they are needed: matplotlib takes a second."""

import re
import sys
import time
from argparse import Namespace
from collections.abc import Iterable, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from .charts.model import Section
from .errors import InputError
from .inputs.results import read_result
from .output import (
    make_folder,
    require_output,
    require_outputs,
    say,
    write_atomically,
    write_outcome,
)
from .text import printable

if TYPE_CHECKING:
    from .gating.findings import Comparison
    from .tracking.store import Run


def allocators(options: Namespace) -> int:
    from .allocators import diff_allocators, find_compare_py

    script = options.compare_py or find_compare_py()
    diff_allocators(options.result, script, options.threshold / 100)
    return 0


def report(options: Namespace) -> int:
    from .report.sections import report_of

    inputs = [*options.results, *_files_named_in(options.stream)]
    require_output(options.output, inputs)
    sections, is_whole = report_of(
        options.results, options.stream, options.paper_systems, options.labels, options.show_hosts
    )
    _write_page(options.title, sections, options, inputs, is_whole)
    return 0


def gate(options: Namespace) -> int:
    from .gating.files import compare_files

    outputs = _verdict_files(options)
    require_outputs(outputs, [options.old, options.new])
    if options.history:
        _require_outside(options.history, outputs)
    threshold = options.threshold / 100
    comparison = compare_files(options.old, options.new, threshold, options.filter, options.history)
    return _announce(comparison, options)


def ab(options: Namespace) -> int:
    from .gating.evidence import Evidence, read_evidence
    from .gating.protocol import LiveBuild
    from .gating.turns import compare_builds
    from .gating.whole_runs import compare_commands, seconds_of

    sides = options.old, options.new
    if options.commands and options.flags:
        raise InputError(
            "with --commands nothing follows --; put its arguments inside each command"
        )
    words = [word.strip("'\"<") for side in sides for word in side.split()] * options.commands
    inputs = [*map(Path, sides), *_files_named_in([*options.flags, *words])]
    require_outputs([*_verdict_files(options), *filter(None, [options.evidence])], inputs)
    evidence = read_evidence(options.evidence) if options.evidence else Evidence({})
    deadline = time.monotonic() + options.budget
    rules = options.threshold / 100, say, evidence.ratios
    if options.commands:
        time_old, time_new = (partial(seconds_of, side, deadline) for side in sides)
        comparison = compare_commands(time_old, time_new, *rules)
    else:
        old, new = (LiveBuild(Path(side), options.flags, deadline) for side in sides)
        comparison = compare_builds(old, new, *rules)
    if options.evidence:
        is_unsure = comparison.might_be_slower and not comparison.fails
        evidence.unsure_runs = evidence.unsure_runs + 1 if is_unsure else 0
        write_atomically(options.evidence, evidence.as_json().encode())
    return _announce(comparison, options)


def history_add(options: Namespace) -> int:
    from .tracking import store

    say(f"stored {store.add_run(options.store, read_result(options.result), options.commit)}")
    return 0


def history_plot(options: Namespace) -> int:
    from .tracking import store, trends

    runs = _read_history(options)
    found = trends.trends_of(runs, options.only, options.threshold / 100)
    sections = trends.trend_sections(runs, found)
    _write_page("Bandwidth over time", sections, options, store.run_files(options.store))
    for date, commit, cases in trends.disturbed_rows(runs, found):
        say(f"{date} {commit or '-'} was disturbed in {cases}")
    for date, commit, _, _, change, name, device in trends.change_rows(runs, found):
        print(printable(f"{date} {commit or '-'} {change} {name} on {device}"))
    return 0


def history_page(options: Namespace) -> int:
    from .charts.markdown import MarkdownPage
    from .tracking import overview, store, trends

    runs = _read_history(options)
    found = trends.trends_of(runs, "", options.threshold / 100)
    page = MarkdownPage(overview.overview(runs, found))
    files = [(options.output.with_name(name), content) for name, content in page.files.items()]
    files.append((options.output, page.text))
    require_outputs([path for path, _ in files], store.run_files(options.store))
    for path, content in files:
        write_atomically(path, content)
    say(f"wrote {options.output}")
    return 0


def history_export(options: Namespace) -> int:
    from .tracking import store

    text = store.action_benchmark_json(_read_history(options)[-1])
    write_atomically(options.output, text.encode())
    return 0


def _files_named_in(arguments: Sequence[str]) -> list[Path]:
    """All that may be a file in `--deck=a.json`, `--deck a.json` or `OpenMP:a.txt,CUDA:b.txt`."""
    values = [*arguments, *(argument.partition("=")[2] for argument in arguments)]
    parts = [part for value in values for part in re.split("[,:=]", value)]
    return [Path(text) for text in (*values, *parts)]


def _verdict_files(options: Namespace) -> list[Path]:
    return [path for path in (options.markdown, options.json) if path]


def _require_outside(folder: Path, outputs: Iterable[Path]) -> None:
    from .tracking import store

    for path in outputs:
        require_output(path, store.run_files(folder))
        target = path.resolve()
        if target.suffix == ".json" and folder.is_dir() and target.parent == folder.resolve():
            raise InputError(f"{path}: it would be taken for a run; write it outside the store")


def _read_history(options: Namespace) -> list["Run"]:
    from .tracking import store

    _require_outside(options.store, [options.output])
    return store.read_runs(options.store)


def _write_page(
    title: str,
    sections: Sequence[Section],
    options: Namespace,
    inputs: Sequence[Path],
    is_whole: bool = True,
) -> None:
    from .charts.page import Page

    if options.figures:
        make_folder(options.figures)
    page = Page(title, sections)
    files = [(options.output, page.html)]
    if options.figures:
        files += [(options.figures / name, content) for name, content in page.files.items()]
    require_outputs([path for path, _ in files], inputs)
    write_outcome(options.output, page.html, is_whole)
    for path, content in files[1:]:
        write_atomically(path, content)
    say(f"wrote {options.output}")


def _announce(comparison: "Comparison", options: Namespace) -> int:
    from .gating.verdicts import as_json, as_markdown, as_text

    try:
        sys.stdout.write(as_text(comparison))
        sys.stdout.flush()
    finally:  # a closed pager must not cost the summary
        for warning in comparison.warnings:
            say(f"warning: {warning}")
        if options.markdown:
            write_atomically(options.markdown, as_markdown(comparison).encode())
        if options.json:
            write_atomically(options.json, as_json(comparison).encode())
    return int(comparison.fails)
