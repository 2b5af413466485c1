"""Saves signals with PyWavelets' coefficients of them, for test_butterfly_commands.py.

The build runs this, so that a bundle's tests compare with PyWavelets where it is not installed.
"""

import sys

import numpy as np
import pywt

# The shape, the axis, and the levels or None for all.
CASES = {
    "long": ((16384,), -1, None),
    "rows": ((7, 64), -1, None),
    "shallow": ((3, 1000), -1, 3),
    "columns": ((2, 96, 5), 1, 5),
}


def references():
    random = np.random.default_rng(2)
    for name, (shape, axis, levels) in CASES.items():
        signal = random.integers(-1000, 1000, shape, dtype=np.int16)
        bands = pywt.wavedec(signal, "haar", level=levels, axis=axis)
        noise = [random.standard_normal(band.shape) for band in bands]
        yield f"{name}_flags", ["--axis", str(axis), *(["--levels", str(levels)] if levels else [])]
        yield f"{name}_signal", signal
        yield f"{name}_wavedec", np.concatenate(bands, axis)
        yield f"{name}_noise", np.concatenate(noise, axis)
        yield f"{name}_waverec", pywt.waverec(noise, "haar", axis=axis)


if __name__ == "__main__":
    np.savez(sys.argv[1], **dict(references()))
