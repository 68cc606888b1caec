import numpy as np
import pytest

from loadstone.numerics.pca.retention import components_for_share


@pytest.mark.parametrize("unit", [1, 0.01, 0.07, 1 / 3, np.float32(0.01)])
def test_a_share_that_is_met_exactly_is_enough(unit):
    assert components_for_share(np.array([40, 25, 15, 10, 6, 4], type(unit)) * unit, 0.8) == 3
