"""`spatter_compare ab` on real builds, whose clocks are planted so that no verdict is luck."""

import json

from harness import BUILD, FAULTY, SMALL, run

COMPARE = BUILD / "spatter_compare"


def build_with(folder, fault):
    path = folder / fault
    path.write_text(f'#!/bin/sh\nFAULT={fault} exec "{FAULTY}" "$@"\n')
    path.chmod(0o755)
    return path


def verdicts(folder, old, new, *flags, code):
    run(COMPARE, "ab", old, new, f"--json={folder}/v.json", "--", *SMALL, *flags, code=code)
    return json.loads((folder / "v.json").read_text())["cases"]


def test_a_slower_build_is_found_and_the_same_one_passes(tmp_path):
    old, new = (build_with(tmp_path, fault) for fault in ("model", "slow-model"))
    flags = ["--stride=2", "--impl=plain"]
    found = verdicts(tmp_path, old, new, *flags, code=1)
    assert [(case["verdict"], round(case["ratio"], 6)) for case in found] == [("slower", 1.25)] * 2
    assert {case["verdict"] for case in verdicts(tmp_path, old, old, *flags, code=0)} == {"same"}


def test_a_wrong_result_is_broken(tmp_path):
    old, new = (build_with(tmp_path, fault) for fault in ("model", "wrong-index"))
    for case in verdicts(tmp_path, old, new, "--stride=2", "--impl=plain", code=1):
        assert case["verdict"] == "broken" and "wrong result" in case["note"]


def test_a_plain_benchmark_takes_turns(tmp_path):
    bench = BUILD / "tests" / "bench_with_plain"
    (case,) = verdicts(tmp_path, bench, bench, "--benchmark_filter=BM_Bytes", code=0)
    assert (case["verdict"], case["ratio"]) == ("same", 1)


def test_only_a_lack_of_memory_is_no_room():
    def answer(*flags):
        listed = run(FAULTY, *SMALL, *flags, "--benchmark_list_tests").stdout.split()
        done = run(FAULTY, *SMALL, *flags, "--take-turns", input=f"open {listed[0]}\n",
                   env={"OMP_THREAD_LIMIT": 1})  # fmt: skip
        return json.loads(done.stdout.splitlines()[-1])

    assert answer("--stride=2^40")["no_room"]
    threads = answer("--threads=2")
    assert threads["status"] == "skipped" and threads["reason"].startswith("needs")
    assert "no_room" not in threads
