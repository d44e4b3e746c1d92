"""What the first release gave. Scripts and stored histories depend on all of it."""

import re
from itertools import product

import pytest

from harness import BENCH, FAST, SPATTER, STANDIN, has_device, rows, run

BENCH_FLAGS = """
--allocator --arrays --atomic-writes --backend --bank-geometry --benchmark_color
--benchmark_context --benchmark_counters_tabular --benchmark_display_aggregates_only
--benchmark_dry_run --benchmark_enable_random_interleaving --benchmark_filter --benchmark_format
--benchmark_list_tests --benchmark_min_time --benchmark_min_warmup_time --benchmark_out
--benchmark_out_format --benchmark_perf_counters --benchmark_repetitions
--benchmark_report_aggregates_only --benchmark_time_unit --block --boundary --compress --count
--deck --delta --delta-gather --delta-scatter --device --elements --energy --export-deck --grid
--help --impl --kernel --kernel-name --l2-persist --list-devices --matrix --name --nruns
--numa-node --offset --omp-threads --pages --pattern --pattern-gather --pattern-scatter
--pattern-size --rand --random --runs --scaling --seed --stream --stride --sweep --tdp --threads
--vec --version --worksets --wrap
"""
SPATTER_FLAGS = """
--aggregate --atomic-thread-fence --atomic-writes --backend --boundary --compress --count --delta
--dense-buffers --device --file --generic-len --impl --kernel --kernel-name --local-work-size
--name --numa-node --omp-threads --op --pattern --pattern-gather --pattern-scatter --pattern-size
--random --runs --sparsity --strong-scale --validate --vector-len --verbosity --worksets --wrap
"""
CSV_COLUMNS = """
name iterations real_time cpu_time time_unit bytes_per_second items_per_second label error_occurred
error_message bytes_moved best_bytes_per_second stream_bytes_per_second effective_bandwidth_pct
bytes_per_joule watts index_bytes line_bytes noise_pct rank_mean_bytes_per_second
rank_min_bytes_per_second rank_max_bytes_per_second
"""
# bytes_moved, index_bytes and line_bytes
SWEEP_BYTES = {
    "Copy": (16016, 0, 16128),
    "Gather": (16016, 8008, 40192),
    "Scatter": (16016, 8008, 40192),
    "GS": (16016, 16016, 64256),
    "ScatterAdd": (16016, 8008, 40192),
    "ScatterAtomic": (16016, 8008, 40192),
    "GatherMulti": (16016, 16016, 48256),
    "ScatterMulti": (16016, 16016, 48256),
    "VectorAdd": (48048, 0, 40320),
    "CFlux": (104976, 0, 105984),
    "VFlux": (134136, 0, 135424),
    "Muscl": (68040, 0, 68480),
    "CFaceV": (72352, 0, 93184),
}
DECK_BYTES = {
    "Copy": (1056, 0, 128),
    "Gather": (1056, 32, 4416),
    "Scatter": (1056, 32, 4416),
    "GS": (2112, 64, 8704),
    "ScatterAdd": (1056, 32, 4416),
    "ScatterAtomic": (1056, 32, 4416),
}
ONCE = ["--backend=openmp", "--allocator=default", "--benchmark_dry_run", *FAST]
MOVES = ["Gather", "Scatter", "GS"]


def doubling(first, last):
    return [first << k for k in range((last // first).bit_length())]


def uniform(kernels, stride=(1,), rand=(0,), vec=(0,), block=(0,), options=""):
    for k, s, r, v, b in product(kernels, stride, rand, vec, block):
        yield k, f"uniform{options}/n:4194304/stride:{s}/rand:{r}/vec:{v}/block:{b}"


def dense(lengths, arrays):
    return [("VectorAdd", f"dense/n:{n}/arrays:{a}") for n, a in product(lengths, arrays)]


def quick(on_openmp):
    yield from uniform(MOVES[:2], doubling(1, 32), [0, 100])
    if on_openmp:
        yield from [*dense([32768], [2, 16]), ("Muscl", "grid/n:32")]


def standard(on_openmp):
    yield from uniform(["Copy"])
    yield from uniform(MOVES, doubling(1, 128), [0, 100])
    yield from uniform(MOVES, [8], [10, 50])
    yield from uniform(MOVES, vec=doubling(1, 16))
    yield from uniform(MOVES, block=[16, 64, 256, 1024])
    yield from uniform(["ScatterAdd", "ScatterAtomic"], [1, 8], [0, 100])
    if on_openmp:
        yield from dense([1024, 32768, 2**20], doubling(2, 32))
        yield from dense([32767, 32769], [16]) + dense([32768], [9, 17]) + dense([2**23], [2])
        for kernel, edge in product(["CFlux", "VFlux", "Muscl", "CFaceV"], [16, 32, 33, 96]):
            yield kernel, f"grid/n:{edge}"


def paper(on_openmp):
    blocks = [0] if on_openmp else doubling(1, 16)
    options = "/impl:plain/pages:base"
    return uniform(MOVES, doubling(1, 128), [0, 100], doubling(1, 64), blocks, options)


def released_names(sweep, backend):
    names = {
        f"{kernel}/{backend}/{allocator}/{rest}/manual_time"
        for kernel, rest in sweep(backend == "OpenMP")
        for allocator in ("default", "padded")
    }
    if (sweep, backend) == (standard, "OpenMP"):
        scan = "VectorAdd/OpenMP/offset/dense/n:32768/arrays:16/d:{}/manual_time"
        names |= {scan.format(d) for d in range(65)}
    return names


@pytest.mark.parametrize("backend", ["OpenMP", "OpenCL", "CUDA"])
@pytest.mark.parametrize("sweep", [quick, standard, paper])
def test_a_sweep_loses_no_name(sweep, backend):
    program = BENCH if has_device(backend) else STANDIN
    if program == STANDIN and (backend != "CUDA" or not STANDIN.exists()):
        pytest.skip(f"{backend} has no device")
    flags = [f"--sweep={sweep.__name__}", f"--backend={backend}", "--benchmark_list_tests"]
    assert released_names(sweep, backend) - set(run(program, *flags).stdout.split()) == set()


def test_every_flag_is_still_offered():
    for program, flags in [(BENCH, BENCH_FLAGS), (SPATTER, SPATTER_FLAGS)]:
        offered = set(re.findall(r"--[\w-]+", run(program, "--help").stdout))
        assert set(flags.split()) - offered == set()


def test_the_byte_counters_of_each_kernel():
    def counted(*flags):
        keys = ("bytes_moved", "index_bytes", "line_bytes")
        return {r["name"].split("/")[0]: tuple(r[key] for key in keys) for r in rows(*flags, *ONCE)}

    axes = ["--elements=1001", "--stride=3", "--rand=40", "--arrays=5", "--grid=9"]
    assert counted(*axes).items() >= SWEEP_BYTES.items()
    deck = ["--pattern=0,9,4,700", "--count=33", "--wrap=2", f"--kernel={','.join(DECK_BYTES)}"]
    assert counted(*deck) == DECK_BYTES


def test_the_csv_keeps_its_columns_in_their_places():
    text = run(BENCH, *ONCE, "--kernel=copy", "--elements=8", "--benchmark_format=csv").stdout
    assert text.startswith(",".join(CSV_COLUMNS.split()))
