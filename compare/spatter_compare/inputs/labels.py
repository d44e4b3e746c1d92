"""Takes a row's label apart: notes with "; " between them, and last a deck entry's own name."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Label:
    notes: str  # without the digest
    title: str
    variant: str  # what the tuner picked
    digest: str  # of the indices, where the case's name cannot promise them

    def has_other_indices(self, other: "Label") -> bool:
        return bool(self.digest and other.digest) and self.digest != other.digest


def parse_label(text: str) -> Label:
    head, _, title = f"; {text}".partition("; name: ")
    notes = head[2:].split("; ")
    digests = [note for note in notes if note.startswith("digest:")]
    return Label(
        notes="; ".join(note for note in notes if note not in digests),
        title=title,
        variant=notes[0] if notes[0].startswith(("impl:", "vec:", "block:")) else "",
        digest=digests[0].removeprefix("digest:") if digests else "",
    )
