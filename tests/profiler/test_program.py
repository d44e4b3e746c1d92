"""spatter_profile as its users run it. Needs no CUDA toolkit."""

import json
import os
import shutil
import signal
import string
import struct
import subprocess
import unittest

from program import HERE, PROGRAM, ProgramTest, npy

PTX = HERE / "lookup.ptx"
LOOKUP = "--kernel look --grid 1 --block 64"
GIVEN = f"{LOOKUP} --arg 0=64 --arg 1=@idx.npy"
INDICES = [8 * (i % 16) for i in range(64)]


class LookupTest(ProgramTest):
    def setUp(self):
        super().setUp()
        self.write("idx.npy", npy(INDICES))


class Results(LookupTest):
    def assert_holds(self, found, stored, place):
        if isinstance(stored, dict):
            for key, value in stored.items():
                self.assert_holds(found[key], value, f"{place}.{key}")
        elif isinstance(stored, list):
            for i, (one, other) in enumerate(zip(found, stored, strict=True)):
                self.assert_holds(one, other, f"{place}[{i}]")
        else:
            self.assertEqual(found, stored, place)

    def test_every_key_of_format_1_keeps_its_meaning(self):
        shutil.copy(PTX, self.folder)
        stored = json.loads((HERE / "format_1.json").read_text())
        del stored["program_version"], stored["format_version"]  # 2 changed only shared accesses
        self.assert_holds(self.profile("lookup.ptx", f"{GIVEN} --arg 2=t"), stored, "")

    def test_report_marks_the_uncoalesced_load_and_gives_the_window(self):
        report = self.run_program(PTX, f"{GIVEN} --arg 2=t").stdout
        self.assertRegex(report, r"\(all\) +512 +16 +24 +0.67 +persistent +8\n")
        self.assertRegex(report, r"lookup.cu:3 +ld.global.u32 +arg1 +2 +4.0 +4.0\n")
        self.assertRegex(report, r"lookup.cu:4 +ld.global.f32 +t +2 +16.0 +2.0 +uncoalesced\n")
        self.assertIn("base_ptr = (char*)t + 0;", report)
        self.assertIn("num_bytes = 512;", report)
        self.assertIn("probably there already", report)
        self.assertIn("hitRatio = kept / 512.0f;", report)

    def test_list_shows_parameters_and_what_cannot_be_run(self):
        listing = self.run_program(PTX, "--list").stdout
        self.assertIn("lookup(int, int const*, float const*, float*)\n  0  s32      int\n", listing)
        self.assertIn("spin\n  0  pointer\n", listing)
        self.assertRegex(listing, r"sample\n  cannot be run: .*lookup.ptx:53: .*'tex.1d")

    def test_settings_change_the_range_and_the_window(self):
        self.assertEqual(self.profile(PTX, f"{GIVEN} --frequent 3")["faar_regions"], 0)
        self.assertEqual(self.profile(PTX, f"{GIVEN} --set-aside 100")["window"]["num_bytes"], 96)

    def test_a_launch_that_reads_nothing_has_no_class(self):
        profile = self.profile(PTX, f"{LOOKUP} --arg 0=0")
        self.assertEqual(
            [profile[key] for key in ("class", "frequency_score", "window")], [None] * 3
        )

    def test_raw_bytes_are_taken_as_they_are(self):
        self.write("idx.dat", struct.pack("<i", 0x8B1F))  # Starts as gzip does.
        profile = self.profile(PTX, f"{LOOKUP} --arg 0=1 --arg 1=@idx.dat")
        self.assertEqual(profile["buffers"][1]["read"]["begin"], 4 * 0x8B1F // 32 * 32)

    def test_memory_follows_the_sectors_not_the_span_or_the_accesses(self):
        self.write("far.npy", npy([(i % 16) << 26 for i in range(4096)]))
        launch = {"kernel": "look", "grid": 16, "block": 256, "args": [4096, "i@far.npy", "t", "o"]}
        self.write("many.json", json.dumps({"launches": [launch] * 100}))
        profile = self.profile(PTX, "--launches many.json --max-memory 256Ki")
        self.assertEqual(profile["visits"], 100 * (512 + 128 * 16))
        self.assertLessEqual(len(profile["graph"]["order"]), 4096)

    def test_launches_share_only_the_buffers_that_have_names(self):
        (self.folder / "app").mkdir()
        self.write("app/own.npy", npy(range(64)))
        launch = {"kernel": "look", "grid": [1], "block": "64", "args": [64, "@own.npy", "t", None]}
        self.write("app/two.json", json.dumps({"launches": [launch, launch]}))
        buffers = self.profile(PTX, "--launches app/two.json")["buffers"]
        self.assertEqual(
            {buffer["name"]: buffer["faar_regions"] for buffer in buffers},
            {"launch0.arg1": 0, "t": 8, "launch0.arg3": 0, "launch1.arg1": 0, "launch1.arg3": 0},
        )

    def test_a_deck_carries_the_size_of_its_elements(self):
        for bits, kind, step in ((8, "f32", 16), (16, "f32", 16), (32, "f32", 16), (64, "f64", 8)):
            path = self.write(
                "k.ptx",
                ".version 7.0 .address_size 64 .entry k(.param .u64 .ptr a) { .reg .b64 %a, %v;"
                ".reg .b32 %t; ld.param.u64 %a, [a]; mov.u32 %t, %tid.x;"
                f"mad.wide.u32 %a, %t, 64, %a; ld.global.u{bits} %v, [%a]; }}",
            )
            self.run_program(path, "--grid 1 --block 3 --export-deck deck.json")
            (entry,) = json.loads((self.folder / "deck.json").read_text())
            self.assertEqual((entry["type"], entry["pattern"]), (kind, [0, step, 2 * step]))

    def test_a_deck_holds_only_the_uncoalesced_lines(self):
        self.run_program(PTX, f"{GIVEN} --export-deck deck.json")
        (entry,) = json.loads((self.folder / "deck.json").read_text())
        self.assertEqual(
            [entry[key] for key in ("kernel", "pattern", "index", "weight", "device", "source")],
            [
                *("Gather", INDICES, "i32", 1, "gpu"),
                {"file": "lookup.cu", "line": 4, "function": "lookup"},
            ],
        )

    def test_a_deck_of_coalesced_accesses_is_empty_and_says_so(self):
        self.write("near.npy", npy(range(64)))
        options = f"{LOOKUP} --arg 0=64 --arg 1=@near.npy --export-deck deck.json"
        self.assertIn("the deck has no entries", self.run_program(PTX, options).stderr)
        self.assertEqual(json.loads((self.folder / "deck.json").read_text()), [])

    def test_a_symbol_that_stands_for_terabytes_is_left_mangled(self):
        symbol = "_Z1f1AIiiE" + "".join(
            f"S_IS{i}_S{i}_E" for i in string.digits + string.ascii_uppercase
        )
        path = self.write("k.ptx", f".version 7.0 .address_size 64 .entry {symbol}() {{}}")
        self.assertEqual(self.run_program(path, "--list").stdout, "1. f\n")
        self.assertEqual(self.run_program(path, "--list --kernel 1").stdout, f"1. {symbol}\n")
        symbol = symbol.replace("_Z1f1AIiiE", "_ZN3cub6detail5SweepI1AIiiE") + "EEvv"
        path = self.write("k.ptx", f".version 7.0 .address_size 64 .entry {symbol}() {{}}")
        self.assertEqual(self.run_program(path, "--list").stdout, "1. Sweep<...>\n")

    def test_a_users_text_stays_text(self):
        name = 'a"\\\x1b$(b)'
        profile = self.profile(PTX, [*GIVEN.split(), "--arg", f"2={name}"])
        self.assertEqual(profile["window"]["buffer"], name)
        self.assertNotIn(
            "\x1b", self.run_program(PTX, [*GIVEN.split(), "--arg", f"2={name}"]).stdout
        )


class Doubts(LookupTest):
    def test_an_address_from_unknown_contents_is_refused_or_declared(self):
        self.assert_fails(
            PTX,
            f"{LOOKUP} --arg 0=64",
            "lookup.ptx:22: the address of 'ld.global.f32' depends on the contents of 'arg1'",
        )
        (assumption,) = self.profile(PTX, f"{LOOKUP} --arg 0=64 --assume-zero")["assumptions"]
        self.assertEqual((assumption["decides"], assumption["ptx_line"]), ("global address", 22))

    def test_a_missing_number_is_refused_if_it_decides_a_branch(self):
        self.assert_fails(PTX, LOOKUP, "depends on argument 0")

    def test_a_branch_on_unknown_contents_is_declared_everywhere(self):
        result = self.run_program(PTX, "--kernel clip --grid 1 --json out.json")
        self.assertIn("values that nobody gave", result.stdout)
        self.assertIn(
            "warning: the branch at PTX line 48 depends on the contents of", result.stderr
        )
        self.assertEqual(len(json.loads((self.folder / "out.json").read_text())["assumptions"]), 1)

    def test_odd_reads_are_warned_of(self):
        self.write("wide.npy", npy([1], "<i8"))
        (warning,) = self.profile(PTX, "--kernel spin --grid 1 --block 1 --arg 0=@wide.npy")[
            "warnings"
        ]
        self.assertIn("elements of 8 bytes, but is read 4 bytes at a time", warning)
        self.write(
            "idx.npy", npy(INDICES).replace(b"False, 'shape': (64,)", b"True, 'shape': (8, 8)")
        )
        self.assertIn("column by column", self.profile(PTX, GIVEN)["warnings"][0])
        self.write("idx.npy", npy([-1] * 64))
        self.assertIn("'arg2' is read below", self.profile(PTX, GIVEN)["warnings"][0])


class Failures(LookupTest):
    def test_bad_usage_is_refused_and_writes_nothing(self):
        self.write("wide.npy", npy(INDICES, "<i8"))
        self.write("big.npy", npy(INDICES, ">i4"))
        self.write("short.npy", npy(INDICES)[:-1])
        self.write("list", "1, 2, 3\n")
        for options, cause in {
            "": "give --grid and --block",
            f"{GIVEN} --bogus": "--bogus",
            "--list": "--json has no use with --list",
            "--launches x --grid 1": "--grid has no use with --launches",
            f"{GIVEN} --nvcc-option=-G": "only for a .cu file",
            "--grid 1 --block 1": "name one of the kernels",
            "--kernel gemm --grid 1 --block 1": "no kernel's name holds 'gemm'",
            "--kernel p --grid 1 --block 1": "'p' fits several kernels",
            "--kernel sample --grid 1 --block 1": "lookup.ptx:53: the instruction 'tex.1d",
            "--kernel look --grid 1": "give the size of a block",
            "--kernel look --grid 0 --block 1": "--grid: ",
            "--kernel look --grid 1,65536 --block 1": "a grid may be",
            "--kernel look --grid 1 --block 33,32": "from 1 to 1024 threads",
            "--kernel clip --grid 1 --block 64": "needs a block of 32,1,1",
            f"{LOOKUP} --arg 64": "expected POSITION=VALUE",
            f"{LOOKUP} --arg 4=1": "the kernel has 4 parameters",
            f"{LOOKUP} --arg n=1": "neither a parameter's position nor a variable",
            f"{LOOKUP} --arg 0=1.5": "argument '0': ",
            f"{LOOKUP} --arg 0=3e9": "argument '0': ",
            f"{LOOKUP} --arg 0=many": "it takes a number",
            f"{LOOKUP} --arg 0=s64:1": "does not fit there",
            f"{GIVEN} --arg 0=2": "it is given twice",
            f"{LOOKUP} --arg 1=64": "it is a pointer",
            f"{LOOKUP} --arg 1=idx.npy": "a file is given as @FILE",
            f"{LOOKUP} --arg 1=@absent": "absent: No such file",
            f"{LOOKUP} --arg 1=@wide.npy": "8-byte integers, but the parameter is 'int const*'",
            f"{LOOKUP} --arg 1=@big.npy": "big-endian",
            f"{LOOKUP} --arg 1=@short.npy": "promises 256 bytes of data, but it has 255",
            f"{LOOKUP} --arg 1=@list": "this is text",
            f"{LOOKUP} --arg 1=@/dev/zero --max-memory 1Mi": "it is larger than",
            f"{GIVEN} --export-deck ./out.json": "would overwrite",
            f"{LOOKUP} --arg 1=@list --export-deck list": "would overwrite",
            f"{GIVEN} --export-deck absent/deck.json": "absent",
        }.items():
            with self.subTest(options):
                self.assert_fails(PTX, f"{options} --json out.json", cause)
                self.assertFalse((self.folder / "out.json").exists())

    def test_bad_launch_files_are_refused_with_the_place(self):
        first = '{"kernel": "look", "grid": 1, "block": 1, "args": [1, "i"]}'
        for launches, cause in {
            "{": "app.json: parse error at line 1",
            "": "at least one launch",
            "[" * 100_000: "nested deeper",
            '{"gird": 1}': "app.json: launch 0: 'gird': there is no such key; did you mean 'grid'",
            '{"grid": 1, "grid": 2}': "'grid' stands twice",
            '{"grid": 1.5}': "launch 0: 'grid': ",
            '{"grid": 1, "args": [[1]]}': "'args': '0': expected a number or a string",
            first + ', {"block": 1}': "launch 1: it has no 'grid'",
            first
            + ","
            + first.replace('"i"', '"i@idx.npy"'): "launch 1: argument '1': the contents",
        }.items():
            with self.subTest(launches[:40]):
                self.write("app.json", f'{{"launches": [{launches}]}}')
                self.assert_fails(PTX, "--launches app.json", cause)

    def test_a_failed_run_exits_1_and_keeps_the_earlier_result(self):
        earlier = self.write("out.json", "earlier")
        huge = "--kernel look --grid 1e6 --block 256 --arg 0=1e9 --assume-zero"
        for options, cause in {
            "--kernel look --grid 2 --block 64 --arg 0=65 --arg 1=@idx.npy": "offset 256 of 'arg1'",
            "--kernel spin --grid 1 --block 1 --max-steps 1000": "raise --max-steps",
            f"{huge} --max-memory 1Mi": "raise --max-memory",
        }.items():
            with self.subTest(options):
                self.assert_fails(PTX, f"{options} --json out.json", cause, code=1)
                self.assertEqual(earlier.read_text(), "earlier")
        self.assert_fails(PTX, f"{GIVEN} --json /dev/full", "/dev/full", code=1)

    def test_a_long_run_shows_progress_and_can_be_interrupted(self):
        options = ["--kernel=spin", "--grid=1", "--block=1", "--max-steps=1e15", "--json=out.json"]
        with subprocess.Popen(
            [PROGRAM, PTX, *options], cwd=self.folder, stderr=subprocess.PIPE
        ) as run:
            line = run.stderr.readline()
            run.send_signal(signal.SIGINT)
        self.assertIn(b"0.0% of its blocks", line)
        self.assertEqual(run.returncode, 130)
        self.assertFalse((self.folder / "out.json").exists())


class Tools(ProgramTest):
    def path_with(self, tool, script):
        self.write(tool, f"#!/bin/sh\n{script}\n").chmod(0o755)
        return {**os.environ, "PATH": str(self.folder)}

    def test_help_and_version(self):
        for text in (self.run_program("--help", "").stdout, self.run_program("run", "-h").stdout):
            self.assertLess(text.index("Examples:"), text.index("--max-steps"))
            self.assertLessEqual(max(map(len, text.splitlines())), 100)
        self.assertRegex(self.run_program("--version", "").stdout, r"^spatter_profile \d+\.\d+")

    def test_a_missing_or_failing_tool_is_named(self):
        env = self.path_with("nvcc", "echo 'k.cu(1): error' >&2; exit 1")
        self.assert_fails(self.write("k.cu", "x"), "--list", "k.cu(1): error", env=env)
        self.assert_fails(self.write("$(x).cu", "x"), "--list", "shell syntax", env=env)

    def executable(self, *targets, flags=0, size=0):
        entries = b""
        for target in targets:
            text = f".version 7.0\n.target {target}\n.address_size 64\n.entry k() {{}}\0".encode()
            header = (1, 0x0101, 64, len(text), len(text), flags, size)
            entries += struct.pack("<HHIQI20xQ8xQ", *header) + text
        fatbin = struct.pack("<IHHQ", 0xBA55ED50, 1, 16, len(entries)) + entries
        # It lies across the edge of the reader's window.
        return b"\x7fELF".ljust((2 << 20) - 5, b"x") + fatbin

    def test_the_newest_ptx_of_an_executable_is_taken(self):
        path = self.write("app", self.executable("sm_90", "sm_100", "sm_80"))
        self.assertEqual(
            self.profile(path, "--grid 1 --block 1")["launches"][0]["target"], "sm_100"
        )
        self.assertEqual(self.run_program(path, "--print-ptx").stdout.count(".entry k"), 3)
        self.assert_fails(PROGRAM, "--list", "holds no PTX")

    def test_damaged_device_code_is_named(self):
        for contents, cause in (
            (self.executable("sm_80")[:-9], "cut short"),
            (self.executable("sm_80", flags=0x8000, size=100), "damaged"),
            (self.executable("sm_80", flags=0x2000, size=100), "damaged"),
            (self.executable("sm_80", flags=0x8000, size=1 << 40), "limit of 256 MiB"),
        ):
            self.assert_fails(self.write("app", contents), "--list", cause)


if __name__ == "__main__":
    unittest.main()
