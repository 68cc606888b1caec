"""Pairing one set of things with another."""

import numpy as np

from loadstone.blocks.rows import Array


def greedy_pairs(costs: Array) -> Array:
    """For each row of a square matrix, a column of its own. The cheapest pairs are matched first."""
    costs, partners = np.array(costs, np.float64), np.zeros(len(costs), int)
    for _ in partners:
        row, column = divmod(int(costs.argmin()), len(costs))
        partners[row] = column
        costs[row] = costs[:, column] = np.inf
    return partners
