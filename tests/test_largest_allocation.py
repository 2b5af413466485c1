"""Ops that can be split take arrays that no single buffer of the device could hold."""

import numpy as np
import pytest
from conftest import ferry, same, steered
from scipy import ndimage

LARGEST = 256 * 1024
GPU = "kind=gpu;"


def whole(*shape):
    return np.random.default_rng(shape).integers(0, 8, shape).astype(np.float32)


def run(array, line, kind=GPU, **expected):
    assert array.nbytes > LARGEST
    np.save("in.npy", array)
    env = steered(f"{kind}max_allocation={LARGEST}", FERRY_DEVICE=0, FERRY_CACHE_LIMIT=0)
    done = ferry(*line.split(), "-o", "out.npy", env=env, **expected)
    return None if done.returncode else np.load("out.npy")


@pytest.mark.parametrize("kind", ["", GPU])
def test_a_sweep(kind):
    x = whole(300_001)
    same(run(x, "map x+1 x=in.npy", kind), x + 1)


def test_blocks_of_a_transpose():
    x = whole(400, 300)
    same(run(x, "transpose in.npy"), x.T)


def test_a_transform_along_the_slow_axis():
    x = whole(4, 40_000)
    signs = np.kron([[1, 1], [1, -1]], [[1, 1], [1, -1]]).astype(np.float32)
    same(run(x, "wht --axis 0 in.npy", kind=""), signs @ x)


def test_bands_and_scratch_of_a_filter_in_two_passes():
    image, weights = whole(300, 500), whole(401)
    np.save("mask.npy", weights)
    wanted = ndimage.convolve1d(image, weights, mode="nearest")
    same(run(image, "convolve --across mask.npy in.npy"), wanted)


def test_an_op_that_cannot_be_split_names_the_limit():
    run(whole(100_000), "sort in.npy", status=1, says=["at most 256 KiB in one array"])
