"""The bundle's fuller check, on small sizes. The conformance test has its own turn."""

import shutil
import tarfile

import pytest

from harness import ROOT, STANDIN, run, write_deck


@pytest.mark.skipif(not STANDIN.exists(), reason="built without the CUDA stand-in")
def test_the_full_check_runs_to_its_end_and_reports_a_failure(tmp_path):
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/spatter_bench").symlink_to(STANDIN)
    (tmp_path / "bin/conformance_test").symlink_to(shutil.which("false"))
    check = shutil.copy(ROOT / "scripts/bundle-check", tmp_path / "check")
    deck = write_deck(tmp_path, [{"pattern": [0, 3], "count": 9}])
    flags = ["--full", "--largest=10", f"--deck={deck}", tmp_path / "out"]
    said = run(check, *flags, code=1, env={"OCL_ICD_VENDORS": tmp_path / "bin"}).stdout
    assert [line.split()[0] for line in said.splitlines() if "FAILED" in line] == [
        "CUDA-conformance"
    ]
    assert "Not checked: OpenCL" in (tmp_path / "out/summary.txt").read_text()
    with tarfile.open(tmp_path / "out.tar.gz") as archive:
        assert {"out/CUDA-memcpy.json", "out/CUDA-decks.json"} <= set(archive.getnames())
