"""What the compilers made of the kernels: the check cannot see a load that was deleted."""

import platform
import re

import pytest
from harness import BENCH, BUILD, FAST, ROOT, cached, needs, needs_opencl, rows, run, unsanitized

pytestmark = unsanitized
CUDA_OBJECTS = sorted(BUILD.glob("kernels/cuda/**/*_kernels.cu.o"))
PLAIN, COALESCED, READ_ONLY, STREAMING = range(4)
# As kForms: gathers, scatters, nested, operation.
FORMS = [
    (0, 0, 0, "st"), (1, 0, 0, "st"), (0, 1, 0, "st"), (1, 1, 0, "st"), (0, 1, 0, "add"),
    (0, 1, 0, "atomic"), (0, 1, 0, "atomic"), (1, 0, 1, "st"), (0, 1, 1, "st"),
]  # fmt: skip


@needs("valgrind")
@pytest.mark.parametrize("impl", ["plain", "scalar", "simd", "prefetch"])
def test_the_loads_of_a_replay_grow_with_count(tmp_path, impl):
    def reads(count):
        out = tmp_path / "callgrind.out"
        tool = ["--tool=callgrind", "--cache-sim=yes", "--toggle-collect=*along_repeats*"]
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

    passes = 2  # a warm-up, and the timed one
    assert reads(3000) - reads(1000) >= passes * 2000 * 8


@needs("valgrind")
def test_every_thread_takes_part_in_a_list_that_is_played_once(tmp_path):
    tool = ["--tool=callgrind", "--separate-threads=yes", "--toggle-collect=*along_list*"]
    flags = ["--pattern=UNIFORM:50000:1", "--count=1", "--impl=plain", "--threads=2", *FAST]
    run("valgrind", *tool, BENCH, "--backend=openmp", *flags, cwd=tmp_path)
    profiles = "".join(file.read_text() for file in tmp_path.iterdir())
    totals = [int(total) for total in re.findall(r"^totals: (\d+)", profiles, re.MULTILINE)]
    assert sum(total > 25000 for total in totals) == 2


@needs("objdump")
@pytest.mark.skipif(platform.machine() != "x86_64", reason="it reads x86 instructions")
def test_each_variant_has_its_instructions():
    def instructions(name):
        (file,) = BUILD.glob(f"kernels/openmp/**/{name}.cpp.o")
        return set(
            re.findall(
                r"^\s+\w+:\s+(\w+)",
                run("objdump", "-d", "--no-show-raw-insn", file).stdout,
                re.MULTILINE,
            )
        )

    assert {"vgatherqpd", "vscatterqpd"} <= instructions("simd_loops")
    assert {"vmovntpd", "vmovntps"} & instructions("simd_loops")
    assert {"movnti", "prefetcht0"} <= instructions("scalar_loops")
    assert not any(word.startswith(("movnt", "prefetch")) for word in instructions("plain_loops"))


def cuda_kernels(shape):
    text = "".join(file.read_bytes().decode("latin-1") for file in CUDA_OBJECTS)
    pattern = rf"\.entry \w*move_{shape}ILNS0_7VariantE(\d)ELm(\d)ELi(\d+)E(.*?)\n\}}\n"
    found = re.findall(pattern, text, re.DOTALL)
    return {(int(variant), int(form), int(vec)): body for variant, form, vec, body in found}


def accesses(block):
    """Each global access of a basic block: (is a store, doubles or indices, the instruction)."""
    found = re.findall(r"\b(?:ld|st|atom|red)\.global[\w.]*", block)
    return [(not word.startswith("ld"), 2 if ".v2." in word else 1, word) for word in found]


def main_loop(body):
    return max(
        map(accesses, re.split(r"\$L__BB\w+:|\bbra\b", body)),
        key=lambda found: sum(a[1] for a in found),
    )


needs_ptx = pytest.mark.skipif(
    not cuda_kernels("list"), reason="built without CUDA, or without PTX"
)


@needs_ptx
def test_cuda_list_kernels_have_the_intended_loads_stores_and_widths():
    kernels = cuda_kernels("list")
    assert len(kernels) == 4 * len(FORMS) * 7
    for (variant, form, vec), body in kernels.items():
        gathers, scatters, nested, operation = FORMS[form]
        batch, loop = min(vec, 16), main_loop(body)
        loads = [access for access in loop if not access[0]]
        where = (variant, form, vec)
        per_element = 1 + gathers + scatters + nested + (operation == "add")
        assert sum(a[1] for a in loads) == batch * per_element, where
        assert sum(a[1] for a in loop if a[0]) == batch, where
        assert loop[: len(loads)] == loads, where  # every load comes before the first store
        pairs = 0 if variant == PLAIN or vec == 1 else batch // 2
        assert sum(a[1] == 2 for a in loop) == 2 * pairs, (
            where
        )  # a list or a dense array on each side
        assert any(a[2].startswith(("atom", "red")) for a in loop) == (operation == "atomic"), where
        assert any(".cs" in a[2] for a in loop) == (variant == STREAMING), where
        if variant != STREAMING:
            assert any(".nc" in a[2] for a in loop) == (variant == READ_ONLY), where
        assert ".local" not in body, where


@needs_ptx
def test_cuda_replays_store_each_element_and_never_divide_in_a_loop():
    kernels = cuda_kernels("replay")
    assert len(kernels) == 3 * len(FORMS) * 7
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
    [("OneWriter*", ["--data-races", "--uniform-writes"]), ("SeveralWriters*", [])],
)
def test_opencl_conforms_under_oclgrind(tmp_path, tests, flags):
    log = tmp_path / "log"
    program = [BUILD / "tests/conformance_test", f"--gtest_filter=*.{tests}OpenCL*"]
    assert (
        "PASSED  ] 8 tests" in run("oclgrind", "--check-api", *flags, "--log", log, *program).stdout
    )
    assert log.read_text() == ""


@needs("oclgrind")
@needs_opencl
@pytest.mark.parametrize("kernel", ["Gather", "Scatter", "GS", "GatherMulti"])
def test_oclgrind_counts_the_bytes_that_we_report(kernel):
    flags = [
        "--backend=opencl",
        f"--kernel={kernel}",
        "--elements=1000",
        "--stride=3",
        "--impl=plain",
    ]
    flags += ["--vec=1", "--allocator=default", *FAST, "--benchmark_dry_run"]
    text = run("oclgrind", "--inst-counts", BENCH, *flags).stdout
    counts = text.split("kernel 'list_plain':")[1].split("\n\n")[0]
    (row,) = rows(*flags)
    counted = sum(map(int, re.findall(r"(?:load|store) global \((\d+) bytes\)", counts)))
    assert counted == row["bytes_moved"] + row["index_bytes"]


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
