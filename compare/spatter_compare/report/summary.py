"""What one machine does, in a few sentences."""

import math
from collections.abc import Sequence
from statistics import quantiles

from ..charts.model import Mark, Paragraph, marks_text
from ..gating.estimates import MOST_DISTURBANCE
from ..text import counted, figure, listed
from .allocator_charts import padding_sentence, twins_of
from .case_charts import entry_name
from .decks import deck_sentence, decks_of
from .explanations import explanation_sentence
from .limits import limit_sentences
from .machines import Machine, baselines, description, headline_rows, leading_series, stream_of
from .rows import Row, grouped, joined, order_of, representative
from .shapes import full_bandwidth_sentence, row_curves

_MOST_DECKS = 3  # that get a sentence
_LEAST_DRIFT = 1.25  # of STREAM within a run, to be worth a sentence


def machine_paragraphs(machine: Machine) -> list[Paragraph]:
    if not machine.devices:
        return [Paragraph("No case of the suite was measured.", "conclusion")]
    (source, rows), *others = machine.devices.items()
    twins = twins_of(machine).get(source)
    texts = [
        " ".join(limit_sentences(rows)),
        full_bandwidth_sentence(row_curves(rows)),
        _patterns_sentence(rows),
        padding_sentence(twins) if twins else "",
        " ".join(_other_device_sentence(rows[0], own) for _, own in others),
    ]
    texts = list(filter(None, texts))
    bandwidth = _stream_sentence(rows)
    headline = _headline(rows)
    if headline and not (headline[0].name.is_shaped and row_curves(rows)):
        bandwidth += f" {_moves_sentence(headline)}"
    elif texts:  # STREAM alone is not what the run was for
        bandwidth += f" {texts.pop(0)}"
    answers = [explanation_sentence(machine)] if machine.result.explanations else []
    may_lack = bool(machine.result.not_measured)
    answers += [deck_sentence(ways[0], may_lack) for ways in decks_of(rows)[:_MOST_DECKS]]
    texts = [*answers, bandwidth, *texts]
    return [Paragraph(texts[0], "conclusion"), *map(Paragraph, texts[1:])]


def _headline(rows: Sequence[Row]) -> list[Row]:
    series = leading_series(rows)
    kernels = sorted(grouped(series, lambda row: row.name.kernel), key=lambda k: k != "Gather")
    return headline_rows(series, kernels[0]) if kernels else []


def _stream_sentence(rows: Sequence[Row]) -> str:
    series = leading_series(rows) or rows
    subject = f"{rows[0].source.device} ({description(series)})"
    if not (calm := [row for row in rows if not row.is_disturbed]):
        return f"{subject} ran {counted(len(rows), 'case')}, and each was disturbed."
    series = [row for row in series if not row.is_disturbed] or calm
    if stream := stream_of(series):
        baseline = next(row.baseline for row in series if row.stream)
        kind = {"tuned copy": "STREAM", "plain copy": "STREAM, plain loop"}.get(baseline, baseline)
        return f"{subject} copies {figure(stream)} GB/s ({kind})."
    return f"{subject} ran {counted(len(rows), 'case')}, without a STREAM baseline."


def _moves_sentence(headline: Sequence[Row]) -> str:
    name = headline[0].name
    parts = []
    for row in (row for row in headline if not row.is_disturbed):
        stride, rand = row.name.axes["stride"], row.name.axes["rand"]
        details = joined(
            f"{figure(row.lookups)} million look-ups a second" if rand and row.lookups else "",
            marks_text(row.marks),
        )
        parts.append(
            f"{figure(row.rate)} GB/s with {order_of(rand)} indices"
            + f" at stride {stride}" * (stride > 1)
            + f" ({details})" * bool(details)
        )
    options = name.settings("n", "stride", "rand", "vec", "block", "omp_threads", "ranks")
    subject = f"{name.kernel} of {elements_text(name.axes['n'])}" + f" ({options})" * bool(options)
    if not parts:
        return f"{subject} was disturbed, and is left out."
    aside = "".join(
        f" With {order_of(row.name.axes['rand'])} indices it was disturbed, and is left out."
        for row in headline
        if row.is_disturbed
    )
    return f"{subject} runs at {', and at '.join(parts)}.{aside}"


def elements_text(count: int) -> str:
    is_power = count >= 1024 and count.bit_count() == 1
    return f"2^{math.log2(count):.0f} elements" if is_power else counted(count, "element")


def _patterns_sentence(rows: Sequence[Row]) -> str:
    users = [row for row in rows if row.name.is_users and not row.name.is_change]
    every = [representative(same) for same in grouped(users, entry_name).values()]
    entries = sorted((row for row in every if not row.is_disturbed), key=lambda row: row.rate)

    def details(row: Row) -> str:
        return f"({joined(entry_name(row), marks_text(row.marks))})"

    texts = []
    flops = sorted((row.gigaflops, details(row)) for row in entries if row.gigaflops)
    if products := [f"{figure(rate)} GFLOP/s {words}" for rate, words in flops]:
        texts.append(f"SpMV runs at {' to '.join(dict.fromkeys([products[0], products[-1]]))}.")
    rates = [f"{figure(row.rate)} GB/s {details(row)}" for row in entries]
    if len(rates) > 1:
        texts.append(f"Your {len(rates)} patterns run at {rates[0]} to {rates[-1]}.")
    elif rates:
        texts.append(f"Your pattern runs at {rates[0]}.")
    if left_out := len(every) - len(entries):
        texts.append(f"Left out as disturbed: {counted(left_out, 'pattern')}.")
    return " ".join(texts)


def _other_device_sentence(lead: Row, rows: Sequence[Row]) -> str:
    source = rows[0].source
    is_same = (source.device, source.is_gpu) == (lead.source.device, lead.source.is_gpu)
    subject = f"the same {'GPU' if source.is_gpu else 'CPU'}" if is_same else source.device
    headline = _headline(rows)
    rates = [
        f"{figure(row.rate)} GB/s {order_of(row.name.axes['rand'])}"
        + f" at stride {row.name.axes['stride']}" * (row.name.axes["stride"] > 1)
        + f" ({marks_text(row.marks)})" * bool(row.marks)
        for row in headline
        if not row.is_disturbed
    ]
    if not rates:
        return f"With {source.backend}, {subject} ran {counted(len(rows), 'case')}."
    return f"With {source.backend}, {subject} runs {headline[0].name.kernel} at {listed(rates)}."


def caution(machines: Sequence[Machine]) -> Paragraph:
    """What a reader should know before quoting a number. Runs has the details."""
    rows = [row for machine in machines for row in machine.rows]
    missing = [case for machine in machines for case in machine.result.not_measured.values()]
    parts = []
    if disturbed := sum(Mark.DISTURBED in row.marks for row in rows):
        parts.append(
            f"{disturbed} of {counted(len(rows), 'row')} disturbed "
            f"(uncertain by over {MOST_DISTURBANCE:.0%}, on a busy CPU, or throttled)"
        )
    if moved := sum(Mark.BASELINE_MOVED in row.marks for row in rows):
        parts.append(f"{counted(moved, 'row')} whose own STREAM moved far from the usual one")
    if unsure := sum(row.span is None for row in rows):
        parts.append(f"{counted(unsure, 'row')} with too few passes or runs for an interval")
    for status in ("failed", "skipped"):
        if count := sum(case.status == status for case in missing):
            parts.append(f"{counted(count, 'case')} {status}")
    if warnings := sum(len(machine.result.warnings) for machine in machines):
        parts.append(counted(warnings, "warning"))
    texts = [
        _statistic(machines),
        f"Take care: {listed(parts)}; see Runs, at the end." if parts else "",
    ]
    texts += [_drift_sentence(machine, len(machines) > 1) for machine in machines]
    return Paragraph(" ".join(filter(None, texts)), "caution")


def _statistic(machines: Sequence[Machine]) -> str:
    kinds = {len(machine.runs) > 1 for machine in machines}
    scope = {
        False: "within the run, and says nothing of another run",
        True: "between a machine's undisturbed runs",
    }
    words = scope[kinds.pop()] if len(kinds) == 1 else f"{scope[True]}, or within its only run"
    return (
        f"Every rate and ratio is from the mean time of a pass. A row's 95% interval is {words}. "
        "STREAM is, as usual, a copy's best pass."
    )


def _drift_sentence(machine: Machine, is_named: bool) -> str:
    rows = next(iter(machine.devices.values()), [])
    found = baselines([run for row in leading_series(rows) or rows for run in row.runs])
    if len(found) < 2:
        return ""
    low, *_, high = quantiles(found, n=10, method="inclusive")
    if high < _LEAST_DRIFT * low:
        return ""
    return (
        f"{machine.name if is_named else 'The machine'} was not steady: its STREAM moved from "
        f"{figure(min(found))} to {figure(max(found))} GB/s."
    )
