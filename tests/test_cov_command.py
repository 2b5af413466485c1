"""ferry cov, against NumPy."""

import numpy as np
import pytest
from conftest import ferry

pytestmark = pytest.mark.usefixtures("_own_folder")


def table_of(rows, columns, dtype=np.float32):
    """Correlated columns whose means are about 10^4 times their spread."""
    random = np.random.default_rng(rows + columns)
    shared = random.standard_normal((rows, 1)) * random.uniform(-1, 1, columns)
    return (random.standard_normal((rows, columns)) + shared + 1e4).astype(dtype)


def computed(table, *flags, **options):
    np.save("in.npy", table)
    ferry("cov", "in.npy", "-o", "out.npy", *flags, **options)
    return np.load("out.npy")


@pytest.mark.parametrize("columns", [5, 70])
def test_cov_is_accurate_far_from_zero(columns):
    table = table_of(5000, columns)
    found = computed(table)
    assert found.dtype == np.float32
    np.testing.assert_allclose(found, np.cov(table.astype(float), rowvar=False), rtol=0, atol=1e-5)
    np.testing.assert_array_equal(found, found.T)


def test_biased_divides_by_the_rows_in_any_order():
    table = np.asfortranarray(table_of(9, 3))
    wanted = np.cov(table.astype(float), rowvar=False, bias=True)
    np.testing.assert_allclose(computed(table, "--biased"), wanted, rtol=0, atol=2e-6)


def test_correlation_is_nan_where_numpy_has_it():
    table = table_of(300, 6)
    table[:, 1] = 3
    table[17, 4] = np.nan
    with np.errstate(invalid="ignore", divide="ignore"):
        wanted = np.corrcoef(table.astype(float), rowvar=False)
    found = computed(table, "--correlation")
    np.testing.assert_allclose(found, wanted, rtol=0, atol=2e-6)
    np.testing.assert_array_equal(np.diag(found), [1, np.nan, 1, 1, np.nan, 1])


def test_one_column_of_integers_gives_its_variance_in_f64():
    column = np.array([3, 1, 4, 1, 5, 9, 2, 6], np.int16)
    found = computed(column)
    assert (found.dtype, found.shape) == (np.float64, (1, 1))
    np.testing.assert_allclose(found, np.cov(column), rtol=1e-14)


@pytest.mark.parametrize(
    ("table", "words"),
    [
        (np.ones((1, 3), np.float32), "at least two rows"),
        (np.ones((2, 3, 4), np.float32), "3 axes"),
        (np.ones((4, 3), np.complex64), "must be real"),
    ],
)
def test_bad_tables_are_refused(table, words):
    np.save("in.npy", table)
    ferry("cov", "in.npy", "-o", "out.npy", status=1, says=[words])
