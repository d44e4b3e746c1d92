"""Runs spatter_profile for tests, each in a folder of its own."""

import json
import os
import struct
import subprocess
import tempfile
import unittest
from pathlib import Path

HERE = Path(__file__).resolve().parent
EXAMPLES = HERE.parent.parent / "examples" / "profiler"
PROGRAM = os.environ["SPATTER_PROFILE"]


def npy(values, dtype="<i4"):
    header = f"{{'descr': '{dtype}', 'fortran_order': False, 'shape': ({len(values)},), }}"
    code = {"i4": "i", "i8": "q", "f4": "f"}[dtype[1:]]
    data = struct.pack(f"{dtype[0]}{len(values)}{code}", *values)
    return b"\x93NUMPY\x01\x00" + struct.pack("<H", 118) + f"{header:117}\n".encode() + data


class ProgramTest(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def write(self, name, contents):
        path = self.folder / name
        path.write_bytes(contents.encode() if isinstance(contents, str) else contents)
        return path

    def run_program(self, source, options, code=0, **keywords):
        words = options.split() if isinstance(options, str) else options
        result = subprocess.run(
            [PROGRAM, source, *words], cwd=self.folder, capture_output=True, text=True, **keywords
        )
        self.assertEqual(result.returncode, code, result.stderr)
        return result

    def profile(self, source, options):
        words = options.split() if isinstance(options, str) else options
        return json.loads(self.run_program(source, [*words, "--json", "-"]).stdout)

    def assert_fails(self, source, options, cause, code=2, **keywords):
        self.assertIn(cause, self.run_program(source, options, code, **keywords).stderr)
