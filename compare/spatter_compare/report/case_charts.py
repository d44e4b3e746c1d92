"""The figures of the user's patterns, of scaling, and of a profile's accesses."""

from collections.abc import Iterator, Sequence
from pathlib import PurePath

from ..charts.model import Axis, Bars, Chart, Curve, Lines, Point
from ..inputs.names import SHAPE_OPTIONS
from ..inputs.profiles import Profile
from ..text import counted
from .machines import stream_rule
from .rows import Row, along, grouped, joined, representative
from .sweep_charts import BANDWIDTH

# These may differ from one entry of a deck to the next.
_ENTRY_OPTIONS = SHAPE_OPTIONS | {"count"}


def entry_name(row: Row) -> str:
    shape = " ".join(f"{k}:{v}" for k, v in row.name.options.items() if k in _ENTRY_OPTIONS)
    return joined(row.case.facts.title, row.name.pattern, row.name.kernel, shape)


def decks(rows: Sequence[Row]) -> Iterator[Chart]:
    users = [row for row in rows if row.name.is_users]
    runs = grouped(users, lambda r: (r.source, r.name.settings("vec", "block", *_ENTRY_OPTIONS)))
    for (source, options), members in runs.items():
        entries = grouped(members, entry_name)
        bars = [representative(same).bar(label) for label, same in entries.items()]
        yield Chart(
            "patterns",
            f"Decks, matrices and patterns: {joined(source.title, options)}",
            "Bytes are counted as Spatter 2 counts them: each element once (GS: twice), where "
            "STREAM and the uniform rows count its read and its write. A sum also counts its "
            "results, and SpMV its values. A pattern that reuses its "
            "data is served from cache, and can pass STREAM.",
            Axis("Entry"),
            BANDWIDTH,
            [Bars("", bars, stream_rule(members))],
        )


def scaling(rows: Sequence[Row]) -> Iterator[Chart]:
    for option, noun in (("omp_threads", "threads"), ("ranks", "ranks")):
        panels = _scaling_panels(rows, option)
        if panels:
            yield Chart(
                f"scaling-{noun}",
                f"Scaling with {noun}",
                f"The bandwidth of all {noun} together. Where a curve is flat, more of them added "
                "nothing."
                + (" Runs gives each file's threads for a rank." if noun == "ranks" else ""),
                Axis(noun.capitalize(), "doubling"),
                Axis(BANDWIDTH.label, shared=False),
                panels,
            )


def _scaling_panels(rows: Sequence[Row], option: str) -> list[Lines]:
    """A file has one number of ranks, so a curve joins the files of one device."""

    def count(row: Row) -> int:
        return int(row.name.options.get(option, 1))

    def case(row: Row) -> str:
        return row.name.described(option, "scaling", "vec", "block").partition(" ")[2]

    def owner(row: Row) -> str:
        """Threads vary within a file, and two files may be two machines with one name."""
        source = row.source
        return f"{source.device} {source.backend}" if option == "ranks" else source.title

    # One rank goes unnamed. So does the default number of threads, which is therefore left out.
    known = [row for row in rows if option in row.name.options or option == "ranks"]
    panels = []
    owners = grouped(known, lambda row: (owner(row), row.name.kernel))
    for (device, kernel), members in owners.items():
        curves = []
        for label, own in grouped(members, case).items():
            modes = grouped(own, lambda row: row.name.options.get("scaling", ""))
            alone = [row for row in modes.get("", []) if count(row) == 1 and option == "ranks"]
            for mode, runs in modes.items():
                counts = along(runs + (alone if mode else []), count)
                if len(counts) > 1:
                    points = [row.point(n, row.rate) for n, row in counts.items()]
                    curves.append(Curve(joined(label, mode and f"scaling:{mode}"), points))
        if curves:
            panels.append(Lines(f"{kernel} on {device}", curves))
    return panels


def access_graph(profile: Profile) -> Iterator[Chart]:
    panels = [
        Lines(
            buffer.name,
            [Curve("a visit", [Point(o, at / 1024) for o, at in buffer.visits], "cloud")],
        )
        for buffer in sorted(profile.buffers, key=lambda buffer: -len(buffer.visits))
        if buffer.visits
    ]
    caveat = f" It rests on {counted(profile.assumptions, 'assumption')}; see the profile."
    if panels:
        yield Chart(
            "access-graph",
            f"Access graph of {PurePath(profile.input).name}",
            "An even sample of the visits to each buffer, from interpreting the PTX. A diagonal is "
            "data streamed once; a band that recurs is reused, and worth keeping in cache."
            + (caveat if profile.assumptions else ""),
            Axis("Visit, in order of execution", "count"),
            Axis("Offset in the buffer (KiB)", shared=False),
            panels,
        )
