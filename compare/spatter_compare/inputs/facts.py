"""What a row says of its case, under the key `case`."""

from dataclasses import dataclass

from .documents import Object, field, number, optional_number

_ENOUGH_HUGE_PAGES = 0.9


@dataclass(frozen=True)
class Facts:
    variant: str = ""  # what the tuner picked, in the label's words
    conditions: tuple[str, ...] = ()
    huge_fraction: float = 1
    slowest_rank: tuple[int, str] | None = None  # with its host
    digest: str = ""  # of the indices, where the case's name cannot promise them
    title: str = ""
    rounds: float = 1
    deck: str = ""  # that the case is an entry of
    weight: float | None = None  # how often the application runs that entry, if the file says

    @property
    def lacks_huge_pages(self) -> bool:
        return self.huge_fraction < _ENOUGH_HUGE_PAGES

    def has_other_indices(self, other: "Facts") -> bool:
        return bool(self.digest and other.digest) and self.digest != other.digest

    def notes(self, shows_hosts: bool = False) -> str:
        notes = [self.variant, *self.conditions]
        notes += [f"{self.huge_fraction:.0%} huge pages"] * self.lacks_huge_pages
        if self.slowest_rank:
            rank, host = self.slowest_rank
            notes.append(f"slowest: rank {rank}" + f" on {host}" * shows_hosts)
        return "; ".join(filter(None, notes))


def facts_of(case: Object) -> Facts:
    slowest = field(case, "slowest", dict, {})
    return Facts(
        variant=_variant_of(field(case, "tuning", dict)) if "tuning" in case else "",
        conditions=(*map(str, field(case, "conditions", list)), field(case, "combines", str, "")),
        huge_fraction=number(case, "huge_fraction", 0) if "huge_fraction" in case else 1,
        slowest_rank=(int(number(slowest, "rank", 0)), field(slowest, "host", str))
        if slowest
        else None,
        digest=field(case, "digest", str, ""),
        title=field(case, "title", str, ""),
        rounds=number(case, "rounds", 0),
        deck=field(case, "deck", str, ""),
        weight=optional_number(case, "weight"),
    )


def _variant_of(tuning: Object) -> str:
    vec, block, streams = (int(number(tuning, key, 0)) for key in ("vec", "block", "streams"))
    text = f"impl:{field(tuning, 'impl', str)} vec:{vec} block:{block or 'whole'}"
    text += f" streams:{streams}" * (streams > 1)
    if "prefetch_level" in tuning:
        level, distance = (int(number(tuning, f"prefetch_{k}", 0)) for k in ("level", "distance"))
        text += f" prefetch:{f'L{level}' if level else 'NTA'}+{distance}"
    return text
