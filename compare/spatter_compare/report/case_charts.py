"""The figures beyond the paper's: allocators, the user's patterns, scaling and access graphs."""

from collections.abc import Iterator, Sequence
from statistics import geometric_mean

from ..charts.model import Axis, Bars, Chart, Curve, Lines, Rule
from ..inputs.profiles import Profile
from ..text import counted
from .rows import Row, fastest, fastest_along, grouped, joined

_BANDWIDTH = Axis("Best bandwidth (GB/s)")


def _case(row: Row, *without: str) -> str:
    pattern = row.name.pattern if row.name.is_users else ""
    return " ".join(filter(None, (row.name.kernel, pattern, row.name.settings(*without))))


def padding(rows: Sequence[Row]) -> Iterator[Chart]:
    for source, members in grouped(rows, lambda row: row.source).items():
        bars: list[tuple[str, float, str]] = []
        indexed: dict[str, list[float]] = {}
        for case, twins in grouped(members, _case).items():
            best = {row.name.allocator: row.best for row in twins}
            if not best.keys() >= {"default", "padded"}:
                continue
            gain = best["padded"] / best["default"]
            if "vec" in twins[0].name.axes:
                indexed.setdefault(twins[0].name.kernel, []).append(gain)
            else:
                bars.append((case, gain, f"{best['padded']:.6g} / {best['default']:.6g} GB/s"))
        bars += [
            (
                f"{kernel}, geometric mean of {counted(len(gains), 'case')}",
                geometric_mean(gains),
                f"from {min(gains):.3g} to {max(gains):.3g}",
            )
            for kernel, gains in indexed.items()
        ]
        if bars:
            yield Chart(
                "padding",
                f"Padded against default: {source}",
                "Past the dotted line, padding was faster. It helps where many arrays meet in the "
                "same cache sets. A bar is a ratio of two measurements, with the noise of both.",
                Axis("Case"),
                Axis("Best bandwidth, padded / default (ratio)"),
                [Bars("", bars, Rule("no difference", 1))],
            )


def offset_scan(rows: Sequence[Row]) -> Iterator[Chart]:
    padded = {(r.source, _case(r)): r.best for r in rows if r.name.allocator == "padded"}
    scanned = [row for row in rows if "d" in row.name.axes]
    for (source, case), members in grouped(scanned, lambda r: (r.source, _case(r, "d"))).items():
        points = [(float(d), row.best, row.notes) for d, row in fastest_along(members, "d").items()]
        rule = (
            Rule("the padded allocator", padded[source, case]) if (source, case) in padded else None
        )
        yield Chart(
            "offset-scan",
            f"Offset scan: {source}",
            "Each array starts d cells of the bank geometry after the one before. The dips are "
            "distances at which the arrays fall into the same banks or cache sets.",
            Axis("Distance d between arrays (cells)", "count"),
            _BANDWIDTH,
            [Lines(case, [Curve("offset set by hand", points)], rule)],
        )


def decks(rows: Sequence[Row]) -> Iterator[Chart]:
    users = [row for row in rows if row.name.is_users]
    for (source, options), members in grouped(
        users, lambda row: (row.source, row.name.settings("vec", "block"))
    ).items():
        entries = grouped(members, lambda row: (row.name.pattern, row.name.kernel))
        bars = [
            (joined(row.title, row.name.pattern, row.name.kernel), row.best, row.setting)
            for row in map(fastest, entries.values())
        ]
        first = members[0]
        rule = Rule(f"STREAM ({first.baseline})", first.stream) if first.stream else None
        yield Chart(
            "patterns",
            f"Decks, matrices and patterns: {joined(source, options)}",
            "The best setting of each entry, in bytes as Spatter 2 counts them. A pattern that "
            "reuses its data is served from cache, and can pass STREAM.",
            Axis("Entry"),
            _BANDWIDTH,
            [Bars("", bars, rule)],
        )


def scaling(rows: Sequence[Row]) -> Iterator[Chart]:
    for option, noun in (("omp_threads", "threads"), ("ranks", "ranks")):
        panels = _scaling_panels(rows, option)
        if panels:
            yield Chart(
                f"scaling-{noun}",
                f"Scaling with {noun}",
                f"The bandwidth of all {noun} together, at the best setting. Where a curve "
                "flattens, memory is the limit and more of them add nothing."
                + (" Runs gives each file's threads for a rank." if noun == "ranks" else ""),
                Axis(noun.capitalize(), "doubling"),
                Axis(_BANDWIDTH.label, shared=False),
                panels,
            )


def _scaling_panels(rows: Sequence[Row], option: str) -> list[Lines]:
    """A file has one number of ranks, so a curve joins the files of one device."""

    def count(row: Row) -> int:
        return int(row.name.options.get(option, 1))

    def case(row: Row) -> str:
        pattern = row.name.pattern if row.name.is_users else ""
        return joined(pattern, row.name.settings(option, "scaling", "vec", "block"))

    # One rank goes unnamed. So does the default number of threads, which is therefore left out.
    known = [row for row in rows if option in row.name.options or option == "ranks"]
    panels = []
    # Threads vary within a file, and two files may be two machines with one name.
    owners = grouped(known, lambda r: (r.device if option == "ranks" else r.source, r.name.kernel))
    for (device, kernel), members in owners.items():
        curves = []
        for label, own in grouped(members, case).items():
            modes = grouped(own, lambda row: row.name.options.get("scaling", ""))
            alone = [row for row in modes.get("", []) if count(row) == 1 and option == "ranks"]
            for mode, runs in modes.items():
                counts = grouped(runs + (alone if mode else []), count)
                best = [fastest(counts[n]) for n in sorted(counts)]
                if len(best) > 1:
                    points = [(float(count(row)), row.best, row.setting) for row in best]
                    curves.append(Curve(joined(label, mode and f"scaling:{mode}"), points))
        if curves:
            panels.append(Lines(f"{kernel} on {device}", curves))
    return panels


def access_graph(profile: Profile) -> Iterator[Chart]:
    panels = [
        Lines(
            buffer.name,
            [Curve("a visit", [(o, at / 1024, "") for o, at in buffer.visits], "cloud")],
        )
        for buffer in sorted(profile.buffers, key=lambda buffer: -len(buffer.visits))
        if buffer.visits
    ]
    caveat = f" It rests on {counted(profile.assumptions, 'assumption')}; see the profile."
    if panels:
        yield Chart(
            "access-graph",
            f"Access graph of {profile.input}",
            "An even sample of the visits to each buffer, from interpreting the PTX. A diagonal is "
            "data streamed once; a band that recurs is reused, and worth keeping in cache."
            + (caveat if profile.assumptions else ""),
            Axis("Visit, in order of execution", "count"),
            Axis("Offset in the buffer (KiB)", shared=False),
            panels,
        )
