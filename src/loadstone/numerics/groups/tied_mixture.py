"""Normal mixtures whose components share one covariance.

Such a mixture learns which directions matter, so it finds groups that k-means misses when columns of
noise or correlated columns take up most of the variance.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from loadstone.base.progress import stop_if_cancelled
from loadstone.blocks.rows import Array

_RIDGE = 0.005  # added to the variances of standardised columns, so that no direction collapses
_TOLERANCE = 5e-4  # a gain in log likelihood per row


@dataclass(frozen=True)
class TiedMixture:
    memberships: Array  # components x rows
    means: Array
    precision: Array
    bic: float

    @property
    def labels(self) -> Array:
        return self.memberships.argmax(axis=0)

    @property
    def separations(self) -> Array:
        """The squared Mahalanobis distance between each two means."""
        products = self.means @ self.precision @ self.means.T
        return np.diag(products)[:, None] + np.diag(products) - 2 * products


def one_hot(labels: Array) -> Array:
    """Memberships from labels. A row labelled -1 belongs nowhere."""
    return (labels == np.arange(labels.max() + 1)[:, None]).astype(np.float64)


def fit_tied_mixture(columns: Array, memberships: Array, rounds: int = 25) -> TiedMixture:
    """EM from given memberships. `columns` is centred, with one row per column of the table."""
    (p, n), last = columns.shape, -np.inf
    total = columns @ columns.T / n + _RIDGE * np.eye(p)
    for _ in range(rounds):
        stop_if_cancelled()
        sizes = memberships.sum(axis=1) + 1e-9
        means = memberships @ columns.T / sizes[:, None]
        precision = np.linalg.inv(total - (means.T * sizes) @ means / n)
        pulls = means @ precision
        logs = pulls @ columns + (np.log(sizes / n) - (pulls * means).sum(axis=1) / 2)[:, None]
        highest = logs.max(axis=0)
        memberships = np.exp(np.maximum(logs - highest, -50))
        sums = memberships.sum(axis=0)
        memberships /= sums
        likelihood = (highest + np.log(sums)).mean() + (np.linalg.slogdet(precision)[1] - (precision * total).sum()) / 2
        if likelihood - last < _TOLERANCE:
            break
        last = likelihood
    return TiedMixture(memberships, means, precision, len(means) * (p + 1) * np.log(n) - 2 * n * likelihood)


def merging_path(columns: Array, labels: Array, fewest: int = 1) -> Iterator[TiedMixture]:
    """A mixture from these labels, then one with a component fewer each time, down to `fewest`."""
    memberships = one_hot(labels)
    while True:
        mixture = fit_tied_mixture(columns, memberships)
        yield mixture
        if len(memberships) <= fewest:
            return
        sizes = mixture.memberships.sum(axis=1) + 1e-9
        costs = mixture.separations / (1 / sizes[:, None] + 1 / sizes) + np.diag(np.full(len(sizes), np.inf))
        a, b = sorted(divmod(int(costs.argmin()), len(sizes)))
        memberships = np.delete(mixture.memberships, b, axis=0)
        memberships[a] += mixture.memberships[b]
