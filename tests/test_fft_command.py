"""ferry fft against NumPy, and what the library takes from outside for VkFFT."""

import re
import subprocess

import numpy as np
import pytest
from conftest import BUILD, ferry

RANDOM = np.random.default_rng(5)
REALS = RANDOM.standard_normal((3, 8, 8)).astype(np.float32)
POINTS = (REALS + 1j * RANDOM.standard_normal(REALS.shape)).astype(np.complex64)


def transformed(array, *words):
    np.save("in.npy", array)
    ferry("fft", "in.npy", "-o", "out.npy", *words)
    return np.load("out.npy")


def expect(found, wanted, dtype):
    assert (found.dtype, found.shape) == (dtype, wanted.shape)
    bound = 32 * np.finfo(dtype).eps * np.sqrt(np.mean(np.abs(wanted) ** 2))
    np.testing.assert_allclose(found, wanted, rtol=0, atol=bound)


def test_a_real_input_gives_the_whole_spectrum():
    expect(transformed(REALS), np.fft.fft(REALS), np.complex64)


def test_integers_are_transformed_as_f64():
    whole = RANDOM.integers(-9, 9, 3, dtype=np.int16)
    expect(transformed(whole), np.fft.fft(whole), np.complex128)


@pytest.mark.parametrize("norm", ["backward", "ortho", "forward"])
def test_norms_and_axes(norm):
    found = transformed(POINTS, "--inverse", "--axes", "-1,1", "--norm", norm)
    expect(found, np.fft.ifft2(POINTS, norm=norm), np.complex64)
    found = transformed(POINTS, "--axis", "1", "--norm", norm)
    expect(found, np.fft.fft(POINTS, axis=1, norm=norm), np.complex64)


def test_real_transforms():
    expect(transformed(REALS, "--real", "--axes", "1,2"), np.fft.rfft2(REALS), np.complex64)
    half = POINTS[..., :5]
    found = transformed(half, "--real", "--inverse", "--axes", "1,2")
    expect(found, np.fft.irfft2(half), np.float32)
    found = transformed(half[..., :2], "--real", "--inverse", "--length", "3")
    expect(found, np.fft.irfft(half[..., :2], 3), np.float32)


@pytest.mark.parametrize(
    ("words", "status", "message"),
    [
        (["--real"], 1, "the input is c64"),
        (["--real", "--inverse", "--length", "9"], 1, "give --length 15, or one less"),
        (["--real", "--inverse", "--length", "x"], 2, "--length takes a whole number"),
        (["--real", "--inverse", "--axes", "2,1"], 2, "name that one last"),
        (["--length", "8"], 2, "needs --real and --inverse"),
        (["--norm", "none"], 2, "backward, ortho or forward"),
        (["--axis", "3"], 1, "there is no axis 3"),
        (["--axes", "0,1,2,3"], 2, "at most 3 axes"),
    ],
)
def test_bad_requests(words, status, message):
    np.save("in.npy", POINTS)
    ferry("fft", "in.npy", "-o", "out.npy", *words, status=status, says=[message])


def test_the_library_cannot_print_set_the_locale_exit_or_call_opencl_directly():
    listing = subprocess.check_output(
        ["nm", "-D", "--undefined-only", BUILD / "lib" / "libferry.so"], text=True
    )
    imported = re.findall(r" [Uw] (\w+)", listing)
    forbidden = r"cl[A-Z]\w+|(__)?v?printf(_chk)?|puts|putchar|stdout|setlocale|_?exit"
    assert "uselocale" in imported
    assert not [name for name in imported if re.fullmatch(forbidden, name)]
