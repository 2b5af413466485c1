"""ferry haar against PyWavelets, and ferry wht against SciPy."""

from pathlib import Path

import numpy as np
import pytest
from conftest import BUILD, ferry
from scipy.linalg import hadamard

RANDOM = np.random.default_rng(6)


@pytest.fixture
def pywt():
    """What wavelet_references.py saved during the build."""
    with np.load(BUILD / "data" / "wavelets.npz") as references:
        yield references


def transformed(command, array, *flags):
    np.save("in.npy", array)
    ferry(command, "in.npy", "-o", "out.npy", *flags)
    return np.load("out.npy")


def expect(found, wanted, dtype):
    assert (found.dtype, found.shape) == (dtype, wanted.shape)
    tolerance = 16 * np.finfo(dtype).eps * np.abs(wanted).max()
    np.testing.assert_allclose(found, wanted, rtol=0, atol=tolerance)


@pytest.mark.parametrize("name", ["long", "rows", "shallow", "columns"])
def test_haar_is_wavedec_and_its_inverse_is_waverec(pywt, name):
    flags = pywt[f"{name}_flags"]
    found = transformed("haar", pywt[f"{name}_signal"], *flags)
    expect(found, pywt[f"{name}_wavedec"], np.float64)
    found = transformed("haar", np.float32(pywt[f"{name}_noise"]), "--inverse", *flags)
    expect(found, pywt[f"{name}_waverec"], np.float32)


def test_haar_runs_along_the_last_axis_in_the_type_asked_for(pywt):
    found = transformed("haar", np.asfortranarray(pywt["rows_signal"]), "--type", "f32")
    expect(found, pywt["rows_wavedec"], np.float32)


def test_wht_is_the_product_with_hadamard():
    table = RANDOM.standard_normal((64, 1024)).astype(np.float32)
    exact = np.float64(table)
    expect(transformed("wht", table), exact @ hadamard(1024), np.float32)
    found = transformed("wht", table, "--axis", 0, "--inverse")
    expect(found, np.linalg.solve(hadamard(64), exact), np.float32)


@pytest.mark.parametrize(("given", "computed"), [(np.uint8, np.float64), (np.float16, np.float32)])
def test_other_types_are_converted(given, computed):
    row = RANDOM.integers(0, 256, 256)
    wanted = computed(hadamard(256) @ row)
    np.testing.assert_array_equal(transformed("wht", given(row)), wanted, strict=True)


@pytest.mark.parametrize(
    ("words", "status", "says"),
    [
        ("haar odd.npy", 1, ["[3, 1000]", "nearest valid length is 1024", "up to 3"]),
        ("haar odd.npy --levels 4", 1, ["multiple of 16", "nearest valid length is 1008"]),
        ("wht odd.npy --axis 0", 1, ["[3, 1000]", "nearest valid length is 4"]),
        ("wht odd.npy --axis 2", 1, ["no axis 2"]),
        ("wht complex.npy", 1, ["complex.npy is c128"]),
        ("haar odd.npy --levels 0", 2, ["--levels"]),
        ("haar odd.npy --axis 0,1", 2, ["one axis"]),
        ("haar odd.npy --type i32", 2, ["f32 or f64"]),
        ("wht odd.npy --levels 1", 2, ["--levels"]),
    ],
)
def test_bad_requests_leave_no_file(words, status, says):
    np.save("odd.npy", np.zeros((3, 1000), np.float32))
    np.save("complex.npy", np.zeros(8, complex))
    ferry(*words.split(), "-o", "out.npy", status=status, says=says)
    assert not Path("out.npy").exists()
