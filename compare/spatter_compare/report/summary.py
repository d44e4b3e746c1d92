"""What one machine does, in a few sentences."""

import math
from collections.abc import Sequence
from statistics import quantiles

from ..charts.model import Mark, Paragraph, marks_text
from ..text import counted, figure, listed
from .allocator_charts import padding_sentence, twins_of
from .case_charts import entry_name
from .explanations import explanation_sentence
from .limits import limit_sentences
from .machines import Machine, baselines, description, headline_rows, leading_series, stream_of
from .rows import MOST_REACH, Row, grouped, joined, order_of, representative
from .shapes import full_bandwidth_sentence, row_curves

STATISTIC = (
    "Every rate and ratio is from the mean time of a pass, with a 95% interval within the run. "
    "STREAM is, as usual, a copy's best pass."
)
_LEAST_DRIFT = 1.25  # of STREAM within a run, to be worth a sentence


def machine_paragraphs(machine: Machine) -> list[Paragraph]:
    if not machine.devices:
        return [Paragraph("No case of the suite was measured.", "conclusion")]
    (source, rows), *others = machine.devices.items()
    twins = twins_of(machine).get(source)
    texts = [
        " ".join(limit_sentences(rows)),
        full_bandwidth_sentence(row_curves(rows)),
        _decks_sentence(rows),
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
    texts = [*answers, bandwidth, *texts]
    return [Paragraph(texts[0], "conclusion"), *map(Paragraph, texts[1:])]


def _headline(rows: Sequence[Row]) -> list[Row]:
    series = leading_series(rows)
    kernels = sorted(grouped(series, lambda row: row.name.kernel), key=lambda k: k != "Gather")
    return headline_rows(series, kernels[0]) if kernels else []


def _stream_sentence(rows: Sequence[Row]) -> str:
    series = leading_series(rows) or rows
    subject = f"{rows[0].source.device} ({description(series)})"
    if stream := stream_of(series):
        baseline = next(row.baseline for row in series if row.stream)
        kind = {"tuned copy": "STREAM", "plain copy": "STREAM, plain loop"}.get(baseline, baseline)
        return f"{subject} copies {figure(stream)} GB/s ({kind})."
    return f"{subject} ran {counted(len(rows), 'case')}, without a STREAM baseline."


def _moves_sentence(headline: Sequence[Row]) -> str:
    name = headline[0].name
    parts = []
    for row in headline:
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
    return f"{subject} runs at {', and at '.join(parts)}."


def elements_text(count: int) -> str:
    is_power = count >= 1024 and count.bit_count() == 1
    return f"2^{math.log2(count):.0f} elements" if is_power else counted(count, "element")


def _decks_sentence(rows: Sequence[Row]) -> str:
    users = [row for row in rows if row.name.is_users and not row.name.is_change]
    entries = sorted(map(representative, grouped(users, entry_name).values()), key=lambda r: r.rate)

    def rate_of(row: Row) -> str:
        return f"{figure(row.rate)} GB/s ({joined(entry_name(row), marks_text(row.marks))})"

    if len(entries) > 1:
        return (
            f"Your {len(entries)} patterns run at {rate_of(entries[0])} to {rate_of(entries[-1])}."
        )
    return f"Your pattern runs at {rate_of(entries[0])}." if entries else ""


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
            f"(uncertain by over {MOST_REACH:.0%}, or throttled)"
        )
    if unsure := sum(row.span is None for row in rows):
        parts.append(f"{counted(unsure, 'row')} with too few passes for an interval")
    for status in ("failed", "skipped"):
        if count := sum(case.status == status for case in missing):
            parts.append(f"{counted(count, 'case')} {status}")
    if warnings := sum(len(machine.result.warnings) for machine in machines):
        parts.append(counted(warnings, "warning"))
    texts = [STATISTIC, f"Take care: {listed(parts)}; see Runs, at the end." if parts else ""]
    texts += [_drift_sentence(machine, len(machines) > 1) for machine in machines]
    return Paragraph(" ".join(filter(None, texts)), "caution")


def _drift_sentence(machine: Machine, is_named: bool) -> str:
    rows = next(iter(machine.devices.values()), [])
    found = baselines(leading_series(rows) or rows)
    if len(found) < 2:
        return ""
    low, *_, high = quantiles(found, n=10, method="inclusive")
    if high < _LEAST_DRIFT * low:
        return ""
    return (
        f"{machine.name if is_named else 'The machine'} was not steady: its STREAM moved from "
        f"{figure(min(found))} to {figure(max(found))} GB/s."
    )
