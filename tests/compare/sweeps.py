"""Whole made-up sweeps, from formulas whose answers the tests know."""

from samples import BYTES, rows, uniform

CACHES = [
    {"type": kind, "level": level, "size": size}
    for kind, level, size in (
        ("Data", 1, 32 << 10),
        ("Instruction", 1, 64 << 10),
        ("Unified", 2, 512 << 10),
        ("Unified", 3, 32 << 20),
    )
]


def measured(name, gigabytes, reach=0.02, **counters):
    """One repetition at so many GB/s, with the interval that spatter_bench gives it."""
    rate = gigabytes * 1e9
    ends = {"bytes_per_second_low": rate / (1 + reach), "bytes_per_second_high": rate * (1 + reach)}
    return rows(name, 1e3 * BYTES / rate, **({"items_per_second": rate / 16} | ends | counters))


def speedup(ratio, reach=0.02):
    ends = {"speedup_low": ratio / (1 + reach), "speedup_high": ratio * (1 + reach)}
    return {"speedup": ratio} | ends


def quick(ordered=1.0, shuffled=1.0, backend="OpenMP", n=1 << 22, options="", **counters):
    """24 GB/s over the stride in order, and 2 GB/s shuffled, each times its factor."""
    cases = []
    for kernel in ("Gather", "Scatter"):
        for stride in (1, 2, 4, 8):
            for rand, rate in ((0, 24 / stride * ordered), (100, 2 * shuffled)):
                label = "partly in cache" if rand and n * stride <= 1 << 22 else ""
                for allocator, more in (("default", {}), ("padded", speedup(1))):
                    axes = {"n": n, "stride": stride, "rand": rand}
                    name = uniform(kernel, backend, allocator, options, **axes)
                    cases.append(measured(name, rate, **({"label": label} | more | counters)))
    return cases


def fields(factor=1.0):
    """Padding gains 4x."""
    return [
        measured(uniform(options="fields:8"), 3 * factor),
        measured(uniform(allocator="padded", options="fields:8"), 12 * factor, **speedup(4)),
    ]


def deck(factor=1.0, digest="0a"):
    name = "Gather/OpenMP/default/app.{}/vec:0/block:0/manual_time"
    label = f"digest:{digest}; name: "
    return [measured(name.format(i), factor * (5 + i), label=f"{label}loop {i}") for i in range(3)]


def shapes(top=36):
    """Rows of 4 bytes to 4 KiB: 100 million look-ups a second, up to `top` GB/s."""
    cases = []
    for kernel, zipf, gain in (
        ("Gather", "", 1),
        ("Gather", "/zipf:1.15", 2),
        ("GatherSum", "", 1),
    ):
        for width in (1 << power for power in range(11)):
            options = f"rows:{(1 << 28) // width}/type:f32{f'/width:{width}' * (width > 1)}{zipf}"
            name = f"{kernel}/OpenMP/default/table/{options}/n:{(1 << 24) // width}/vec:0/block:0"
            rate = gain * min(0.8 * width, top)
            lookups = rate * 1e9 / (8 * width)
            cases.append(measured(f"{name}/manual_time", rate, items_per_second=lookups))
    return cases


def chase(size, chains, nanoseconds, options="", backend="OpenMP", **counters):
    name = f"Chase/{backend}/default/cycle/{options}n:{size // 8}/chains:{chains}/manual_time"
    steps = 2e9 / nanoseconds  # of two threads
    more = {"ns_per_access": nanoseconds, "items_per_second": steps} | counters
    return measured(name, 8 * steps / 1e9, **more)


def machine(most_chains=64):
    """100 ns of latency, 40 ns more on base pages, and 16 misses in flight."""
    cases = []
    for size in (1 << power for power in range(12, 31)):
        levels = ((32 << 10, 1.5), (512 << 10, 4), (32 << 20, 15), (size, 100))
        latency = next(time for limit, time in levels if size <= limit)
        label = "fits in cache" * (latency < 100)
        cases.append(chase(size, 1, latency, label=label))
        cases.append(chase(size, 1, latency * (1.4 if size > 8 << 20 else 1), "pages:base/"))
        gather = uniform(n=size // 64, stride=8, rand=100)
        cases.append(measured(gather, 200 / latency, label=label))
        cases.append(measured(uniform("Copy", n=size // 8), 38 + 200 / latency, label=label))
    chains = [1 << power for power in range(1, most_chains.bit_length())]
    return cases + [chase(1 << 30, count, 100 / min(count, 16)) for count in chains]


def explained(pattern="edges", **ratios):
    """The rows, and the entry of `explanations`."""
    name = "GSAdd/OpenMP/default/" + pattern + "/{}fields:3/impl:plain/pages:base/vec:0/block:0"
    name += "/manual_time"
    cases = [measured(name.format(""), 2)]
    cases += [measured(name.format(f"change:{c}/"), 2 * r, **speedup(r)) for c, r in ratios.items()]
    changes = [{"change": change} | speedup(ratio) for change, ratio in ratios.items()]
    return cases, {"name": name.format(""), "limit": "latency", "changes": changes}
