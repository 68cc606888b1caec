import numpy as np
import pytest
from numpy.testing import assert_allclose

from loadstone.numerics.pca.narrow import sums_and_products


@pytest.mark.kernel
@pytest.mark.parametrize("shape", [(1, 1), (49, 3), (100, 31), (50, 32), (97, 45)])
@pytest.mark.parametrize("order", "CF")
def test_the_kernel_for_narrow_tables(shape, order):
    X = np.random.default_rng(0).normal(size=shape).copy(order)
    sums, products = sums_and_products(X, X[0].copy())
    assert_allclose(sums, (X - X[0]).sum(axis=0), atol=1e-10)
    assert_allclose(products, (X - X[0]).T @ (X - X[0]), atol=1e-10)
