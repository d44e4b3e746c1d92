"""Profiles of what nvcc makes from kernels.cu, against values worked out from the definitions."""

import json
import os
import subprocess
import unittest
from pathlib import Path

from program import EXAMPLES, ProgramTest, npy

BUILDS = [Path(os.environ["SPATTER_PTX_FOLDER"]) / name for name in ("optimised.ptx", "debug.ptx")]
LINE = "--grid 4 --block 256"
PLANE = "--grid 2,8 --block 32,8 --arg 0=64"


def row_of(profile):
    window = profile["window"]
    if window:
        window = (window["buffer"], window["offset"], window["offset"] + window["num_bytes"])
    return profile["faar_regions"], profile["total_regions"], profile["class"], window


class Rows(ProgramTest):
    def assert_row(self, options, *row):
        for build in BUILDS:
            with self.subTest(build.name):
                profile = self.profile(build, options)
                self.assertEqual(row_of(profile), row)
                self.assertEqual(profile["assumptions"] + profile["warnings"], [])

    def assert_gather(self, indices, *row):
        self.write("idx.npy", npy(indices))
        self.assert_row(
            f"--kernel gather {LINE} --arg 0={len(indices)} --arg 1=@idx.npy --arg 2=t", *row
        )

    def test_copy(self):
        self.assert_row(f"--kernel copy {LINE} --arg 0=1024", 0, 128, "streaming", None)

    def test_gather_from_a_small_table(self):
        self.assert_gather([i % 64 for i in range(1024)], 8, 136, "streaming", ("t", 0, 256))

    def test_gather_from_a_larger_table(self):
        self.assert_gather([i % 512 for i in range(1024)], 64, 192, "normal", ("t", 0, 2048))

    def test_gather_at_the_lower_threshold(self):
        self.assert_gather([i % 264 for i in range(536)], 33, 100, "normal", ("t", 0, 1056))

    def test_gather_at_the_upper_threshold(self):
        self.assert_gather([8 * (i % 66) for i in range(272)], 66, 100, "normal", ("t", 0, 2112))

    def test_broadcast(self):
        self.assert_row(
            f"--kernel broadcast {LINE} --arg 0=1024 --arg 1=s", 1, 1, "persistent", ("s", 0, 32)
        )

    def test_gemm(self):
        self.assert_row(
            f"--kernel gemm {PLANE} --arg 4=B", 1024, 1536, "persistent", ("B", 0, 16384)
        )

    def test_3_point_stencil(self):
        self.assert_row(
            f"--kernel stencil3 {LINE} --arg 0=1024 --arg 1=in",
            2,
            128,
            "streaming",
            ("in", 96, 160),
        )

    def test_5_point_stencil(self):
        self.assert_row(
            f"--kernel stencil5 {PLANE} --arg 1=in", 496, 512, "persistent", ("in", 256, 16128)
        )

    def test_struct_members_and_constants_of_a_kernel_without_a_mangled_name(self):
        options = f"--kernel strided {LINE} --arg 1=100 --arg 0+8=4"
        self.assert_row(f"{options} --arg shift=4", 1, 51, "streaming", ("arg0+0", 512, 544))
        for build in BUILDS:
            self.assert_fails(build, options, "depends on the contents of 'shift'")
            self.assert_fails(
                build, f"--kernel strided {LINE} --arg shift=4 --arg 0+8=4", "argument 1"
            )


# What an RTX A4500 counted, from the sample reports of NVIDIA's Nsight Compute 2026.1, for
# addConstDouble3, addConstDouble, transposeCoalesced and transposeNoBankConflicts.
ON_A_CARD = {
    "l1tex__t_requests_pipe_lsu_mem_global_op_ld.sum": (98304, 98304, 2097152, 2097152),
    "l1tex__t_sectors_pipe_lsu_mem_global_op_ld.sum": (2359296, 786432, 8388608, 8388608),
    "l1tex__t_requests_pipe_lsu_mem_global_op_st.sum": (98304, 98304, 2097152, 2097152),
    "l1tex__t_sectors_pipe_lsu_mem_global_op_st.sum": (2359296, 786432, 8388608, 8388608),
    "memory_l2_theoretical_sectors_global": (4718592, 1572864, 16777216, 16777216),
    "memory_l2_theoretical_sectors_global_ideal": (1572864, 1572864, 16777216, 16777216),
    "l1tex__data_pipe_lsu_wavefronts_mem_shared_op_ld.sum": (0, 0, 67446928, 2098898),
    "l1tex__data_pipe_lsu_wavefronts_mem_shared_op_st.sum": (0, 0, 2097152, 2097152),
    "l1tex__data_bank_conflicts_pipe_lsu_mem_shared_op_ld.sum": (0, 0, 65011712, 0),
    "l1tex__data_bank_conflicts_pipe_lsu_mem_shared_op_st.sum": (0, 0, 0, 0),
    "memory_l1_wavefronts_shared": (0, 0, 69206016, 4194304),
    "memory_l1_wavefronts_shared_ideal": (0, 0, 4194304, 4194304),
}


class Counts(ProgramTest):
    def test_metrics_are_those_that_nsight_compute_took_on_a_card(self):
        # Every row of blocks of a transpose counts the same, so 4 of its 256 are run.
        flip = "--grid 256,4 --block 32,8 --arg 0=8192"
        for column, options, times in (
            (0, "add_to_points --grid 4096 --block 256 --arg 0=1Mi", 1),
            (1, "add_to_reals --grid 12288 --block 256 --arg 0=3Mi", 1),
            (2, f"flip<32> {flip}", 64),
            (3, f"flip<33> {flip}", 64),
        ):
            metrics = self.profile(BUILDS[0], f"--kernel {options}")["metrics"]
            self.assertEqual(metrics.keys(), ON_A_CARD.keys())
            for name, value in metrics.items():
                measured = ON_A_CARD[name][column]
                # The card's data pipe also counts some wavefronts that no address explains.
                slack = 0.006 * measured if "data_pipe" in name else 0
                self.assertAlmostEqual(times * value, measured, delta=slack, msg=(column, name))

    def test_generic_addresses_count_as_shared_where_they_are(self):
        for build in BUILDS:
            report = self.run_program(build, f"--kernel flip<32> {PLANE}").stdout
            self.assertRegex(report, r"tile +512 +32.0 +1.0 +bank conflicts\n")
            self.assertIn("Pad tile with 4 bytes after each row of 128 bytes", report)

    def test_a_ragged_end_does_not_hide_an_uncoalesced_load(self):
        for n in (33, 1023, 1024, 1025):
            options = f"--kernel every_other --grid 5 --block 256 --arg 0={n}"
            accesses = self.profile(BUILDS[0], options)["accesses"]
            self.assertEqual([access["uncoalesced"] for access in accesses], [True, False])


class Examples(ProgramTest):
    def test_classes_are_those_in_the_manual(self):
        for name, row in {
            "gemm": (1024, 1536, "persistent"),
            "histogram": (0, 65536, "streaming"),
            "lstm": (29, 10089, "streaming"),
        }.items():
            with self.subTest(name):
                profile = self.profile(BUILDS[0], ["--launches", EXAMPLES / f"{name}.json"])
                self.assertEqual(row_of(profile)[:3], row)

    def test_bicg_reads_its_matrix_twice(self):
        self.write(
            "bicg.json",
            (EXAMPLES / "bicg.json").read_text().replace("4096", "128").replace("256", "8"),
        )
        self.assertEqual(
            row_of(self.profile(BUILDS[0], "--launches bicg.json")),
            (2080, 2080, "persistent", ("A", 0, 65536)),
        )

    def test_an_exported_spmv_is_replayed_and_checked_on_openmp(self):
        self.run_program(
            BUILDS[0], ["--launches", EXAMPLES / "spmv.json", "--export-deck=spmv.json"]
        )
        options = ["--deck=spmv.json", "--backend=openmp", "--allocator=default", "--stream=1000"]
        options += ["--benchmark_dry_run", "--benchmark_out=result.json"]
        subprocess.run([os.environ["SPATTER_BENCH"], *options], cwd=self.folder, check=True)
        result = json.loads((self.folder / "result.json").read_text())
        entries = 5 * 128 * 128  # The stencil's loads of x are coalesced, and give no entry.
        self.assertEqual(result["not_measured"], [])
        self.assertCountEqual(
            [(row["name"].split("/")[0], row["bytes_moved"]) for row in result["benchmarks"]],
            [("Gather", 4 * entries), ("Gather", 8 * entries), ("Scatter", 4 * entries)],
        )

    def test_a_cuda_file_is_compiled_with_its_options_and_keeps_its_lines(self):
        source = self.write(
            "a b.cu", "__global__ void k(float* p) {\n  p[threadIdx.x * STEP] = 0;\n}\n"
        )
        (store,) = self.profile(source, "--grid 1 --block 32 --nvcc-option=-DSTEP=4")["accesses"]
        self.assertEqual(store["source"], {"file": "a b.cu", "line": 2})
        self.assertEqual((store["sectors"], store["ideal_sectors"]), (16, 4))


if __name__ == "__main__":
    unittest.main()
