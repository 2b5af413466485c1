"""The command under FERRY_CHECK. test_check.c has the library's side."""

from pathlib import Path

import numpy as np
import pytest
from conftest import ferry, same

CHECKED = {"FERRY_CHECK": "1", "FERRY_CACHE_LIMIT": "0"}
SOURCE = """
kernel void twice(global const float *x, global float *y) {
    size_t i = get_global_id(0);
    y[i] = 2 * x[i];
}
"""


@pytest.fixture(autouse=True)
def _files(_own_folder):
    Path("twice.cl").write_text(SOURCE)
    np.save("x.npy", np.arange(128, dtype=np.float32))


def twice(length, **options):
    arguments = ["--global", 128, "x=x.npy", f"y=zeros:{length}", "-o", "y=y.npy"]
    return ferry("run", "twice.cl", *arguments, **options)


def test_a_stray_write_fails_the_run_and_saves_nothing():
    report = "112 bytes (28 elements) past the end of `y` (f32[100]), at indexes 100 to 127"
    done = twice(100, env=CHECKED, status=1, says=["`twice`", report])
    assert b"never released" not in done.stderr
    assert not Path("y.npy").exists()


def test_a_correct_run_is_silent():
    assert twice(128, env=CHECKED).stderr == b""
    same(np.load("y.npy"), 2 * np.load("x.npy"))


def test_an_op_is_silent():
    done = ferry("reduce", "sum", "x.npy", env=CHECKED)
    assert (float(done.stdout), done.stderr) == (127 * 64, b"")


@pytest.mark.parametrize("value", ["2", "yes"])
def test_a_wrong_value_is_refused(value):
    twice(128, env={"FERRY_CHECK": value}, status=1, says=[f'FERRY_CHECK is "{value}"', "takes 1"])
