"""ferry trsm, against SciPy."""

import numpy as np
import pytest
from conftest import ferry
from scipy.linalg import solve_triangular

RANDOM = np.random.default_rng(6)
SIZE = 40


def matrices(*shape, dtype=np.float32):
    values = RANDOM.standard_normal(shape)
    if np.issubdtype(dtype, np.complexfloating):
        values = values + 1j * RANDOM.standard_normal(shape)
    return values.astype(dtype)


def triangles(*batch, dtype=np.float32):
    """Both triangles are filled, and each is well conditioned."""
    return (matrices(*batch, SIZE, SIZE, dtype=dtype) / SIZE + 2 * np.eye(SIZE)).astype(dtype)


def solved(a, b, *words, **options):
    np.save("a.npy", a)
    np.save("b.npy", b)
    done = ferry("trsm", "a.npy", "b.npy", *words, "-o", "x.npy", **options)
    return None if done.returncode else np.load("x.npy")


def reference(a, b, **options):
    return solve_triangular(a.astype(complex), b.astype(complex), check_finite=False, **options)


def expect(found, wanted, dtype):
    assert (found.dtype, found.shape) == (dtype, wanted.shape)
    assert np.abs(found - wanted).max() <= SIZE * np.finfo(dtype).eps * np.abs(wanted).max()


def test_the_default_is_the_lower_triangle_on_the_left():
    a, b = triangles(), matrices(SIZE, 7)
    a[np.triu_indices(SIZE, 1)] = np.nan
    expect(solved(a, b), reference(a, b, lower=True), np.float32)


@pytest.mark.parametrize("upper", [False, True])
def test_upper_names_the_stored_triangle_even_if_it_is_transposed(upper):
    a, b = np.asfortranarray(triangles()), matrices(SIZE, 5)
    found = solved(a, b, "--transpose-a", "--unit-diagonal", *["--upper"] * upper)
    expect(found, reference(a, b, lower=not upper, trans="T", unit_diagonal=True), np.float32)


def test_the_triangle_may_be_on_the_right():
    a, b = triangles(), matrices(5, SIZE)
    found = solved(a, b, "--right", "--upper", "--alpha", "-2.5")
    expect(found, -2.5 * reference(a, b.T, trans="T").T, np.float32)


def test_a_conjugate_transpose_takes_real_sides_and_a_complex_alpha():
    a, b = triangles(dtype=np.complex64), matrices(SIZE, 5)
    found = solved(a, b, "--transpose-a", "--conjugate-a", "--alpha", "1-2j")
    expect(found, (1 - 2j) * reference(a, b, lower=True, trans="C"), np.complex64)


@pytest.mark.parametrize(("words", "trans"), [([], "N"), (["--right"], "T")])
def test_a_vector_gives_a_vector(words, trans):
    a, b = triangles(), matrices(SIZE)
    expect(solved(a, b, *words), reference(a, b, lower=True, trans=trans), np.float32)


def test_batches_are_broadcast():
    a, b = triangles(3, 1), matrices(2, SIZE, 4)
    wanted = np.array([[reference(each[0], sides, lower=True) for sides in b] for each in a])
    expect(solved(a, b), wanted, np.float32)


def test_integers_are_solved_in_f64_unless_a_type_is_given():
    a, b = np.array([[2, 9], [1, 4]]), np.array([1, 3])
    expect(solved(a, b), np.array([0.5, 0.625]), np.float64)
    expect(solved(a, b, "--type", "f32"), np.array([0.5, 0.625]), np.float32)


def test_bad_input_is_refused():
    a = triangles()
    solved(a, matrices(3, SIZE), status=1, says=["f32[40, 40]", "f32[3, 40]", "rows"])
    solved(a[:5], matrices(5, 2), status=1, says=["f32[5, 40]", "square"])
    solved(a[0], a, status=1, says=["a.npy", "matrix"])
    solved(a, a, "--type", "f16", status=2, says=["--type"])
    solved(a, a, "--alpha", "two", status=2, says=["--alpha"])
