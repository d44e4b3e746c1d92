"""What a comparison found, however it was made."""

from dataclasses import dataclass

from .intervals import Interval, Verdict

OTHER_INDICES = "the indices differ, so the two did not do the same work"


@dataclass(frozen=True)
class Finding:
    name: str
    verdict: Verdict
    interval: Interval | None = None
    note: str = ""
    is_cleared: bool = False  # unsure only between faster and the same


@dataclass(frozen=True)
class Comparison:
    findings: list[Finding]
    warnings: list[str]
    threshold: float
    scope: str = ""  # what the intervals cover
    is_exact: bool = False  # of counts, not of times

    @property
    def fails(self) -> bool:
        return any(f.verdict in (Verdict.SLOWER, Verdict.BROKEN) for f in self.findings)

    @property
    def might_be_slower(self) -> int:
        cleared = (Verdict.SAME, Verdict.FASTER)
        return sum(f.verdict not in cleared and not f.is_cleared for f in self.findings)


def variant_note(old: str, new: str) -> str:
    """The words in which the tuner's two picks differ."""
    if not old or not new or old == new:
        return ""
    was, now = (
        " ".join(word for word in mine.split() if word not in other.split()) or "the default"
        for mine, other in ((old, new), (new, old))
    )
    return f"the tuned variant changed from {was} to {now}"
