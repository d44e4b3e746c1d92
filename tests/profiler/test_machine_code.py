"""The accesses that are counted, against those that ptxas emits for sm_80."""

import re
import shutil
import subprocess
import unittest
from collections import Counter

from program import HERE, ProgramTest

SOURCE = HERE / "merging.cu"
BYTES = {"": 4, "64": 8, "128": 16}


@unittest.skipUnless(shutil.which("cuobjdump") and shutil.which("nvdisasm"), "no disassembler")
class MachineCode(ProgramTest):
    def test_widths_and_numbers_are_those_of_the_machine_code(self):
        for form in ("ptx", "cubin"):
            command = ["nvcc", "-arch=sm_80", f"-{form}", SOURCE, "-o", f"k.{form}"]
            subprocess.run(command, cwd=self.folder, check=True)
        listing = subprocess.check_output(
            ["cuobjdump", "-sass", self.folder / "k.cubin"], text=True
        )
        kernels = listing.split("Function : ")[1:]
        self.assertEqual(len(kernels), SOURCE.read_text().count("\nKERNEL("))
        for code in kernels:
            name = code.split()[0]
            with self.subTest(name):
                profile = self.profile("k.ptx", f"--kernel {name} --grid 1 --block 32")
                emitted = Counter(
                    ("load" if opcode == "LDS" else "store", BYTES[bits])
                    for opcode, bits in re.findall(r" (LDS|STS)\.?(\d*) ", code)
                )
                counted = Counter((a["kind"], a["bytes"]) for a in profile["shared_accesses"])
                self.assertEqual(counted, emitted)
                self.assertEqual(len(profile["accesses"]), len(re.findall(r" (LDG|STG)\b", code)))


if __name__ == "__main__":
    unittest.main()
