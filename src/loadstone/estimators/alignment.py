"""`alignment`: the means of many groups, where exact invariance fails."""

from typing import Any

import numpy as np

from loadstone.base.errors import DataError
from loadstone.numerics.sem.alignment import Alignment, align


def alignment(loadings: Any, intercepts: Any, sizes: Any) -> Alignment:
    """Find the factor means and SDs that make the groups' items most alike (Asparouhov and Muthén, 2014).

    Parameters
    ----------
    loadings : array-like of shape (n_groups, n_items)
        One factor's loadings, from a fit in each group with the factor at mean 0 and variance 1.
    intercepts : array-like of shape (n_groups, n_items)
        The items' intercepts, from the same fits.
    sizes : array-like of shape (n_groups,)
        The number of rows in each group.

    Returns
    -------
    Alignment
        Has `means` and `sds`, which are 0 and 1 in the first group, aligned `loadings` and `intercepts`, and `loss`.

    Examples
    --------
    >>> import loadstone as ls
    >>> found = ls.alignment([[0.8, 0.6, 0.7], [0.8, 0.6, 0.7]], [[3, 3, 3], [3.4, 3.3, 3.35]], [300, 200])
    >>> found.means.round(2).tolist()
    [0.0, 0.5]
    """
    slopes, levels, n = (np.asarray(given, float) for given in (loadings, intercepts, sizes))
    if slopes.ndim != 2 or levels.shape != slopes.shape or n.shape != slopes.shape[:1] or min(slopes.shape) < 2:
        raise DataError(
            "Give loadings and intercepts as groups by items, at least 2 by 2, and one size for each group. These "
            f"have the shapes {slopes.shape}, {levels.shape} and {n.shape}."
        )
    if (
        not all(np.isfinite(given).all() for given in (slopes, levels, n))
        or n.min() <= 0
        or not slopes.any(axis=1).all()
    ):
        raise DataError("Give finite numbers, with every size above 0 and some loading other than 0 in every group.")
    return align(slopes, levels, n)
