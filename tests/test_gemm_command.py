"""ferry gemm and ferry gemv, against NumPy."""

import numpy as np
import pytest
from conftest import ferry, steered

RANDOM = np.random.default_rng(5)


def whole(shape, dtype=np.float32):
    """Small whole numbers, whose products are exact in any type."""
    values = RANDOM.integers(0, 5, shape)
    if np.issubdtype(dtype, np.complexfloating):
        values = values - 1j * RANDOM.integers(0, 5, shape)
    return values.astype(dtype)


def run(command, a, b, *words, **options):
    np.save("a.npy", a)
    np.save("b.npy", b)
    return ferry(command, "a.npy", "b.npy", *words, "-o", "out.npy", **options)


def product(command, a, b, *words, **options):
    run(command, a, b, *words, **options)
    return np.load("out.npy")


def expect(found, wanted):
    np.testing.assert_array_equal(found, wanted, strict=True)


def test_gemm_is_within_the_rounding_bound():
    a = RANDOM.standard_normal((65, 1000)).astype(np.float32)
    b = np.asfortranarray(RANDOM.standard_normal((1000, 63)).astype(np.float32))
    exact = np.float64(a) @ np.float64(b)
    size = np.abs(a) @ np.abs(b)
    assert np.all(np.abs(product("gemm", a, b) - exact) <= 1000 * 2.0**-24 * size)
    assert np.all(np.abs(product("gemm", a, b, "--tf32") - exact) <= 2.0**-9 * size)


def test_gemm_scales_adds_transposes_and_broadcasts():
    a, b, c = whole((2, 1, 5, 4)), whole((3, 6, 5)), whole(6)
    np.save("c.npy", c)
    words = ["--transpose-a", "--transpose-b", "--alpha", "-2", "--add", "c.npy"]
    scaled = -2 * a.swapaxes(-1, -2) @ b.swapaxes(-1, -2)
    expect(product("gemm", a, b, *words), scaled + c)
    expect(product("gemm", a, b, *words, "--beta", "0.5"), scaled + 0.5 * c)


def test_gemm_takes_complex_factors_and_scalars():
    a, b = whole((3, 4), np.complex64), whole((4, 2), np.complex64)
    expect(product("gemm", a, b, "--conjugate-a", "--alpha", "1-2j"), (1 - 2j) * a.conj() @ b)
    expect(product("gemm", a.real, b, "--conjugate-b"), a.real @ b.conj())
    expect(product("gemm", a.real, b.real, "--alpha", "2j"), 2j * a.real @ b.real)


@pytest.mark.parametrize(
    ("left", "right", "words", "wanted"),
    [
        ("u1", "f2", [], "f2"),
        ("f2", "f2", ["--type", "f32"], "f4"),
        ("i2", "f2", [], "f4"),
        ("f4", "i4", [], "f8"),
        ("i1", "u1", [], "f8"),
        ("f8", "c8", [], "c16"),
        (">f8", "i8", ["--type", "float32"], "f4"),
    ],
)
def test_types_are_promoted(left, right, words, wanted):
    a, b = np.asfortranarray(whole((3, 4), left)), whole((4, 2), right)
    expect(product("gemm", a, b, *words), (a @ b).astype(wanted))


def test_empty_matrices_give_zeros_or_nothing():
    expect(product("gemm", whole((3, 0)), whole((0, 2))), np.zeros((3, 2), np.float32))
    expect(product("gemm", whole((0, 3)), whole((3, 2))), np.zeros((0, 2), np.float32))


def test_gemv_is_plain_transposed_or_batched():
    a, x, y = whole((7, 5)), whole(5), whole(7)
    np.save("y.npy", y)
    expect(product("gemv", a, x, "--add", "y.npy", "--beta", "-1"), a @ x - y)
    expect(product("gemv", a, y, "--transpose-a"), y @ a)
    rows = whole((3, 5))
    expect(product("gemv", a, rows), rows @ a.T)


@pytest.mark.parametrize("kind", ["", "kind=gpu;"])
def test_matrices_may_exceed_the_largest_allocation(kind):
    a, b = whole((300, 700)), whole((700, 200))
    env = steered(f"{kind}max_allocation=100000")
    expect(product("gemm", a, b, env=env), a @ b)


def test_mismatched_shapes_are_named():
    run("gemm", whole((3, 4)), whole((5, 2)), status=1, says=["f32[3, 4]", "f32[5, 2]"])
    run("gemm", whole((2, 3, 4)), whole((5, 4, 2)), status=1, says=["f32[5, 4, 2]", "broadcast"])
    run("gemm", whole((3, 4)), whole(4), status=1, says=["b.npy", "matrix"])
    run("gemv", whole((3, 4)), whole(3), status=1, says=["f32[3, 4]", "f32[3]"])
    run("gemm", whole((3, 4)), whole((4, 2)), "--add", "a.npy", status=1, says=["--add"])


def test_bad_options_are_refused():
    a = whole((2, 2))
    run("gemm", a, a, "--beta", "2", status=2, says=["--add"])
    run("gemm", a, a, "--alpha", "1+2", status=2, says=["--alpha", "1+2j"])
    run("gemm", a, a, "--alpha", "1e39", status=1, says=["alpha", "f32"])
    run("gemm", a, a, "--type", "i32", status=2, says=["--type"])
    run("gemm", a, a, "--alpha", "1j", "--type", "f32", status=1, says=["complex"])
    run("gemv", a, a, "--tf32", status=2, says=["--tf32"])
