import numpy as np

from loadstone.numerics.cluster_labels import rank_by_size


def test_the_largest_comes_first_and_ties_go_by_each_breaker_in_turn():
    masses = np.array([2, 5, 2, 2])
    assert rank_by_size(masses).tolist() == [1, 0, 2, 3]
    assert rank_by_size(masses, np.array([1, 9, 1, 0]), np.array([7, 9, 3, 8])).tolist() == [3, 0, 2, 1]


def test_rounding_in_the_masses_is_a_tie_unless_they_are_compared_exactly():
    masses = np.array([0.3, 0.1 + 0.2])
    assert rank_by_size(masses).tolist() == [0, 1]
    assert rank_by_size(masses, decimals=None).tolist() == [1, 0]
