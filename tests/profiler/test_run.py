"""spatter_profile run, on programs that nvcc builds as a user would have it."""

import functools
import json
import os
import shutil
import signal
import subprocess
import tempfile
import unittest
from pathlib import Path

from program import EXAMPLES, HERE, PROGRAM, ProgramTest

BUILD = Path(PROGRAM).parent
BUILT = tempfile.TemporaryDirectory()
SOURCE = HERE / "application.cu"
INDICES = [i * i % 1000 for i in range(256)]


@functools.cache
def build(source, *options, runtime="shared", architecture=80):
    program = Path(tempfile.mkdtemp(dir=BUILT.name), source.stem)
    code = f"-gencode=arch=compute_{architecture},code=compute_{architecture}"
    command = ["nvcc", "-std=c++17", f"-cudart={runtime}", "-lineinfo", code, *options]
    subprocess.run([*command, source, "-o", program], check=True)
    return program


def application():
    return build(SOURCE, "-g")


def place(comment, source=SOURCE):
    lines = source.read_text().splitlines()
    (number,) = (i for i, line in enumerate(lines, 1) if line.endswith(f"// {comment}"))
    return f"{source.name}:{number}"


def text_of(source):
    return f"{Path(source['file']).name}:{source['line']}"


def tearDownModule():
    BUILT.cleanup()


class RunTest(ProgramTest):
    def run_it(self, *words, options="", code=0, program=None):
        command = ["--json=p.json", *options.split(), "--", program or application(), *words]
        return self.run_program("run", command, code)

    def saved(self):
        return json.loads((self.folder / "p.json").read_text())

    def launches(self):
        return {kernel["kernel"]: kernel["launches"] for kernel in self.saved()["kernels"]}


class WholeWay(RunTest):
    def test_the_deck_holds_the_programs_indices_and_is_replayed(self):
        self.run_it(options="--export-deck deck.json")
        deck = json.loads((self.folder / "deck.json").read_text())
        (entry,) = deck
        self.assertTrue(entry["name"].endswith(place("the table")))
        self.assertEqual(
            (entry["kernel"], entry["type"], entry["pattern"]), ("Gather", "f32", INDICES)
        )
        options = ["--deck=deck.json", "--backend=openmp", "--allocator=default", "--stream=1000"]
        options += ["--benchmark_dry_run", "--benchmark_out=result.json"]
        subprocess.run([BUILD / "spatter_bench", *options], cwd=self.folder, check=True)
        result = json.loads((self.folder / "result.json").read_text())
        self.assertEqual(result["not_measured"], [])
        self.assertCountEqual(
            [(row["name"].split("/")[0], row["bytes_moved"]) for row in result["benchmarks"]],
            [("Gather", 4 * 256)],
        )

    def gate(self, old, new):
        self.run_it(program=old)
        (self.folder / "p.json").rename(self.folder / "old.json")
        self.run_it(program=new)
        command = [BUILD / "spatter_compare", "gate", "old.json", "p.json"]
        result = subprocess.run(command, cwd=self.folder, capture_output=True, text=True)
        return result.returncode, result.stdout + result.stderr

    def test_one_uncoalesced_load_fails_the_gate(self):
        self.assertEqual(self.gate(application(), application())[0], 0)
        # A per-thread default stream renames half of the runtime's functions.
        code, text = self.gate(
            application(), build(SOURCE, "-DSTEP=8", "-default-stream=per-thread")
        )
        self.assertEqual(code, 1, text)
        self.assertIn(place("the load of indices"), text)

    def test_the_advised_padding_gives_the_promised_wavefronts_and_its_loss_fails_the_gate(self):
        source = EXAMPLES / "transpose.cu"
        code, text = self.gate(build(source, "-DPAD=1"), build(source))
        self.assertEqual(code, 1, text)
        (padded,) = json.loads((self.folder / "old.json").read_text())["kernels"]
        (advice,) = self.saved()["kernels"][0]["paddings"]
        self.assertEqual(
            (advice["array"], advice["row_bytes"], advice["pad_bytes"]), ("tile", 128, 4)
        )
        self.assertEqual(advice["padded_wavefronts"], padded["wavefronts"])
        self.assertEqual(padded["bank_conflicts"], 0)

    def test_it_runs_from_an_installed_tree_that_has_moved(self):
        subprocess.run(
            [os.environ["CMAKE_COMMAND"], "--install", BUILD / "profiler", "--prefix=first"],
            cwd=self.folder,
            check=True,
        )
        moved = (self.folder / "first").rename(self.folder / "moved here")
        command = [moved / "bin/spatter_profile", "run", application()]
        self.assertIn(place("the table").encode(), subprocess.check_output(command))


class Results(RunTest):
    def test_symbols_streams_and_pitched_pinned_and_managed_memory_work(self):
        result = self.run_it("calls", "[a,b] --json")
        self.assertIn("thread  42|0.2  |1099511627776%!\ndone [a,b] --json\n", result.stdout)
        self.assertEqual(result.stderr.count("means nothing"), 1)
        self.assertEqual(self.launches(), {"gather": 3, "scale": 1, "greet": 1})
        self.assertRegex(result.stdout, r"\n +3 +72 +\d+ +\d+ +0 +0 +0 +1.00 +persistent +gather\n")
        profile = self.saved()
        self.assertTrue(profile["complete"])
        for name, value in profile["metrics"].items():
            for parts in ("kernels", "launches"):
                self.assertEqual(sum(part["metrics"][name] for part in profile[parts]), value)

    def test_options_choose_kernels_and_launches(self):
        listing = self.run_program(application(), "--list --kernel scale").stdout
        for options, launches in {
            "--kernel gree --kernel cal": {"scale": 1, "greet": 1},
            f"--kernel {listing.split('.')[0]}": {"scale": 1},
            "--launch-skip 2 --launch-count 2": {"gather": 1, "scale": 1},
            "--profiler-calls": {"scale": 1},
        }.items():
            with self.subTest(options):
                self.assertIn("done", self.run_it("calls", options=options).stdout)
                self.assertEqual(self.launches(), launches)
        self.assertNotIn("done", self.run_it("calls", options="--launch-count 2 --stop").stdout)
        self.assertEqual((self.launches(), self.saved()["complete"]), ({"gather": 2}, True))

    def test_a_script_may_start_the_program_and_json_may_have_standard_output(self):
        words = ["--json=-", "sh", "-c", 'cd / && "$0" && "$0"', application()]
        result = self.run_program("run", words)
        self.assertEqual(len(json.loads(result.stdout)["launches"]), 1)
        self.assertIn("only the first was profiled", result.stderr)

    def test_separately_compiled_files_share_only_their_external_names(self):
        part = HERE / "linked_part.cu"
        result = self.run_it(program=build(HERE / "linked_main.cu", "-rdc=true", part))
        self.assertIn("part 21\nmain 4 11\n", result.stdout)
        places = [
            text_of(a["source"]) for a in self.saved()["accesses"] if a["buffers"] == ["weights"]
        ]
        self.assertIn(place("the weight", part), places)

    def test_a_kernels_score_is_of_its_own_reads(self):
        self.run_it("calls")
        together = self.saved()
        for kernel in together["kernels"]:
            self.run_it("calls", options=f"--kernel {kernel['kernel']}")
            for key in ("total_regions", "faar_regions", "class", "metrics"):
                self.assertEqual(kernel[key], self.saved()[key])

    def test_a_branch_on_a_clock_is_an_assumption(self):
        self.assertIn("depends on a clock", self.run_it("clock").stderr)
        places = {text_of(assumption["source"]) for assumption in self.saved()["assumptions"]}
        self.assertEqual(places, {place("the clock")})

    def test_a_launch_that_never_ran_is_told_of(self):
        self.assertIn("without waiting for 1 of its launches", self.run_it("leave").stderr)

    def test_thrust_is_put_down_to_the_users_lines(self):
        source = HERE / "with_thrust.cu"
        result = self.run_it(program=build(source, "-g", architecture=90))
        accesses = self.saved()["accesses"]
        lookup = next(a for a in accesses if text_of(a["source"]) == place("the functor", source))
        self.assertEqual(lookup["buffers"], [place("the table", source)])
        copy = next(access for access in accesses if "bulk" in access["instruction"])
        self.assertEqual(text_of(copy["source"]), place("the transform", source))
        self.assertRegex(copy["library"]["file"], r"^\w+\.h$")
        self.assertRegex(
            result.stdout, r"Sectors per request of transform_kernel<.{,60}, \.\.\.>\n"
        )


class Failures(RunTest):
    def test_what_ends_a_run_is_named_and_leaves_the_profile_so_far(self):
        for mode, code, cause in (
            ("crash", 1, "Segmentation fault"),
            ("abort", 1, "Aborted"),
            ("fail", 1, "it exited with 7"),
            ("stray", 1, f"launch 2 of gather, at {place('the load of indices')}"),
            ("spin", 1, "raise --max-steps"),
            ("graph", 2, "it calls cudaGraphCreate"),
        ):
            with self.subTest(mode):
                self.assertIn(cause, self.run_it(mode, options="--max-steps 1e4", code=code).stderr)
                self.assertFalse(self.saved()["complete"])
                self.assertEqual(self.saved()["kernels"][0]["requests"], 24)
                (self.folder / "p.json").unlink()

    def test_an_interrupt_in_a_kernel_or_on_the_host_leaves_the_profile_so_far(self):
        for mode, sign, number in (
            ("spin", "launch 2, greet: 0.0% of its blocks", signal.SIGINT),
            ("idle", "idle", signal.SIGINT),
            ("idle", "idle", signal.SIGUSR1),
        ):
            command = [PROGRAM, "run", "--json=p.json", "--max-steps=1e15", application(), mode]
            with subprocess.Popen(
                command, cwd=self.folder, stderr=subprocess.PIPE, text=True
            ) as run:
                next(line for line in run.stderr if sign in line)
                run.send_signal(number)
                self.assertIn("the run so far", run.stderr.read())
            self.assertEqual((run.returncode, self.saved()["complete"]), (128 + number, False))
            self.assertEqual(self.launches()["gather"], 1)
            (self.folder / "p.json").unlink()

    def test_a_run_that_fails_or_is_stopped_keeps_the_earlier_files(self):
        self.write("p.json", "earlier")
        self.write("d.json", "earlier")
        for mode in ("fail", "crash"):
            self.run_it(mode, options="--export-deck=d.json", code=1)
        command = [PROGRAM, "run", "--json=p.json", application(), "idle"]
        with subprocess.Popen(command, cwd=self.folder, stderr=subprocess.PIPE, text=True) as run:
            next(line for line in run.stderr if "idle" in line)
            run.terminate()
            self.assertIn("p.json.previous", run.stderr.read())
        for name in ("p.json.previous", "d.json.previous"):
            self.assertEqual((self.folder / name).read_text(), "earlier")

    def test_a_profile_holds_no_absolute_path(self):
        self.run_it(options="--export-deck=d.json")
        for name in ("p.json", "d.json"):
            self.assertNotRegex((self.folder / name).read_text(), r"""[ "'(]/\w""")

    def test_a_run_with_no_profile_says_why_and_keeps_the_earlier_one(self):
        earlier = self.write("p.json", "earlier")
        self.write("empty.c", "")
        self.write("main.c", "int main() {}")
        for command in (
            "gcc -shared empty.c -o libcublas.so.13",
            "gcc -shared empty.c -o libcudart.so.9.2",
            "gcc main.c -Wl,--no-as-needed -L. -l:libcublas.so.13 -o blas",
            "gcc main.c -Wl,--no-as-needed -L. -l:libcudart.so.9.2 -o old",
        ):
            subprocess.run(command.split(), cwd=self.folder, check=True)
        shutil.copy(application(), self.folder / "app")
        for words, code, cause in (
            (["./absent"], 2, "absent: No such file"),
            (["app"], 2, "write ./app"),
            ([build(EXAMPLES / "transpose.cu", runtime="static")], 2, "add -cudart shared"),
            (["./blas"], 2, "it needs cuBLAS"),
            (["./old"], 2, "it needs libcudart.so.9.2"),
            (["true"], 2, "launched no kernel"),
            (["./app", "p.json"], 2, "would overwrite"),
            (["--stop", "./app"], 2, "--stop needs --launch-count"),
            (["--kernel=absent", "./app"], 2, "choose none of its 1 launches"),
            (["--max-memory=6Ki", "./app"], 1, "--max-memory"),
            (["./app", "vanish"], 1, "no chance to save"),
        ):
            with self.subTest(cause):
                self.assert_fails("run", ["--json=p.json", *words], cause, code)
                self.assertEqual(earlier.read_text(), "earlier")


if __name__ == "__main__":
    unittest.main()
