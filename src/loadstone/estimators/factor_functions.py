"""The steps of a factor analysis, each on its own."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from sklearn.utils import check_array

from loadstone.base.errors import DataError, OptionError
from loadstone.base.words import suggestion
from loadstone.blocks.rows import Array
from loadstone.estimators.choices import Correlation, MissingData, PromaxVariant, RotationName
from loadstone.estimators.items import correlation_matrix, factorable, item_values
from loadstone.estimators.validation import require_choice, require_number, seed_from
from loadstone.numerics.correlations.estimate import CORRELATIONS, MISSING, Correlations, correlate
from loadstone.numerics.factors import retention, rotation
from loadstone.numerics.factors.adequacy import Adequacy
from loadstone.numerics.factors.adequacy import adequacy as compute_adequacy
from loadstone.numerics.factors.reliability import Reliability, keying
from loadstone.numerics.factors.reliability import reliability as compute_reliability


def _correlate(X: Any, method: str, missing: str) -> tuple[Correlations, list[str]]:
    require_choice("method", method, CORRELATIONS)
    require_choice("missing", missing, MISSING)
    values, names = item_values(X)
    if values.shape[0] == values.shape[1] > 2 and (np.diag(values) == 1).all() and np.allclose(values, values.T):
        raise DataError(
            "This is a correlation matrix, and rows of answers are needed. Or use FactorAnalysis.fit_correlation."
        )
    return correlate(values, None, method, missing, names), names


def correlation(X: Any, method: Correlation = "pearson", missing: MissingData = "pairwise") -> Array:
    """Return the correlation matrix of a table that may have gaps.

    Parameters
    ----------
    X : array-like of shape (n_samples, n_features)
        The items. NaN is a gap.
    method : {"pearson", "spearman", "polychoric"}, default="pearson"
        The kind of correlation. Polychoric ones are for rating items.
    missing : {"pairwise", "listwise", "fiml"}, default="pairwise"
        Use each pair's complete rows, only rows with no gap, or full-information maximum likelihood, which is for
        Pearson correlations only.

    Returns
    -------
    ndarray of shape (n_features, n_features)
        The correlations. They are not smoothed, so the matrix may not be positive definite.

    Examples
    --------
    >>> import numpy as np
    >>> import loadstone as ls
    >>> X = np.array([[1, 2], [2, 1], [3, 4], [4, 3], [5, np.nan]])
    >>> ls.correlation(X).round(2).tolist()
    [[1.0, 0.6], [0.6, 1.0]]
    """
    return _correlate(X, method, missing)[0].matrix


def rotate(
    loadings: Any, method: RotationName | None = "varimax", kaiser: bool | None = None, *, promax: PromaxVariant = "r"
) -> rotation.RotatedLoadings:
    """Rotate factor loadings towards simple structure, taking the best of many starts.

    Parameters
    ----------
    loadings : array-like of shape (n_items, n_factors)
        The loadings of uncorrelated factors.
    method : {"varimax", "quartimax", "equamax", "oblimin", "geomin", "promax"} or None, default="varimax"
        The first three keep the factors uncorrelated. None does not rotate.
    kaiser : bool or None, default=None
        Kaiser's normalisation. None means yes, except for oblimin and geomin.
    promax : {"r", "spss", "psych"}, default="r"
        Whose definition of promax to follow.

    Returns
    -------
    RotatedLoadings
        A record with `pattern` and `structure`, of shape (n_items, n_factors); `phi`, the factors' correlations, and
        `matrix`, such that `pattern = loadings @ matrix`, of shape (n_factors, n_factors); `variance`, which each
        factor explains, of shape (n_factors,); and the bool `converged`.

    Examples
    --------
    >>> import numpy as np
    >>> import loadstone as ls
    >>> loadings = np.array([[0.6, 0.6], [0.6, 0.6], [0.5, -0.5], [0.5, -0.5]])
    >>> rotated = ls.rotate(loadings, "varimax")
    >>> np.abs(rotated.pattern).round(2).tolist()
    [[0.85, 0.0], [0.85, 0.0], [0.0, 0.71], [0.0, 0.71]]
    """
    return rotation.rotate(check_array(loadings, dtype=np.float64), method, kaiser, promax)


def parallel_analysis(
    X: Any,
    n_draws: int | None = None,
    *,
    method: Correlation = "pearson",
    missing: MissingData = "pairwise",
    random_state: Any = None,
) -> retention.ParallelAnalysis:
    """Count the factors by Horn's rule: the leading eigenvalues that exceed those of 95% of tables of noise.

    Parameters
    ----------
    X : array-like of shape (n_samples, n_features)
        The items. NaN is a gap.
    n_draws : int or None, default=None
        The number of tables of noise. None is 300, or as few as 20 for a wide table.
    method : {"pearson", "spearman", "polychoric"}, default="pearson"
        The kind of correlation. Polychoric ones are for rating items.
    missing : {"pairwise", "listwise", "fiml"}, default="pairwise"
        Use each pair's complete rows, only rows with no gap, or full-information maximum likelihood, which is for
        Pearson correlations only.
    random_state : int, RandomState, Generator or None, default=None
        Seeds the noise. None is the same as 0.

    Returns
    -------
    ParallelAnalysis
        A record with the ints `n_factors` and `n_draws`, and three arrays of shape (n_features,): `eigenvalues`, those
        of the correlations, largest first; `thresholds`, their 95th percentiles in noise; and `means`, their means in
        noise.

    Examples
    --------
    >>> import numpy as np
    >>> import loadstone as ls
    >>> random = np.random.default_rng(0)
    >>> X = random.normal(size=(500, 2)).repeat(3, axis=1) + random.normal(size=(500, 6))
    >>> ls.parallel_analysis(X).n_factors
    2
    """
    if n_draws is not None:
        require_number("n_draws", n_draws, 1, whole=True)
    correlations = _correlate(X, method, missing)[0]
    eigenvalues = np.linalg.eigvalsh(correlations.matrix)[::-1]
    return retention.parallel_analysis(
        eigenvalues, correlations.n_rows, n_draws=n_draws, seed=seed_from(random_state), noise=correlations.noise
    )


def adequacy(R: Any, n: float) -> Adequacy:
    """Measure whether a correlation matrix is worth factoring, by KMO and Bartlett's test of sphericity.

    Parameters
    ----------
    R : array-like of shape (n_features, n_features)
        The correlations. One triangle may be NaN. A matrix that is not positive definite is smoothed, with a warning.
    n : float
        The number of rows behind them.

    Returns
    -------
    Adequacy
        A record with `kmo`, the Kaiser-Meyer-Olkin measure; `bartlett_chi_square`, `bartlett_df` and `bartlett_p`; the
        matrix's `determinant`; and two arrays of shape (n_features,): `kmo_items`, each item's KMO, and `smc`, its
        squared multiple correlation with the others.

    Examples
    --------
    >>> import numpy as np
    >>> import loadstone as ls
    >>> R = np.array([[1.0, 0.5, 0.5], [0.5, 1.0, 0.5], [0.5, 0.5, 1.0]])
    >>> result = ls.adequacy(R, 100)
    >>> round(result.kmo, 2), result.bartlett_df
    (0.69, 3)
    """
    require_number("n", n, 2)
    matrix, names = correlation_matrix(R)
    return compute_adequacy(factorable(matrix, n, names)[0], n)


def reliability(items: Any, reverse: bool | Sequence[Any] = True, *, missing: MissingData = "pairwise") -> Reliability:
    """Measure the internal consistency of one scale, by Cronbach's alpha, McDonald's omega and more.

    Parameters
    ----------
    items : array-like of shape (n_samples, n_items)
        The scale's items, at least 2. NaN is a gap.
    reverse : bool, str or sequence of str or int, default=True
        The items to reverse first, by name or position. True takes those that run against the majority, and False none.
    missing : {"pairwise", "listwise", "fiml"}, default="pairwise"
        Use each pair's complete rows, only rows with no gap, or full-information maximum likelihood.

    Returns
    -------
    Reliability
        A record with `reversed`, the names (or for an array the positions) of the reversed items; the floats `alpha`,
        `alpha_standardised`, `omega`, `composite_reliability` and `ave` (the average variance extracted); and three
        arrays of shape (n_items,): `alpha_if_dropped`, `item_rest_correlation` and `loadings`. The loadings, omega,
        composite reliability and AVE rest on a one-factor model.

    Examples
    --------
    >>> import polars as pl
    >>> import loadstone as ls
    >>> items = pl.DataFrame({"a": [1, 2, 3, 4, 5], "b": [2, 1, 3, 5, 4], "c": [5, 3, 4, 2, 1]})
    >>> result = ls.reliability(items)
    >>> result.reversed, round(result.alpha, 2)
    (['c'], 0.91)
    """
    correlations, names = _correlate(items, "pearson", missing)
    if len(names) < 2:
        raise DataError("Reliability needs at least 2 items.")
    labels = list(getattr(items, "columns", range(len(names))))
    signs = keying(correlations.covariance) if reverse is True else _chosen_signs(reverse, labels, names)
    result = compute_reliability(correlations.covariance, signs)
    return replace(result, reversed=[labels[position] for position in result.reversed])


def _chosen_signs(reverse: bool | Sequence[Any], labels: list[Any], names: list[str]) -> Array:
    """-1 for each item that `reverse` gives by label or position, and 1 for the rest."""
    signs = np.ones(len(names))
    if isinstance(reverse, bool):
        return signs
    chosen = [reverse] if isinstance(reverse, str) else reverse
    for item in chosen:
        if item in labels:
            signs[labels.index(item)] = -1
        elif item in range(len(names)):
            signs[int(item)] = -1
        else:
            raise OptionError(f"reverse names {item!r}, which is no item. {suggestion(str(item), names)}", "reverse")
    return signs
