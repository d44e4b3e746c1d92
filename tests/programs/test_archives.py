"""Packed files and containers, and the limits on what they unpack to."""

import bz2
import gzip
import io
import lzma
import random
import tarfile
import zipfile

import numpy as np
import pytest
import scipy.sparse

from harness import BENCH, indices_of, refusal_within, run, unsanitized

MATRIX = b"%%MatrixMarket matrix coordinate pattern general\n2 9 3\n2 1\n1 9\n1 4\n"
PACKERS = {"gz": gzip.compress, "bz2": bz2.compress, "xz": lzma.compress}


def as_tar(members):
    data = io.BytesIO()
    with tarfile.open(fileobj=data, mode="w") as archive:
        for name, content in members.items():
            member = tarfile.TarInfo(name)
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    return data.getvalue()


def as_zip(members):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return data.getvalue()


def put(path, content):
    path.write_bytes(content)
    return path


@pytest.mark.parametrize("ending", PACKERS)
def test_packed_files(tmp_path, ending):
    pack = PACKERS[ending]
    raw = put(tmp_path / f"a.idx.{ending}", pack(np.array([4, 9], "<i8").tobytes()))
    assert indices_of(f"--deck={raw}") == [4, 9]
    download = as_tar({"A/A_b.mtx": b"not this", "A/A.mtx": MATRIX, "A/README.txt": b"nor this"})
    assert indices_of(f"--matrix={put(tmp_path / f'A.tar.{ending}', pack(download))}") == [3, 8, 0]


def test_an_archive_gives_its_one_file(tmp_path):
    members = {"d/a.i32": np.array([4, 9], "<i4").tobytes(), "__MACOSX/d/._a.i32": b"x"}
    assert indices_of(f"--deck={put(tmp_path / 'a.zip', as_zip(members))}") == [4, 9]
    for more, cause in [("b.txt", "2 files ('d/a.i32', 'b.txt')"), ("xl/workbook.xml", "as CSV")]:
        file = put(tmp_path / "b.zip", as_zip(members | {more: b"1"}))
        assert cause in run(BENCH, f"--deck={file}", code=2).stderr


@pytest.mark.parametrize("ending", [*PACKERS, "zip", "tar.gz"])
def test_damage_is_never_read_as_indices(tmp_path, ending):
    chance = random.Random(1)
    indices = [chance.randrange(10**6) for _ in range(500)]
    text = "\n".join(map(str, indices)).encode()
    archives = {"zip": as_zip({"a": text}), "tar.gz": gzip.compress(as_tar({"a": text}))}
    whole = archives.get(ending) or PACKERS[ending](text)
    assert indices_of(f"--deck={put(tmp_path / 'a', whole)}") == indices
    for _ in range(5):
        at = chance.randrange(len(whole) // 4, len(whole) // 2)
        for damaged in whole[:at], whole[:at] + bytes([whole[at] ^ 1]) + whole[at + 1 :]:
            assert "damaged" in run(BENCH, f"--deck={put(tmp_path / 'a', damaged)}", code=2).stderr


def test_npz(tmp_path):
    np.savez_compressed(tmp_path / "a.npz", [5, 0])
    assert indices_of(f"--deck={tmp_path / 'a.npz'}") == [5, 0]
    np.savez(tmp_path / "b.npz", weights=[0.5], cells=[[1, 2], [3, 4]])
    assert "'weights', 'cells'" in run(BENCH, f"--deck={tmp_path / 'b.npz'}", code=2).stderr


@pytest.mark.parametrize("form", ["csr", "csc", "coo"])
def test_scipy_matrices(tmp_path, form):
    matrix = scipy.sparse.random(20, 30, 0.1, form, random_state=1)
    scipy.sparse.save_npz(tmp_path / "a.npz", matrix)
    expected = list(matrix.tocsr().sorted_indices().indices)
    assert indices_of(f"--matrix={tmp_path / 'a.npz'}") == expected
    assert "--matrix" in run(BENCH, f"--deck={tmp_path / 'a.npz'}", code=2).stderr


@unsanitized
@pytest.mark.parametrize("ending", PACKERS)
def test_a_small_file_that_unpacks_past_the_limit(tmp_path, ending):
    bomb = put(tmp_path / f"a.sbin.{ending}", PACKERS[ending](bytes(1 << 22)) * 1000)
    assert "past the limit" in refusal_within(1 << 30, f"--deck={bomb}")
