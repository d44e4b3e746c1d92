"""What the gate and --explain make of whole programs."""

import json
import subprocess
import sys
import unittest

from program import HERE, PROGRAM
from test_run import BUILD, RunTest, build, place, tearDownModule, text_of  # noqa: F401

SOURCE = HERE / "verdicts.cu"


class Verdicts(RunTest):
    def run_mode(self, mode, **keywords):
        return self.run_it(mode, program=build(SOURCE), **keywords)

    def gate(self, old, new, code=0):
        self.run_mode(old)
        (self.folder / "p.json").rename(self.folder / "old.json")
        self.run_mode(new, code=code)
        command = [BUILD / "spatter_compare", "gate", "old.json", "p.json"]
        return subprocess.run(command, cwd=self.folder, capture_output=True, text=True)

    def deck(self, mode):
        self.run_mode(mode, options="--export-deck=d.json")
        return {text_of(e["source"]): e for e in json.loads((self.folder / "d.json").read_text())}

    def test_adds_to_one_address_fail_the_gate_though_they_take_fewer_sectors(self):
        gate = self.gate("spread", "hot")
        self.assertEqual((gate.returncode, "faster" in gate.stdout), (1, False))
        line = place("the global add", SOURCE)
        self.assertRegex(gate.stdout, rf"atomic_rounds  \(40 to 288; most at \S*{line}, 8 to 256")
        marked = [
            (access["atomic_rounds"], access["contended"])
            for access in self.saved()["accesses"] + self.saved()["shared_accesses"]
            if access["kind"] == "atomic"
        ]
        self.assertEqual(marked, [(256, True), (32, True)])
        self.assertEqual(list(self.deck("hot")), [line])

    def test_a_tiled_product_loads_16_bytes_at_a_time(self):
        self.run_mode("tiles")
        loads = [a for a in self.saved()["shared_accesses"] if a["kind"] == "load"]
        self.assertEqual({(a["bytes"], a["unsure"]) for a in loads}, {(16, False)})
        self.assertEqual(sum(a["requests"] for a in loads), 8 * 2 * (64 + 64) // 4)

    def test_no_padding_is_advised_for_accesses_that_ptxas_may_merge(self):
        self.assertIn("unsure", self.run_mode("halves").stdout)
        (kernel,) = self.saved()["kernels"]
        self.assertGreater(kernel["bank_conflicts"], 0)
        self.assertEqual(kernel["paddings"], [])

    def test_no_padding_is_advised_for_a_load_that_picks_between_arrays(self):
        self.run_mode("either")
        (kernel,) = self.saved()["kernels"]
        self.assertGreater(kernel["bank_conflicts"], 0)
        self.assertEqual(kernel["paddings"], [])

    def test_refused_launches_leave_a_profile_that_the_gate_refuses(self):
        gate = self.gate("sizes", "refused", code=1)
        self.assertEqual(gate.returncode, 2)
        self.assertIn("a launch of strided was refused (a block may have", gate.stderr)
        self.assertEqual([r["launches"] for r in self.saved()["refused_launches"]], [2])

    def test_an_entry_is_a_typical_launch_with_the_weight_of_all(self):
        entry = self.deck("sizes")[place("the stride", SOURCE)]
        self.assertEqual((entry["pattern"], entry["weight"]), (list(range(0, 16384, 8)), 41 / 8))

    def test_explain_counts_what_the_profile_did_and_what_another_layout_would(self):
        deck = self.deck("layouts")
        points, arrays = (place(name, SOURCE) for name in ("the structures", "the two arrays"))
        self.assertEqual(list(deck), [points, arrays])
        self.assertEqual([deck[points][key] for key in ("width", "type")], [3, "f64"])
        self.assertEqual([deck[arrays][key] for key in ("fields", "index")], [2, "i64"])
        flags = ["--deck=d.json", "--explain", "--benchmark_filter=OpenMP"]
        command = [BUILD / "spatter_bench", *flags, "--benchmark_format=json"]
        found = json.loads(subprocess.check_output(command, cwd=self.folder))["explanations"]
        counts = {
            text_of(e["source"]): {c["change"]: c["sectors_per_request"] for c in e["counts"]}
            for e in found
        }
        for access in self.saved()["accesses"]:
            if access["uncoalesced"]:
                given = counts[text_of(access["source"])][None]
                self.assertEqual(given, access["sectors_per_request"])
        self.assertEqual([counts[points][key] for key in (None, "soa", "f32")], [24, 8, 12])
        self.assertEqual([counts[arrays][key] for key in (None, "aos", "renumber")], [32, 16, 4])

    def test_memory_that_nothing_touches_takes_no_room(self):
        script = "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True); "
        script += "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
        command = [sys.executable, "-c", script, PROGRAM, "run", build(SOURCE), "large"]
        self.assertLess(int(subprocess.check_output(command).split()[-1]), 200 << 10)


if __name__ == "__main__":
    unittest.main()
