"""A comparison as text for a terminal, as Markdown for a CI job, and as JSON for a script."""

import json
import math
import textwrap
from collections import Counter
from dataclasses import astuple

from ..inputs.names import short_name
from ..text import markdown, printable, shortened
from .findings import Comparison, Finding
from .intervals import RISK, Verdict

# GitHub drops a job summary of more than 1 MiB.
_MOST_MARKDOWN_ROWS = 200
_ORDER = {verdict: place for place, verdict in enumerate(Verdict)}


def as_text(comparison: Comparison) -> str:
    """The worst cases come last, where a terminal leaves them in view."""
    lines = [f"{'Verdict':8}{'New/old':>8}  {'Interval':20}Case"]
    for finding in reversed(_worst_first(comparison)):
        verdict, ratio, interval, name, note = _cells(finding, comparison.is_exact)
        lines.append(f"{verdict:8}{ratio:>8}  {interval:19} {name}{f'  ({note})' if note else ''}")
    lines += ["", _headline(comparison), *textwrap.wrap(_legend(comparison), 100)]
    return "".join(printable(line) + "\n" for line in lines)


def as_markdown(comparison: Comparison) -> str:
    lines = [f"### {markdown(_headline(comparison))}", "", _legend(comparison), ""]
    lines += [f"- **Warning:** {markdown(warning)}" for warning in comparison.warnings]
    lines += ["", "| Verdict | New/old | Interval | Case | Note |", "|---|--:|---|---|---|"]
    findings = _worst_first(comparison)
    for finding in findings[:_MOST_MARKDOWN_ROWS]:
        cells = (markdown(shortened(cell, 400)) for cell in _cells(finding, comparison.is_exact))
        lines.append(f"| {' | '.join(cells)} |")
    if len(findings) > _MOST_MARKDOWN_ROWS:
        lines += ["", f"These are the worst {_MOST_MARKDOWN_ROWS} of {len(findings)} cases."]
    return "\n".join(lines) + "\n"


def as_json(comparison: Comparison) -> str:
    cases = []
    for finding in _worst_first(comparison):
        figures = astuple(finding.interval) if finding.interval else (math.inf,) * 3
        ratio, low, high = (x if math.isfinite(x) else None for x in figures)
        case = {"name": finding.name, "verdict": finding.verdict.value, "ratio": ratio}
        cases.append(case | {"low": low, "high": high, "note": finding.note})
    document = {
        "spatter_verdicts": 1,
        "threshold_pct": round(100 * comparison.threshold, 9),
        "failed": comparison.fails,
        "might_be_slower": comparison.might_be_slower,
        "warnings": comparison.warnings,
        "cases": cases,
    }
    return json.dumps(document, indent=1) + "\n"


def _worst_first(comparison: Comparison) -> list[Finding]:
    return sorted(
        comparison.findings,
        key=lambda f: (_ORDER[f.verdict], -f.interval.ratio if f.interval else 0),
    )


def _cells(finding: Finding, is_exact: bool) -> tuple[str, str, str, str, str]:
    ratio = reach = "-"
    if interval := finding.interval:
        ratio = f"{interval.ratio:.3f}"
        is_wide = interval.high > 1000 * interval.ratio or math.isinf(interval.high)
        reach = "unbounded" if is_wide else f"{interval.low:.3f} to {interval.high:.3f}"
        reach = "exact" if is_exact else reach
    return finding.verdict.value, ratio, reach, short_name(finding.name), finding.note


def _headline(comparison: Comparison) -> str:
    counts = Counter(finding.verdict for finding in comparison.findings)
    parts = []
    for verdict in filter(counts.__contains__, Verdict):
        part = f"{counts[verdict]} {verdict.value}"
        if verdict in (Verdict.BROKEN, Verdict.SLOWER):
            kernels = {f.name.split("/")[0] for f in comparison.findings if f.verdict is verdict}
            part += f" ({', '.join(sorted(kernels))})"
        parts.append(part)
    outcome = "Nothing decided" if counts.keys() <= {Verdict.UNSURE} else "Passed"
    return f"{'FAILED' if comparison.fails else outcome}: {', '.join(parts)}"


def _legend(comparison: Comparison) -> str:
    threshold = f"The threshold is {100 * comparison.threshold:g}%"
    if comparison.is_exact:
        return f"Ratios are of exact counts: above 1 is more work. {threshold}."
    return (
        f"Ratios are of real_time: above 1 is slower. {threshold}, and the intervals hold "
        f"together at {1 - RISK:.0%}. {comparison.scope}"
    ).strip()
