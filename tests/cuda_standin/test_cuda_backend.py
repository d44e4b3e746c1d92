"""spatter_bench's CUDA backend, from the command line to the result file, on the stand-in."""

import json
import os
import random
import re
import subprocess
import tempfile
import unittest
from collections import Counter
from pathlib import Path

BENCH = Path(os.environ["SPATTER_BENCH_STANDIN"])
PROFILER = BENCH.parents[2] / "spatter_profile"
ONCE = "--backend=cuda --benchmark_dry_run --worksets=1 --allocator=padded"
VARIANTS = "coalesced,readonly,streaming"
FIXED = f"{ONCE} --vec=2 --block=64 --impl=coalesced"
SMALL = f"{FIXED} --kernel=Gather,Scatter --elements=1000 --rand=100"


class Run:
    """One run: its exit code, messages, rows, and the launches that moved elements."""

    def __init__(self, options, fault="", kernel="move_", deck=None, card="", logs=True):
        with tempfile.TemporaryDirectory() as folder:
            result, log = Path(folder, "result.json"), Path(folder, "launches")
            env = dict(
                os.environ,
                CUDA_STANDIN_FAULT=fault,
                CUDA_STANDIN_CARD=card,
                CUDA_STANDIN_KERNEL=kernel,
                CUDA_STANDIN_LOG=log if logs else "",
            )
            command = [BENCH, *options.split(), f"--benchmark_out={result}"]
            if deck:
                Path(folder, "deck.json").write_text(json.dumps(deck))
                command.append(f"--deck={folder}/deck.json")
            process = subprocess.run(command, env=env, capture_output=True, text=True)
            self.code, self.messages = process.returncode, process.stdout + process.stderr
            self.result = json.loads(result.read_text()) if result.exists() else None
            lines = log.read_text().splitlines() if log.exists() else []
        self.passes = [json.loads(line) for line in lines if re.search("move_|sum_rows", line)]
        self.rows = self.result["benchmarks"] if self.result else []
        self.others = self.result["not_measured"] if self.result else []


def deck_of_every_form(length, count):
    shuffler = random.Random(1)
    spread = shuffler.sample(range(2 * length), length)
    inner = shuffler.sample(range(length), length)
    # With `wrap` at `count`, no repeat overwrites another's dense side, so all are checked.
    entry = {"pattern": spread, "count": count, "wrap": count, "delta": 2 * length}
    two_sides = {"pattern-gather": spread, "pattern-scatter": inner}
    two_sides |= {"count": count, "delta-scatter": length}
    return [
        *({**entry, "kernel": name} for name in ("Copy", "Gather", "Scatter", "ScatterAdd")),
        {**entry, "kernel": "ScatterAdd", "pattern": [i // 3 for i in spread], "delta": [1, 5]},
        {**entry, "kernel": "ScatterAtomic", "pattern": [i // 3 for i in spread]},
        {**entry, "kernel": "GatherMulti", "pattern-gather": inner},
        {**entry, "kernel": "ScatterMulti", "pattern-scatter": inner},
        {**entry, "kernel": "ScatterMultiAtomic", "pattern-scatter": inner},
        {**two_sides, "kernel": "GS"},
        {**two_sides, "kernel": "GSAtomic"},
        {**two_sides, "kernel": "GSAdd"},
        {**two_sides, "kernel": "GSAdd", "pattern-scatter": [i // 3 for i in inner]},
    ]


class BackendTest(unittest.TestCase):
    def measure(self, options, **keywords):
        run = Run(options, **keywords)
        self.assertEqual((run.code, run.others), (0, []), run.messages)
        return run


class Kernels(BackendTest):
    def test_every_kernel_that_was_compiled_passes_the_check(self):
        launched = set()
        for vec in (1, 2, 4, 8, 16, 64):
            # Whole tiles and a ragged end; a list of 2048 is replayed by two workers.
            for variants, deck in (
                (f"plain,bypass,{VARIANTS}", deck_of_every_form(2 * 32 * vec + 37, 1)),
                (VARIANTS, deck_of_every_form(2048, 2 * min(vec, 16) + 3) if vec < 64 else None),
            ):
                if deck:
                    run = Run(f"{ONCE} --block=32 --vec={vec} --impl={variants}", deck=deck)
                    self.assertEqual(run.code, 0, run.messages)
                    launched |= {launch["symbol"] for launch in run.passes}
        shapes = "--type=f64,f32 --index=i64,i32 --width=1,2,3,4 --vec=1,4,8,16"
        for length, count in ((600, 1), (50, 3)):
            deck = deck_of_every_form(length, count)
            deck += [{**entry, "kernel": "Count"} for entry in deck[3:5]]
            run = self.measure(f"{ONCE} --block=32 --impl=coalesced {shapes}", deck=deck)
            launched |= {launch["symbol"] for launch in run.passes}
        rows = [
            {"kernel": kernel, "pattern": "UNIFORM:600:1", "offsets": [0, 9, 600], "count": count}
            for kernel in ("GatherSum", "SpMV", "GatherChain")
            for count in (1, 2)
        ]
        shapes = "--type=f64,f32 --index=i64,i32 --width=1,4 --vec=4"
        run = self.measure(f"{ONCE} --block=32 --impl=coalesced {shapes}", deck=rows)
        launched |= {launch["symbol"] for launch in run.passes}
        ptx = subprocess.check_output([PROFILER, BENCH, "--print-ptx"], text=True)
        self.assertEqual(launched, set(re.findall(r"\.entry (\w*(?:move_|sum_rows)\w+)", ptx)))

    def test_a_wrong_index_fails_the_check(self):
        deck = deck_of_every_form(100, 1) + deck_of_every_form(100, 9)
        run = Run(FIXED, "wrong-index", deck=[entry for entry in deck if entry["kernel"] != "Copy"])
        self.assertEqual((run.code, run.rows), (1, []), run.messages)
        self.assertEqual([case["reason"][:12] for case in run.others], ["wrong result"] * 24)

    def test_line_bytes_are_the_sectors_that_a_pass_touches(self):
        for axes in (
            "--elements=1000 --stride=1 --rand=0",
            "--elements=1001 --stride=2 --rand=100",
            "--elements=1002 --stride=3 --rand=50",
            "--elements=1003 --stride=128 --rand=100",
            "--elements=1004 --stride=3 --rand=100 --type=f32 --index=i32 --fields=5",
            "--elements=300 --rows=1000 --zipf=1.05 --width=3",
        ):
            for kernel in ("Gather", "Scatter", "GS"):
                with self.subTest(f"{kernel} {axes}"):
                    run = self.measure(f"{FIXED} --kernel={kernel} {axes}")
                    touched = {32 * launch["sectors"] for launch in run.passes}
                    self.assertEqual(touched, {run.rows[0]["line_bytes"]})

    def test_line_bandwidth_counts_the_64_bytes_that_the_l2_fetches(self):
        options = f"{FIXED} --kernel=Gather --elements=1024 --stride=1,8 --rand=100 --stream=1"
        for row, each in zip(self.measure(options).rows, (8 + 16, 64 + 16), strict=True):
            fetched = (
                row["bytes_moved"] * row["line_bandwidth_pct"] / row["effective_bandwidth_pct"]
            )
            self.assertAlmostEqual(fetched, 1024 * each, places=3)

    def test_no_repeat_of_a_replay_is_optimised_away(self):
        # Every repeat loads the same cells, and stores to the same cells.
        def loads(count):
            options = f"--pattern=UNIFORM:4096:1 --delta=0 --count={count} --vec=1,16"
            run = self.measure(f"{ONCE} --block=64 --impl={VARIANTS} {options}")
            return {launch["symbol"]: launch["load_requests"] for launch in run.passes}

        few, many = loads(16), loads(48)
        self.assertEqual([many[symbol] - few[symbol] for symbol in few], [32 * 4096 // 32] * 6)


class OnAnH100(BackendTest):
    """On a card with an H100's sizes. The stand-in's times mean nothing."""

    def test_a_shuffled_source_that_the_l2_can_largely_hold_is_labelled(self):
        options = f"{FIXED} --kernel=Gather --rand=0,100 --elements=2^21 --stream=1 --worksets=2"
        run = self.measure(options, card="h100", logs=False)
        self.assertEqual(["in cache" in row.get("label", "") for row in run.rows], [False, True])

    def test_quick_has_rows_that_are_larger_than_the_l2(self):
        names = Run("--sweep=quick --backend=cuda --benchmark_list_tests", card="h100").messages
        self.assertEqual(names.count("n:67108864"), 2 * 2 * 4 * 2)

    def test_passes_are_timed_back_to_back_between_two_events(self):
        options = SMALL.replace("--benchmark_dry_run", "--runs=1 --benchmark_min_time=0 --stream=1")
        run = self.measure(f"{options} --benchmark_filter=Gather/.*n:8/ --elements=8", card="h100")
        (row,) = run.rows
        self.assertIn("timed in bursts", row["label"])
        self.assertAlmostEqual(row["iterations"] * row["real_time"], 1e6, delta=5e5)
        bursts = Counter(launch["events_before"] for launch in run.passes)
        self.assertEqual(max(bursts.values()), row["iterations"])

    def test_a_replays_grid_is_one_wave_at_the_kernels_own_occupancy(self):
        options = "--pattern=UNIFORM:8:1 --count=40000 --block=256 --impl=coalesced --vec=1,16"
        run = self.measure(f"{ONCE} --stream=1 {options}", card="h100")
        few_registers, many = (run.passes[i]["blocks"] for i in (0, -1))
        self.assertEqual(few_registers, 132 * 2048 // 256)
        self.assertIn(many, [132 * blocks for blocks in range(2, 8)])


class Program(BackendTest):
    def test_gather_runs_from_the_filter_to_the_result_file(self):
        axes = "--elements=2000 --stride=1,8 --rand=0,100"
        run = self.measure(f"--benchmark_filter=Gather/CUDA {axes} --benchmark_min_time=0.001")
        self.assertEqual(len(run.rows), 8)
        self.assertIn("no GPU", run.result["context"]["devices"][0]["name"])
        for row in run.rows:
            self.assertTrue(row["name"].startswith("Gather/CUDA/"))
            self.assertEqual(row["bytes_moved"], 16 * 2000)
            self.assertAlmostEqual(row["bytes_per_second"] * row["real_time"] / 1e9, 32000, delta=1)
            self.assertNotIn("effective_bandwidth_pct", row)  # The baseline does not fit.

    def test_the_second_of_two_devices_can_be_chosen(self):
        run = self.measure(f"{SMALL} --device=1", fault="two-devices")
        self.assertEqual({launch["device"] for launch in run.passes}, {1})
        self.assertIn("interpreter B", run.result["context"]["devices"][0]["name"])

    def test_an_l2_window_covers_the_passes(self):
        run = self.measure(f"{SMALL} --l2-persist=256:4352")
        self.assertEqual({launch["window_bytes"] for launch in run.passes}, {4096})

    def test_what_leaves_nothing_to_measure_is_named_and_writes_no_file(self):
        for fault, cause in {
            "no-driver": "no driver",
            "old-driver": "driver too old",
            "no-device": "no device",
            "out-of-memory": "cudaMalloc refused",
            "no-l2-persistence": "no L2 persistence",
        }.items():
            with self.subTest(fault):
                run = Run(f"{SMALL} --l2-persist", fault)
                self.assertEqual((run.code, run.result), (2, None))
                self.assertIn(cause, run.messages)

    def test_a_case_that_does_not_fit_is_skipped(self):
        run = Run(f"{FIXED} --kernel=Gather --elements=1000,2^23")
        self.assertEqual((run.code, len(run.rows)), (0, 1))
        self.assertEqual([case["status"] for case in run.others], ["skipped"])

    def test_a_hold_that_times_out_is_labelled(self):
        for fault, is_labelled in (("", False), ("unseen-release", True)):
            run = self.measure(SMALL, fault=fault, kernel="hold")
            self.assertEqual("CUDA_LAUNCH_BLOCKING" in run.messages, is_labelled)
            for row in run.rows:
                self.assertEqual("includes launch delays" in row.get("label", ""), is_labelled)

    def test_a_refused_launch_fails_only_its_case(self):
        run = Run(SMALL, "refused-launch", kernel=", 1ul, ")  # The form of Gather.
        self.assertEqual((run.code, [row["name"][:8] for row in run.rows]), (1, ["Scatter/"]))
        self.assertIn("cudaErrorLaunchOutOfResources", run.others[0]["reason"])

    def test_a_failed_launch_keeps_the_rows_before_it(self):
        run = Run(SMALL, "failed-launch", kernel=", 2ul, ")  # The form of Scatter.
        self.assertEqual((run.code, [row["name"][:7] for row in run.rows]), (1, ["Gather/"]))
        self.assertIn("cudaErrorLaunchFailure", run.others[0]["reason"])


if __name__ == "__main__":
    unittest.main()
