"""Reading and writing .npy files, against NumPy."""

import io
import os
import struct
import subprocess
from pathlib import Path

import numpy as np
import pytest
from conftest import COMMAND, ferry, sample_folder

TYPES = ["i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8", "f2", "f4", "f8", "c8", "c16", "?"]
KEEP = ("run", "keep.cl", "--global", "1", "-o", "x=out.npy")


@pytest.fixture(autouse=True)
def _kernel(_own_folder):
    Path("keep.cl").write_text("kernel void keep(global void *x) {}")


def check_passes_through(path):
    ferry(*KEEP, f"x={path}")
    expected, result = np.load(path), np.load("out.npy")
    native = np.uint8 if expected.dtype == bool else expected.dtype.newbyteorder("=")
    assert (result.dtype, result.shape) == (native, expected.shape)
    assert result.tobytes() == expected.astype(native).tobytes()


def saved(array, version=None):
    file = io.BytesIO()
    np.lib.format.write_array(file, array, version)
    return file.getvalue()


def with_header(header, data=b""):
    return b"\x93NUMPY\x01\x00" + struct.pack("<H", len(header)) + header.encode() + data


@pytest.mark.parametrize("number", range(2 * len(TYPES)))
def test_types_orders_and_versions(number):
    generator = np.random.default_rng(number)
    dtype = np.dtype(TYPES[number // 2]).newbyteorder("<>"[number % 2])
    values = generator.integers(0, 100, (2, 3, 5))
    array = (values * (1 + 2j) if dtype.kind == "c" else values).astype(dtype)
    ordered = np.asfortranarray(array) if generator.integers(2) else array
    Path("in.npy").write_bytes(saved(ordered, (1 + number % 3, 0)))
    check_passes_through("in.npy")


@pytest.mark.parametrize("shape", [(), (0,), (3, 0), (2,) * 8])
def test_shapes(shape):
    np.save("in.npy", np.arange(np.prod(shape), dtype="i2").reshape(shape).T)
    check_passes_through("in.npy")


def test_public_samples():
    paths = sorted(sample_folder("npy").glob("*.npy"))
    assert paths
    for path in paths:
        check_passes_through(path)


def test_a_header_from_another_writer():
    header = '{ "shape":(1L,2L) ,"fortran_order":False,"descr":"=u2"}\n'
    ferry(*KEEP, "x=-", input=with_header(header, struct.pack("=HH", 7, 9)))
    assert np.load("out.npy").tolist() == [[7, 9]]


def claiming(shape):
    return with_header(f"{{'descr': '<f4', 'fortran_order': False, 'shape': {shape}}}")


REFUSED = {
    "is empty": b"",
    "not a .npy file": b"\x7fELF" + bytes(100),
    ".npz": b"PK\x03\x04" + bytes(100),
    "truncated within its header": saved(np.zeros(4))[:40],
    "promises 32 bytes of data, and it has 31": saved(np.zeros(4))[:-1],
    "promises 4000000000000000 bytes": claiming((10**15,)),
    "overflows": claiming((2**40, 2**40)),
    "shape is too large": claiming((10**30,)),
    "more than 8 axes": claiming((1,) * 9),
    "header is damaged": claiming((-1,)),
    "version 4": b"\x93NUMPY\x04\x00" + bytes(100),
    "limit is 1 MiB": b"\x93NUMPY\x02\x00\xff\xff\xff\xff" + bytes(100),
    "strings ('<U3')": saved(np.array(["abc"])),
    "Python objects": saved(np.array([None])),
    "datetime64": saved(np.array(["2020-01-01"], "M8[D]")),
    "structured type": saved(np.zeros(2, "i4, f4")),
}


@pytest.mark.parametrize("message", REFUSED)
def test_bad_files_are_refused_by_name(message):
    Path("bad.npy").write_bytes(REFUSED[message])
    ferry(*KEEP, "x=bad.npy", status=1, says=["bad.npy", message])
    assert not Path("out.npy").exists()


def test_an_endless_stream_is_refused():
    ferry(*KEEP, "x=/dev/zero", status=1, says=["not a .npy file"])


def peak_memory(*arguments):
    with subprocess.Popen([COMMAND, *arguments, "--device", "cpu"]) as process:
        _, status, usage = os.wait4(process.pid, 0)
    assert status == 0
    return usage.ru_maxrss * 1024


def test_a_large_file_is_not_copied():
    """The kernel touches none of it, so none of it needs to be in memory."""
    np.lib.format.open_memmap("large.npy", "w+", np.uint8, (2**30,))
    np.save("small.npy", np.zeros(1, np.uint8))
    run = ("run", "keep.cl", "--global", "1")
    assert peak_memory(*run, "x=large.npy") - peak_memory(*run, "x=small.npy") < 2**28
