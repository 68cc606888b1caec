"""The normal likelihood. With gaps it is the full-information one, and a scoring step is then EM's."""

from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np
from scipy import sparse

from loadstone.base.errors import DataError
from loadstone.base.progress import stop_if_cancelled
from loadstone.blocks.rows import Array, row_slices
from loadstone.numerics.correlations.estimate import correlate
from loadstone.numerics.correlations.validity import require_factorable, to_correlations
from loadstone.numerics.imputation import conditional_means, fit_normal
from loadstone.numerics.sem.implied import Implied, diagonal, times, transposed
from loadstone.numerics.sem.information import solve
from loadstone.numerics.sem.sample import GroupSample

_BATCH_CELLS = 4_000_000


def _moments(sample: GroupSample, names: Sequence[str]) -> tuple[Array, Array]:
    """A group's unrestricted mean and covariance. Raises DataError if no model could be fitted to them."""
    values, n = sample.values, min(sample.n, len(sample.values))
    try:
        if not np.isnan(values).any() and np.ptp(values, axis=0).all():
            mean = sample.weights @ values
            rows = (values - mean) * np.sqrt(sample.weights)[:, None]
            covariance = rows.T @ rows
            require_factorable(to_correlations(covariance), n, names)
            return mean, covariance
        require_factorable(correlate(values, None, "pearson", "pairwise", names).matrix, n, names)
    except DataError as error:
        raise DataError(f"{sample.prefix}{error}") from None
    return fit_normal(values, sample.weights, shrinkage=1e-12, max_rounds=2000, tolerance=1e-8)


def _precision(covariance: Array) -> tuple[Array, Array]:
    """The inverse and the log determinant, which is infinite for a matrix that is not positive definite."""
    try:
        return np.linalg.inv(covariance), 2 * np.log(diagonal(np.linalg.cholesky(covariance))).sum(axis=-1)
    except np.linalg.LinAlgError:
        is_valid = np.linalg.eigvalsh(covariance)[..., 0] > 0
        signs, logs = np.linalg.slogdet(covariance)
        is_valid &= signs > 0
        safe = np.where(is_valid[..., None, None], covariance, np.eye(covariance.shape[-1]))
        return np.linalg.inv(safe), np.where(is_valid, logs, np.inf)


def _traces(u: Array, v: Array, first: Array, second: Array | None = None) -> Array:
    """tr(D1 first D2 second) for each two cells, where D = uv' + vu'. `second` is `first` unless it is given."""

    def products(matrix: Array) -> tuple[Array, Array, Array]:
        left = transposed(u) @ matrix
        return left @ u, left @ v, transposed(v) @ matrix @ v

    uu, uv, vv = products(first)
    if second is None:
        return 2 * (uu * vv + uv * transposed(uv))
    other_uu, other_uv, other_vv = products(second)
    return uu * other_vv + vv * other_uu + uv * transposed(other_uv) + transposed(uv) * other_uv


def moment_slopes(p: int) -> tuple[Array, Array, Array]:
    """`Implied.slopes` for the unrestricted model, whose parameters are the means and then the covariances."""
    (a, b), one, none = np.triu_indices(p), np.eye(p), np.zeros((p, p))
    v = np.hstack([none, one[:, b] * np.where(a == b, 0.5, 1)])
    return np.hstack([none, one[:, a]]), v, np.hstack([one, np.zeros((p, len(a)))])


def _patterns(values: Array, precision: Array, width: int) -> Iterator[tuple[Array, Array, Array]]:
    """Batches of rows, with the pattern of gaps of each, and each pattern's precision with zeros at its gaps."""
    gaps = np.isnan(values)
    if not gaps.any():
        for span in row_slices(len(values), max(_BATCH_CELLS // width, 1)):
            yield np.arange(span.start, span.stop), np.zeros(span.stop - span.start, np.intp), precision[None]
        return
    packed = np.ascontiguousarray(np.packbits(gaps, axis=1))
    keys = np.unique(packed.view(f"V{packed.shape[1]}")[:, 0], return_inverse=True)[1]
    order = np.argsort(keys, kind="stable")
    for span in row_slices(len(values), max(_BATCH_CELLS // width, 1)):
        stop_if_cancelled()
        _, firsts, pattern = np.unique(keys[order[span]], return_index=True, return_inverse=True)
        missing = gaps[order[span][firsts]]
        among = np.where(missing[:, :, None] & missing[:, None, :], precision, np.eye(len(precision)))
        rows = precision * missing[:, :, None]
        yield order[span], pattern, precision - transposed(rows) @ np.linalg.solve(among, rows)


def _summed(codes: Array, weights: Array, rows: Array, size: int) -> Array:
    return sparse.csr_array((weights, (codes, np.arange(len(codes)))), shape=(size, len(codes))) @ rows


def _by_cluster(sample: GroupSample, scores: Array) -> Array:
    """Scores summed within clusters, and enlarged for their number."""
    if sample.clusters is None:
        return scores
    size = int(sample.clusters.max()) + 1
    return _summed(sample.clusters, np.full(len(scores), np.sqrt(size / (size - 1))), scores, size)


def score_products(sample: GroupSample, mean: Array, covariance: Array, slopes: tuple[Array, Array, Array]) -> Array:
    """The sum of the outer products of the rows' scores, or of the clusters'."""
    (u, v, w), precision, size = slopes, np.linalg.inv(covariance), slopes[0].shape[1]
    width = max(size, len(mean) ** 2 if np.isnan(sample.values).any() else 0)
    n_clusters = 0 if sample.clusters is None else int(sample.clusters.max()) + 1
    products, totals = np.zeros((size, size)), np.zeros((n_clusters, size))
    for rows, pattern, precisions in _patterns(sample.values, precision, width):
        centred, weights = np.nan_to_num(sample.values[rows] - mean), sample.n * sample.weights[rows]
        z = centred @ precisions[0] if len(precisions) == 1 else times(precisions[pattern], centred)
        scores = (z @ u) * (z @ v) + z @ w - np.array([((each @ u) * v).sum(axis=0) for each in precisions])[pattern]
        if sample.clusters is None:
            scores *= weights[:, None]
            products += scores.T @ scores
        else:
            totals += _summed(sample.clusters[rows], weights, scores, n_clusters)
    return products + totals.T @ totals * (n_clusters / (n_clusters - 1))


def moment_information(sample: GroupSample, mean: Array, covariance: Array) -> Array:
    """The observed information about the means and covariances, from rows with gaps."""
    p, (a, b) = len(mean), np.triu_indices(len(mean))
    halves = np.where(a == b, 0.5, 1)
    means, cross, block = np.zeros((p, p)), np.zeros((p, len(a))), np.zeros((len(a), len(a)))
    for rows, pattern, precisions in _patterns(sample.values, np.linalg.inv(covariance), p * p):
        weights, size = sample.n * sample.weights[rows], len(precisions)
        z = times(precisions[pattern], np.nan_to_num(sample.values[rows] - mean))
        totals, sums = np.bincount(pattern, weights)[:, None, None], _summed(pattern, weights, z, size)
        scatter = _summed(pattern, weights, (z[:, :, None] * z[:, None, :]).reshape(len(z), -1), size)
        other = scatter - (totals * precisions).reshape(size, -1) / 2
        means += (totals * precisions).sum(axis=0)
        third = np.tensordot(precisions, sums, (0, 0))
        cross += third[:, a, b] + third[:, b, a]
        for row in range(p):  # one row of the covariance at a time, so that memory grows as p cubed
            fourth = (precisions[:, row].T @ other).reshape(p, p, p)
            both = (fourth[a, :, b] + fourth[b, :, a]).T
            block[a == row] += both[row:]
            block[b == row] += both[: row + 1]
    cross *= halves
    return np.block([[means, cross], [cross.T, block * np.outer(halves, halves)]])


def unrestricted_trace(sample: GroupSample, mean: Array, covariance: Array, has_means: bool) -> float:
    """tr(A^-1 B) of the unrestricted model, for A the observed and B the first-order information."""
    p = len(mean)
    if not p:
        return 0.0
    if sample.clusters is not None or np.isnan(sample.values).any():
        products = score_products(sample, mean, covariance, moment_slopes(p))
        return float(np.trace(solve(moment_information(sample, mean, covariance), products)))
    centred = sample.values - mean
    distances = ((centred @ np.linalg.inv(covariance)) * centred).sum(axis=1)
    return float(sample.n * sample.weights**2 @ ((distances**2 - 2 * distances + p) / 2 + has_means * distances))


class NormalDiscrepancy:
    """Maximum likelihood. `moments` are a stack of means and covariances to fit, in place of the rows' own."""

    def __init__(
        self, samples: list[GroupSample], names: Sequence[str], moments: tuple[Array, Array] | None = None
    ) -> None:
        self.samples, self.n = samples, np.array([sample.n for sample in samples], float)
        self.has_gaps = moments is None and any(np.isnan(sample.values).any() for sample in samples)
        if moments is None:
            each = [_moments(sample, names) for sample in samples]
            moments = np.array([mean for mean, _ in each]), np.array([covariance for _, covariance in each])
        self.means, self.covariances = moments
        self.thresholds = np.zeros((len(samples), 0))
        self._traces: dict[tuple[bytes, bool], float] = {}
        self._last: tuple[Implied, tuple[Array, Array, Array, Array]] | None = None

    def _terms(self, mean: Array, covariance: Array) -> tuple[Array, Array, Array, Array]:
        """The deviance per row, the precision, and the rows' expected offset from the mean and scatter about it."""
        precision, logs = _precision(covariance)
        offset = self.means - mean
        scatter = self.covariances + offset[..., :, None] * offset[..., None, :]
        deviance = logs + (precision * scatter).sum(axis=(-2, -1))
        if self.has_gaps and np.isfinite(logs).all():
            for g, sample in enumerate(self.samples):
                filled = conditional_means(sample.values - mean[g], precision[g], sample.weights)
                products = (filled.values.T * sample.weights) @ filled.values
                deviance[g] = logs[g] + filled.log_determinant + (precision[g] * products).sum()
                offset[g], scatter[g] = sample.weights @ filled.values, products + filled.uncertainty
        return deviance, precision, offset, scatter

    def _mean(self, at: Implied) -> Array:
        return at.mean if at.table.has_means else self.means

    def _at(self, at: Implied) -> tuple[Array, Array, Array, Array]:
        last = self._last
        if last is None or last[0] is not at:
            last = self._last = at, self._terms(self._mean(at), at.covariance)
        return last[1]

    @cached_property
    def saturated(self) -> Array:
        """Each group's deviance per row under the unrestricted model."""
        return self._terms(self.means, self.covariances)[0]

    def is_possible(self, at: Implied) -> Array:
        return np.isfinite(self._at(at)[0].sum(axis=-1))

    def value(self, at: Implied) -> Array:
        return (self._at(at)[0] - self.saturated) @ self.n / 2

    def derivatives(self, at: Implied) -> tuple[Array, Array]:
        (_, precision, offset, scatter), (u, v, w) = self._at(at), at.observed_slopes
        gradient = (((precision - precision @ scatter @ precision) @ u) * v).sum(axis=-2)
        information = _traces(u, v, precision)
        information *= self.n[:, None, None] / 2
        if at.table.has_means:
            gradient -= times(transposed(w), times(precision, offset))
            information += transposed(w) @ (self.n[:, None, None] * precision) @ w
        return self.n[:, None] * gradient, information

    def hessian(self, at: Implied) -> Array:
        (_, precision, offset, scatter), (u, v, w) = self._at(at), at.observed_slopes
        spread, z, n = precision @ scatter @ precision, times(precision, offset), self.n[:, None, None]
        curvature = n * at.curvature((precision - spread) / 2, -z)
        if self.has_gaps:
            a, b = np.triu_indices(at.table.p)
            for g, sample in enumerate(self.samples):
                jacobian = np.vstack([w[g], u[g, a] * v[g, b] + u[g, b] * v[g, a]])
                curvature[g] += jacobian.T @ moment_information(sample, at.mean[g], at.covariance[g]) @ jacobian
            return curvature
        cross = transposed(w) @ precision @ (w / 2 + u * (z[..., None, :] @ v) + v * (z[..., None, :] @ u))
        return curvature + n * (_traces(u, v, precision, spread - precision / 2) + cross + transposed(cross))

    def score_covariance(self, at: Implied) -> Array:
        (u, v, w), mean = at.observed_slopes, self._mean(at)
        return np.array(
            [score_products(each, mean[g], at.covariance[g], (u[g], v[g], w[g])) for g, each in enumerate(self.samples)]
        )

    def independence(self, given: Array) -> tuple[float, float, float]:
        """The deviance of the other variables than `given`, each taken alone, and its tr(A^-1 B) in two parts.

        The first part is that of the variances, and the second that of the means.
        """
        deviance, traces = 0.0, np.zeros(2)
        for sample in self.samples:
            values = np.delete(sample.values, given, axis=1)
            weights = sample.n * sample.weights[:, None] * ~np.isnan(values)
            sizes = weights.sum(axis=0)
            centred = np.nan_to_num(values - (weights * np.nan_to_num(values)).sum(axis=0) / sizes)
            variances = (weights * centred**2).sum(axis=0) / sizes
            deviance += sizes @ (1 + np.log(variances))
            for part, scores in enumerate([(centred**2 / variances - 1) / np.sqrt(2), centred / np.sqrt(variances)]):
                traces[part] += (_by_cluster(sample, weights * scores) ** 2).sum(axis=0) @ (1 / sizes)
        return float(deviance), float(traces[0]), float(traces[1])

    def unrestricted_trace(self, given: Array, has_means: bool) -> float:
        """`unrestricted_trace` over all groups, conditional on the predictors."""
        key = (given.tobytes(), has_means)
        if key not in self._traces:
            self._traces[key] = sum(
                unrestricted_trace(sample, mean, covariance, has_means)
                - unrestricted_trace(sample.of_columns(given), mean[given], covariance[np.ix_(given, given)], has_means)
                for sample, mean, covariance in zip(self.samples, self.means, self.covariances, strict=True)
            )
        return self._traces[key]

    def given_deviance(self, given: Array) -> float:
        """The deviance of the predictors alone, which have no gaps."""
        return float(self.n @ (np.linalg.slogdet(self.covariances[:, given[:, None], given])[1] + len(given)))
