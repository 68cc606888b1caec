"""`PCA`, with scikit-learn's parameters and attributes."""

import numbers
from collections.abc import Callable
from functools import partial
from typing import Any, Literal, Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import check_array
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted

from loadstone.base.errors import DataError, OptionError
from loadstone.base.memory import require_memory
from loadstone.blocks.rows import Array
from loadstone.estimators.choices import Auto, RotationName, SvdSolver
from loadstone.estimators.dask_arrays import is_dask, map_row_blocks, row_blocks
from loadstone.estimators.validation import (
    FLOATS,
    float_matrix,
    numbered_names,
    raise_not_finite,
    require_choice,
    require_number,
    seed_from,
)
from loadstone.numerics.pca.blockwise import StridedRows
from loadstone.numerics.pca.columns import ColumnStatistics, NotFiniteError
from loadstone.numerics.pca.components import PrincipalComponents
from loadstone.numerics.pca.covariance import covariance_pca
from loadstone.numerics.pca.gaussian import log_densities, model_covariance, model_precision
from loadstone.numerics.pca.moments import Moments
from loadstone.numerics.pca.retention import (
    ComponentCount,
    components_by_minka,
    components_by_parallel_analysis,
    components_for_share,
)
from loadstone.numerics.pca.rotation import rotation_matrix
from loadstone.numerics.pca.scores import project, reciprocal
from loadstone.numerics.pca.solve import ITERATIVE_SOLVERS, SOLVERS, IterativeSettings, solve


class PCA(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Principal component analysis, with scikit-learn's parameters, and scaling and rotation besides.

    Parameters
    ----------
    n_components : int, float, {"mle", "parallel"} or None, default=None
        How many to keep. None keeps all. A float between 0 and 1 keeps the fewest that reach that share of the
        variance. "mle" is Minka's rule. "parallel" is parallel analysis, always of the correlations, and keeps at least
        one.
    scale : bool, default=False
        Divide each column by its n - 1 standard deviation. Constant columns are left alone.
    whiten : bool, default=False
        Give scores a variance of 1. Components beyond the table's rank score 0.
    rotation : str or None, default=None
        A method of `rotate`, such as "varimax", for `loadings_`. Scores are then those of the rotated components, with
        a variance of 1.
    svd_solver : {"auto", "full", "covariance_eigh", "gram", "arpack", "randomized"}, default="auto"
        "auto" chooses by shape, and is always exact. It also stands in where the solver named does not apply.
    tol : float, default=0.0
        The accuracy of "arpack". 0 is machine precision.
    iterated_power : "auto" or int, default="auto"
        The number of power iterations of "randomized".
    n_oversamples : int, default=10
        The number of spare vectors of "randomized".
    power_iteration_normalizer : {"auto", "QR", "LU", "none"}, default="auto"
        Accepted for compatibility. Every iteration is normalised by QR.
    random_state : int, RandomState, Generator or None, default=None
        Seeds the iterative solvers and parallel analysis. None is the same as 0.
    copy : bool, default=True
        Accepted for compatibility. X is never changed.

    Attributes
    ----------
    components_ : ndarray of shape (n_components_, n_features)
        The eigenvectors, never rotated, each signed to have a positive sum. The variances belong to these.
    loadings_ : ndarray of shape (n_features, n_components_)
        The eigenvectors times the roots of their variances, then rotated.
    rotation_matrix_ : ndarray of shape (n_components_, n_components_) or None
        What the loadings were multiplied by. None without a rotation.
    explained_variance_ : ndarray of shape (n_components_,)
        Each component's variance, with divisor n - 1, largest first.
    explained_variance_ratio_ : ndarray of shape (n_components_,)
        Each component's share of the total variance.
    singular_values_ : ndarray of shape (n_components_,)
        The singular values of the centred, and perhaps scaled, table.
    noise_variance_ : float
        The mean variance of the components that were not kept.
    mean_ : ndarray of shape (n_features,)
        The columns' means.
    scale_ : ndarray of shape (n_features,) or None
        What each column was divided by. None without `scale`.
    n_components_ : int
        The number of components kept.
    n_samples_ : int
        The number of rows fitted.
    n_features_in_ : int
        The number of columns seen in `fit`.
    feature_names_in_ : ndarray of shape (n_features_in_,)
        Their names. Set only if X was a frame with string names.

    Examples
    --------
    >>> import numpy as np
    >>> import loadstone as ls
    >>> X = np.array([[1.0, 2.0], [2.0, 1.0], [3.0, 4.0], [4.0, 3.0]])
    >>> model = ls.PCA(1).fit(X)
    >>> model.explained_variance_ratio_.round(2).tolist()
    [0.8]
    >>> model.transform(X).round(2).tolist()
    [[-1.41], [-1.41], [1.41], [1.41]]
    """

    def __init__(
        self,
        n_components: int | float | Literal["mle", "parallel"] | None = None,
        *,
        scale: bool = False,
        whiten: bool = False,
        rotation: RotationName | None = None,
        svd_solver: SvdSolver = "auto",
        tol: float = 0.0,
        iterated_power: int | Auto = "auto",
        n_oversamples: int = 10,
        power_iteration_normalizer: Literal["auto", "QR", "LU", "none"] = "auto",
        random_state: Any = None,
        copy: bool = True,
    ) -> None:
        self.n_components = n_components
        self.scale = scale
        self.whiten = whiten
        self.rotation = rotation
        self.svd_solver = svd_solver
        self.tol = tol
        self.iterated_power = iterated_power
        self.n_oversamples = n_oversamples
        self.power_iteration_normalizer = power_iteration_normalizer
        self.random_state = random_state
        self.copy = copy

    def fit(self, X: Any, y: Any = None) -> Self:
        """Find the components.

        Parameters
        ----------
        X : array-like, sparse matrix or Dask array of shape (n_samples, n_features)
            At least 2 rows, with no gaps.
        y : None, default=None
            Ignored.

        Returns
        -------
        self
            The fitted estimator.
        """
        if is_dask(X):
            self._fit_dask(X)
        else:
            self._fit(X)
        return self

    def fit_transform(self, X: Any, y: Any = None) -> Array:
        """Find the components, and return the rows' scores on them.

        Parameters
        ----------
        X : array-like, sparse matrix or Dask array of shape (n_samples, n_features)
            At least 2 rows, with no gaps.
        y : None, default=None
            Ignored.

        Returns
        -------
        ndarray of shape (n_samples, n_components_)
            The scores. A lazy Dask array if X is on Dask.
        """
        return self.fit(X).transform(X) if is_dask(X) else self._scores(self._fit(X))

    @available_if(lambda self: self.svd_solver not in ITERATIVE_SOLVERS)  # type: ignore[untyped-decorator]
    def partial_fit(self, X: Any, y: Any = None) -> Self:
        """Add rows, as if all had been fitted at once.

        The attributes appear once there are enough rows. It is not available with "arpack" or "randomized", and cannot
        follow a `fit` of a wide or large sparse table.

        Parameters
        ----------
        X : array-like or sparse matrix of shape (n_samples, n_features)
            The next batch of rows.
        y : None, default=None
            Ignored.

        Returns
        -------
        self
            The updated estimator.
        """
        self._check_parameters()
        is_first = not hasattr(self, "_moments")
        if not is_first and self._moments is None:
            raise DataError("fit kept no covariances of so wide a table. Give every batch to partial_fit instead.")
        rows = StridedRows(float_matrix(self, X, reset=is_first))
        if isinstance(self.n_components, numbers.Integral):
            self._require_at_most(rows.n_columns, f"n_features={rows.n_columns}")
        moments = Moments.of(rows)
        if not is_first and self._moments is not None:
            moments = self._moments + moments
        if moments.weight >= self._fewest_rows(rows.n_columns):
            self._fit_moments(moments, rows.dtype)
        self._moments: Moments | None = moments
        return self

    def _fit_moments(self, moments: Moments, dtype: Any) -> None:
        def components(keep: ComponentCount, is_scaled: bool) -> PrincipalComponents:
            return covariance_pca(moments, ColumnStatistics.from_moments(moments, is_scaled, dtype), keep)

        self._store(self._solve(components, int(moments.weight), len(moments.mean)))

    def _fit_dask(self, X: Any) -> None:
        self._check_parameters()
        blocks = row_blocks(self, X, reset=True)
        require_memory(48 * self.n_features_in_**2, "With a Dask array the covariances must fit. Use fewer columns.")
        self._moments = moments = blocks.reduce(lambda block: Moments.of(StridedRows(block)))
        if moments.weight < 2 or not np.isfinite(np.diag(moments.scatter)).all():
            raise DataError(
                "X has under 2 rows, or contains NaN, infinity or values too large to square. Clean it first."
            )
        n_rows, n_columns = int(moments.weight), len(moments.mean)
        self._require_at_most(min(n_rows, n_columns), f"n_samples={n_rows} and n_features={n_columns}")
        self._fit_moments(moments, np.dtype(np.float32 if getattr(X, "dtype", None) == np.float32 else np.float64))

    def transform(self, X: Any) -> Array:
        """Return the rows' scores on the components.

        Parameters
        ----------
        X : array-like, sparse matrix or Dask array of shape (n_samples, n_features)
            The rows to project.

        Returns
        -------
        ndarray of shape (n_samples, n_components_)
            The scores. A lazy Dask array if X is on Dask.
        """
        check_is_fitted(self)
        return map_row_blocks(self, self._checked_scores, X) if is_dask(X) else self._checked_scores(X)

    def _checked_scores(self, X: Any) -> Array:
        rows = StridedRows(float_matrix(self, X, reset=False, finite=False))
        scores = self._scores(rows)
        # Every cell reaches the first score, which is far less to check than X.
        if not np.isfinite(scores[:, 0]).all():
            raise_not_finite(self, rows.matrix)
        return scores

    def inverse_transform(self, X: Any) -> Array:
        """Return the rows that these scores stand for, in the original units.

        Parameters
        ----------
        X : array-like or Dask array of shape (n_samples, n_components_)
            Scores, as `transform` returns them.

        Returns
        -------
        ndarray of shape (n_samples, n_features)
            The reconstructed rows. A lazy Dask array if X is on Dask.
        """
        check_is_fitted(self)
        return map_row_blocks(None, self._reconstruct, X) if is_dask(X) else self._reconstruct(X)

    def _reconstruct(self, X: Any) -> Array:
        scores = check_array(X, dtype=FLOATS, input_name="X")
        if scores.shape[1] != self.n_components_:
            raise DataError(f"X has {scores.shape[1]} columns. Give one for each of {self.n_components_} components.")
        axes = self.loadings_.T if self._has_unit_scores else self.components_
        reconstructed = scores @ (axes if self.scale_ is None else axes * self.scale_).astype(scores.dtype)
        reconstructed += self.mean_
        return reconstructed

    def score_samples(self, X: Any) -> Array:
        """Return each row's log density under probabilistic PCA.

        Parameters
        ----------
        X : array-like or sparse matrix of shape (n_samples, n_features)
            The rows to score.

        Returns
        -------
        ndarray of shape (n_samples,)
            The log densities.
        """
        check_is_fitted(self)
        rows = StridedRows(float_matrix(self, X, reset=False))
        return log_densities(self._solution, rows).astype(rows.dtype, copy=False)

    def score(self, X: Any, y: Any = None) -> float:
        """Return the mean log density of the rows under probabilistic PCA.

        Parameters
        ----------
        X : array-like or sparse matrix of shape (n_samples, n_features)
            The rows to score.
        y : None, default=None
            Ignored.

        Returns
        -------
        float
            The mean of `score_samples`.
        """
        return float(self.score_samples(X).mean(dtype=np.float64))

    def get_covariance(self) -> Array:
        """Return the covariance under probabilistic PCA.

        Returns
        -------
        ndarray of shape (n_features, n_features)
            The model's covariance, in the original units.
        """
        check_is_fitted(self)
        return model_covariance(self._solution).astype(self.mean_.dtype, copy=False)

    def get_precision(self) -> Array:
        """Return the precision under probabilistic PCA.

        Returns
        -------
        ndarray of shape (n_features, n_features)
            The inverse of `get_covariance()`.
        """
        check_is_fitted(self)
        return model_precision(self._solution).astype(self.mean_.dtype, copy=False)

    def get_feature_names_out(self, input_features: Any = None) -> Array:
        """Return the names of the score columns.

        Parameters
        ----------
        input_features : array-like of str or None, default=None
            The input's names, which are only checked against those seen in `fit`.

        Returns
        -------
        ndarray of shape (n_components_,)
            "PC1", "PC2", ...
        """
        check_is_fitted(self)
        return numbered_names(self, "PC", self.n_components_, input_features)

    def _fit(self, X: Any) -> StridedRows:
        self._check_parameters()
        rows = StridedRows(float_matrix(self, X, reset=True, finite=False))
        if len(rows) < 2:
            raise DataError("X has 1 sample, and a variance needs at least 2 rows.")
        self._require_at_most(min(rows.matrix.shape), f"n_samples={len(rows)} and n_features={rows.n_columns}")
        if self.n_components == "mle" and len(rows) < rows.n_columns:
            raise OptionError('"mle" needs as many rows as columns. Give a count or a share.', "n_components")
        rounds = None if self.iterated_power == "auto" else int(self.iterated_power)
        iteration = IterativeSettings(seed_from(self.random_state), self.tol, self.n_oversamples, rounds)

        def components(keep: ComponentCount, is_scaled: bool) -> PrincipalComponents:
            solution, self._moments = solve(rows, keep, is_scaled, self.svd_solver, iteration)
            return solution

        try:
            self._store(self._solve(components, len(rows), rows.n_columns))
        except NotFiniteError:
            raise_not_finite(self, rows.matrix)
        return rows

    def _solve(
        self, components: Callable[[ComponentCount, bool], PrincipalComponents], n_rows: int, n_columns: int
    ) -> PrincipalComponents:
        """Turn `n_components` into a count or a rule, and solve."""
        requested = self.n_components
        keep: ComponentCount
        if requested == "parallel":
            keep = partial(components_by_parallel_analysis, n_rows=n_rows, seed=seed_from(self.random_state))
            if not self.scale:
                keep = len(components(keep, True).variances)
        elif requested == "mle":
            keep = partial(components_by_minka, n_rows=n_rows)
        elif requested is None or isinstance(requested, numbers.Integral):
            keep = int(requested or min(n_rows, n_columns))
        else:
            keep = partial(components_for_share, share=float(requested))
        return components(keep, self.scale)

    def _store(self, solution: PrincipalComponents) -> None:
        columns, loadings = solution.columns, solution.loadings
        as_output = partial(np.array, dtype=columns.dtype, order="C")
        rotation = None if self.rotation is None else rotation_matrix(loadings, self.rotation)
        self._solution = solution
        self._is_near_zero = bool((np.abs(columns.mean) <= 4 * columns.sd).all())
        self.n_samples_, self.n_components_ = int(columns.n_rows), len(solution.variances)
        self.mean_ = as_output(columns.mean)
        self.scale_ = as_output(columns.divisor) if self.scale else None
        self.components_ = as_output(solution.axes.T)
        self.rotation_matrix_ = rotation
        self.loadings_ = as_output(loadings if rotation is None else loadings @ rotation)
        self.explained_variance_ = as_output(solution.variances)
        self.explained_variance_ratio_ = as_output(solution.shares)
        self.singular_values_ = as_output(np.sqrt(solution.variances * (columns.n_rows - 1)))
        self.noise_variance_ = solution.noise_variance

    @property
    def _has_unit_scores(self) -> bool:
        return self.whiten or self.rotation_matrix_ is not None

    def _scores(self, rows: StridedRows) -> Array:
        weights = self.components_.T
        if self._has_unit_scores:
            weights = weights * reciprocal(np.sqrt(self.explained_variance_))
        if self.rotation_matrix_ is not None:
            weights = weights @ np.linalg.inv(self.rotation_matrix_).T
        if self.scale_ is not None:
            weights = weights / self.scale_[:, None]
        return project(rows, self.mean_, weights, rows.dtype, self._is_near_zero)

    def _fewest_rows(self, n_columns: int) -> int:
        if isinstance(self.n_components, numbers.Integral):
            return max(2, int(self.n_components))
        return max(2, n_columns) if self.n_components == "mle" else 2

    def _require_at_most(self, most: int, shape: str) -> None:
        if isinstance(self.n_components, numbers.Integral) and int(self.n_components) > most:
            raise OptionError(
                f"n_components={self.n_components} is too many for {shape}. Give {most} or fewer.", "n_components"
            )

    def _check_parameters(self) -> None:
        requested: Any = self.n_components
        if isinstance(requested, numbers.Integral):
            require_number("n_components", requested, 1, whole=True)
        elif not isinstance(requested, numbers.Real):
            require_choice("n_components", requested, (None, "mle", "parallel"))
        elif not 0 < float(requested) < 1:
            raise OptionError(
                f"n_components cannot be {requested!r}. Give a whole number, or a share between 0 and 1.",
                "n_components",
            )
        for name in ("scale", "whiten"):
            if not isinstance(getattr(self, name), bool | np.bool_):
                raise OptionError(f"{name} cannot be {getattr(self, name)!r}. Give True or False.", name)
        require_choice("svd_solver", self.svd_solver, SOLVERS)
        require_choice("power_iteration_normalizer", self.power_iteration_normalizer, ("auto", "QR", "LU", "none"))
        require_number("tol", self.tol, 0)
        require_number("n_oversamples", self.n_oversamples, 1, whole=True)
        if self.iterated_power != "auto":
            require_number("iterated_power", self.iterated_power, 0, whole=True)
        if self.rotation is not None:
            from loadstone.numerics.factors.rotation import ROTATIONS

            require_choice("rotation", self.rotation, (None, *ROTATIONS))

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "components_")

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags
