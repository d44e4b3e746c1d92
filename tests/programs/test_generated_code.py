"""What the compilers made of the kernels: the check cannot see a load that was deleted."""

import platform
import re
from itertools import product

import pytest

from harness import (
    BENCH,
    BUILD,
    FAST,
    ROOT,
    cached,
    needs,
    needs_opencl,
    rows,
    run,
    unsanitized,
)

pytestmark = unsanitized
HAS_CUDA = any(BUILD.glob("kernels/cuda/**/*_kernels.cu.o"))
PTX = run(BUILD / "spatter_profile", BENCH, "--print-ptx", code=None).stdout if HAS_CUDA else ""
PLAIN, COALESCED, READ_ONLY, STREAMING, BYPASS = range(5)
# As kForms: gathers, scatters, nested, operation.
FORMS = [
    (0, 0, 0, "st"), (1, 0, 0, "st"), (0, 1, 0, "st"), (1, 1, 0, "st"), (0, 1, 0, "add"),
    (0, 1, 0, "atomic"), (0, 1, 0, "atomic"), (1, 0, 1, "st"), (0, 1, 1, "st"),
    (1, 1, 0, "add"), (1, 1, 0, "atomic"), (1, 1, 0, "atomic"), (0, 1, 1, "atomic"),
]  # fmt: skip
FOR_ELEMENTS = range(len(FORMS))  # those after them are Count's, which has only row kernels


@needs("valgrind")
@pytest.mark.parametrize("impl", ["plain", "scalar", "simd", "prefetch"])
def test_the_loads_of_a_replay_grow_with_count(tmp_path, impl):
    def reads(count):
        out = tmp_path / "callgrind.out"
        tool = ["--tool=callgrind", "--cache-sim=yes", "--toggle-collect=spatter::along_repeats*"]
        flags = ["--pattern=UNIFORM:8:1", "--delta=0", f"--count={count}", f"--impl={impl}"]
        fixed = ["--vec=8", "--block=2^30", "--allocator=default", "--backend=serial"]
        run(
            "valgrind",
            *tool,
            f"--callgrind-out-file={out}",
            BENCH,
            *flags,
            *fixed,
            *FAST,
            "--benchmark_dry_run",
        )
        return int(re.search(r"^summary: \d+ (\d+)", out.read_text(), re.MULTILINE)[1])

    passes = 4  # two to warm up, the timed one, and the checked one
    assert reads(60000) - reads(40000) >= passes * 19900 * 8


@needs("valgrind")
def test_every_thread_takes_part_in_a_list_that_is_played_once(tmp_path):
    tool = ["--tool=callgrind", "--separate-threads=yes", "--toggle-collect=*Plain<*along_list*"]
    flags = ["--pattern=UNIFORM:50000:1", "--count=1", "--impl=plain", "--threads=2", *FAST]
    run("valgrind", *tool, BENCH, "--backend=openmp", *flags, cwd=tmp_path)
    profiles = "".join(file.read_text() for file in tmp_path.iterdir())
    totals = [int(total) for total in re.findall(r"^totals: (\d+)", profiles, re.MULTILINE)]
    assert sum(total > 25000 for total in totals) == 2


@needs("objdump")
@pytest.mark.skipif(platform.machine() != "x86_64", reason="it reads x86 instructions")
def test_each_variant_has_its_instructions():
    def instructions(name, family="moves"):
        (file,) = BUILD.glob(f"kernels/openmp/**/{family}/{name}.cpp.o")
        return set(
            re.findall(
                r"^\s+\w+:\s+(\w+)",
                run("objdump", "-d", "--no-show-raw-insn", file).stdout,
                re.MULTILINE,
            )
        )

    assert {"vgatherqpd", "vscatterqpd", "vgatherdps", "vscatterdps"} <= instructions("simd_loops")
    assert {"vmovntpd", "vmovntps"} & instructions("simd_loops")
    assert {"movnti", "prefetcht0", "prefetcht1"} <= instructions("scalar_loops")
    for rows_or_sums in (instructions("row_loops"), instructions("sum_loops", "rows")):
        assert {"vaddps", "prefetcht0", "prefetcht1", "prefetchnta"} <= rows_or_sums
    assert "vmovntps" in instructions("row_loops")
    assert not any(word.startswith(("movnt", "prefetch")) for word in instructions("plain_loops"))


def cuda_kernels(shape):
    pattern = rf"\.entry \w*move_{shape}ILNS0_7VariantE(\d)ELm(\d+)ELi(\d+)E(?:dx)?E(.*?)\nret;"
    found = re.findall(pattern, PTX, re.DOTALL)
    return {(int(variant), int(form), int(vec)): body for variant, form, vec, body in found}


def accesses(block):
    """Each global access of a basic block: (is a store, doubles or indices, the instruction)."""
    found = re.findall(r"\b(?:ld|st|atom|red)\.global[\w.:]*", block)
    return [(not word.startswith("ld"), 2 if ".v2." in word else 1, word) for word in found]


def main_loop(body):
    """The run of loads and then stores that moves the most. A branch may part the two."""
    found = accesses(body)
    starts = [i for i, a in enumerate(found) if i == 0 or (found[i - 1][0] and not a[0])]
    runs = [found[i:j] for i, j in zip(starts, [*starts[1:], None], strict=True)]
    return max(runs, key=lambda run: sum(a[1] for a in run))


needs_ptx = pytest.mark.skipif(
    not cuda_kernels("list"), reason="built without CUDA, or without PTX"
)


@needs_ptx
def test_cuda_list_kernels_have_the_intended_loads_stores_and_widths():
    kernels = cuda_kernels("list")
    assert {key[:2] for key in kernels} >= set(product(range(BYPASS), FOR_ELEMENTS))
    assert {vec for variant, _, vec in kernels if variant == BYPASS} == {1, 2, 4, 8, 16}
    for (variant, form, vec), body in kernels.items():
        gathers, scatters, nested, operation = FORMS[form]
        batch, loop = min(vec, 16), main_loop(body)
        loads = [access for access in loop if not access[0]]
        where = (variant, form, vec)
        per_element = 1 + gathers + scatters + nested + (operation == "add")
        assert sum(a[1] for a in loads) == batch * per_element, where
        assert sum(a[1] for a in loop if a[0]) == batch, where
        pairs = 0 if variant == PLAIN or vec == 1 else batch // 2
        assert sum(a[1] == 2 for a in loop) == 2 * pairs, (
            where
        )  # a list or a dense array on each side
        assert any(a[2].startswith(("atom", "red")) for a in loop) == (operation == "atomic"), where
        assert any(".cs" in a[2] for a in loop) == (variant == STREAMING), where
        if variant != STREAMING:
            assert any(".nc" in a[2] for a in loop) == (variant >= READ_ONLY), where
        assert any("no_allocate" in a[2] for a in loop) == (variant == BYPASS), where
        assert ".local" not in body, where


@needs_ptx
def test_cuda_replays_store_each_element_and_never_divide_in_a_loop():
    kernels = cuda_kernels("replay")
    assert {key[:2] for key in kernels} == set(product([1, 2, 3], FOR_ELEMENTS))
    for (variant, form, vec), body in kernels.items():
        stores = [access for access in accesses(body) if access[0]]
        assert len(stores) >= min(vec, 16), (variant, form, vec)
        first_element = re.search(r"ld\.global[\w.]*\.[fb]64\s+%f", body) or re.search(
            r"(st|atom|red)\.global", body
        )
        assert not re.search(r"\b(div|rem)\.", body[first_element.start() :]), (variant, form, vec)
        assert ".local" not in body


@needs("oclgrind")
@needs_opencl
@pytest.mark.parametrize(
    ("tests", "flags"),
    [
        ("OneWriter*", ["--data-races", "--uniform-writes"]),
        ("Several*", []),
        ("Types*", []),
        ("FromEmpty*", ["--data-races"]),
        ("OneRowHolds*", []),
    ],
)
def test_opencl_conforms_under_oclgrind(tmp_path, tests, flags):
    log = tmp_path / "log"
    program = [BUILD / "tests/conformance_test", f"--gtest_filter=*.{tests}OpenCL*"]
    text = run("oclgrind", "--check-api", *flags, "--log", log, *program).stdout
    assert "OpenCL_SpMV" in text and "SKIPPED" not in text
    assert log.read_text() == ""


@needs("oclgrind")
@needs_opencl
@pytest.mark.parametrize(
    "case",
    [
        *(f"--kernel={kernel}" for kernel in ["Gather", "Scatter", "GS", "GatherMulti"]),
        "--kernel=Gather --type=f32 --index=i32",
        "--kernel=GS --width=3 --fields=5 --index=i32",
        "--kernel=GatherSum --type=f32 --width=4 --bag=7",
    ],
)
def test_oclgrind_counts_the_bytes_that_we_report(case):
    flags = ["--backend=opencl", *case.split(), "--elements=1000", "--stride=3", "--impl=plain"]
    flags += ["--vec=1", "--allocator=default", *FAST, "--benchmark_dry_run"]
    text = run("oclgrind", "--inst-counts", BENCH, *flags).stdout
    counts = re.split(r"kernel '(?:list_plain|rows|sums)':", text)[1].split("\n\n")[0]
    (row,) = rows(*flags)
    counted = sum(map(int, re.findall(r"(?:load|store) global \((\d+) bytes\)", counts)))
    assert counted == row["bytes_moved"] + row["index_bytes"]


@needs("oclgrind")
@needs_opencl
@pytest.mark.parametrize("shape", ["--width=1", "--width=3"])
@pytest.mark.parametrize("impl", ["plain", "coalesced"])
def test_no_repeat_of_an_opencl_replay_is_optimised_away(impl, shape):
    flags = ["--backend=opencl", "--pattern=UNIFORM:8:1", "--delta=0", "--count=300", shape]
    flags += [f"--impl={impl}", "--vec=4", "--block=8", "--allocator=default", *FAST]
    text = run("oclgrind", "--inst-counts", BENCH, *flags, "--benchmark_dry_run").stdout
    counts = re.split(r"kernel '(?:replay_\w+|rows)':", text)[1].split("\n\n")[0]
    loaded = re.search(r"load global \((\d+) bytes\)", counts)
    assert int(loaded[1]) >= 300 * 8 * 8 * int(shape[-1])


@needs("oclgrind")
@needs_opencl
def test_compare_and_swap_on_a_hot_cell_is_skipped_on_a_gpu():
    flags = ["--backend=opencl", "--kernel=ScatterAdd", "--pattern=0,0,0,0", "--delta=0", *FAST]
    flags += ["--allocator=default", "--benchmark_dry_run"]
    assert len(rows(*flags, "--count=10", launcher=["oclgrind"])) == 1
    refused = run("oclgrind", BENCH, *flags, "--count=3000", code=2)
    assert "12000 adds meet in one cell" in refused.stderr


@needs("oclgrind")
@needs_opencl
def test_a_gpu_with_no_known_cache_loses_no_row_to_the_assumed_one():
    flags = ["--backend=opencl", "--kernel=Gather", "--elements=2^12", "--stride=64", "--rand=0"]
    flags += ["--allocator=default", "--stream=1", "--impl=plain", "--benchmark_dry_run"]
    (row,) = rows(*flags, launcher=["oclgrind", "--global-mem-size", 8 << 20])
    assert "fits in cache; cache size assumed" in row["label"]


@needs("clang")
@pytest.mark.parametrize("real", ["float", "double"])
@pytest.mark.parametrize(
    ("target", "instruction"),
    [
        (["--target=nvptx64-nvidia-nvcl", "-DNVIDIA_SM=8"], "red.global.add.f"),
        (["--target=amdgcn-amd-amdhsa", "-mcpu=gfx90a", "-nogpulib"], "global_atomic_add_f"),
    ],
)
def test_opencl_adds_with_a_gpus_own_instruction(real, target, instruction):
    source = "".join(
        (ROOT / f"kernels/opencl/moves/{name}.cl").read_text() for name in ("access", "elements")
    )
    size = 4 if real == "float" else 8
    macros = f"GATHERS=0 SCATTERS=1 NESTED=0 ONE_LIST=0 OPERATION=ATOMIC_ADD REAL={real} INDEX=int"
    macros += f" REAL_BYTES={size} BITS={'int' if size == 4 else 'long'} ON_HOST=0 VEC=1 LANES=1"
    flags = ["-x", "cl", "-cl-std=CL1.2", "-O2", "-S", "-o-", *(f"-D{m}" for m in macros.split())]
    code = run("clang", *flags, *target, "-", input=source).stdout
    assert f"{instruction}{8 * size}" in code
    assert "has_native_add" in code


LOOPS = """
#include <abc/abc.hpp>
void raw(long* a, const long* b, long n) { for (long k = 0; k < n; ++k) a[k] += b[k]; }
using Reals = abc::array<double>&; using Longs = abc::array<long>&;
void one(Reals a, Reals b, int n) { for (int k = 0; k < n; ++k) a(k) += b(k); }
void three(Longs a, Longs b, int i, int n) { for (int k = 0; k < n; ++k) a(i,i,k) += b(i,i,k); }
"""


def test_loops_over_abc_arrays_vectorise_as_raw_ones_do(tmp_path):
    (tmp_path / "loops.cpp").write_text(LOOPS)
    compiler = cached("CMAKE_CXX_COMPILER")
    report = "-Rpass=loop-vectorize" if "clang" in compiler else "-fopt-info-vec-optimized"
    done = run(
        compiler,
        "-std=c++17",
        "-O3",
        report,
        f"-I{ROOT}/allocators",
        "-c",
        "loops.cpp",
        cwd=tmp_path,
    )
    assert set(
        re.findall(r"loops\.cpp:(\d):.*(?:loop vectorized|vectorized loop)", done.stderr)
    ) == {"3", "5", "6"}
