"""The data, parameters and result of a finite mixture."""

from dataclasses import dataclass, field, replace
from typing import Literal, Self, get_args

import numpy as np

from loadstone.blocks.rows import Array
from loadstone.numerics.cluster_labels import rank_by_size

CovarianceType = Literal["full", "tied", "diag", "spherical", "tied_diag"]
COVARIANCE_TYPES: tuple[CovarianceType, ...] = get_args(CovarianceType)


class Observations:
    """Rows of numbers and categories.

    `numbers` is n x p with NaN for a gap. `codes` is n x q with -1 for a gap or an unseen level, and `n_levels`
    has the number of levels in each of its columns. Either table may be None. Weights count as repeated rows.
    """

    def __init__(
        self,
        numbers: Array | None = None,
        codes: Array | None = None,
        n_levels: Array | list[int] | tuple[int, ...] = (),
        weights: Array | None = None,
    ) -> None:
        n_rows = max(len(table) for table in (numbers, codes, ()) if table is not None)
        self.numbers = np.empty((n_rows, 0)) if numbers is None else np.asarray(numbers, np.float64)
        self.codes = np.empty((n_rows, 0), np.int32) if codes is None else np.asarray(codes, np.int32)
        self.n_levels = np.asarray(n_levels, np.int64)
        self.weights = np.ones(n_rows) if weights is None else np.asarray(weights, np.float64)
        if not len(self.numbers) == len(self.codes) == len(self.weights):
            raise ValueError("numbers, codes and weights must have the same number of rows.")
        # Kernels check no bounds.
        if self.codes.shape[1] != len(self.n_levels) or ((self.codes < -1) | (self.codes >= self.n_levels)).any():
            raise ValueError("Each column of codes must run from -1 to one less than its entry in n_levels.")

    def __len__(self) -> int:
        return len(self.weights)

    @property
    def has_value(self) -> Array:
        """Whether each row has any cell that is not a gap."""
        return np.asarray(~np.isnan(self.numbers).all(axis=1) | (self.codes >= 0).any(axis=1))

    def take(self, rows: Array | slice, weights: Array | None = None) -> "Observations":
        """Some of the rows, with their own weights unless others are given."""
        kept = self.weights[rows] if weights is None else weights
        return Observations(self.numbers[rows], self.codes[rows], self.n_levels, kept)


@dataclass(frozen=True)
class MixtureParameters:
    """The k components of a mixture of p numbers and any categories."""

    shares: Array  # k
    means: Array  # k x p
    covariances: Array  # k x p x p; a compact fit has k x p variances instead
    probabilities: Array  # k x all levels, column after column

    def take(self, components: Array) -> "MixtureParameters":
        """The components in another order, or some of them with their shares rescaled."""
        shares = self.shares[components]
        return MixtureParameters(
            shares / shares.sum(), self.means[components], self.covariances[components], self.probabilities[components]
        )


@dataclass(frozen=True, kw_only=True)
class MixtureSettings:
    """The form of a mixture, its regularisation, and when EM stops."""

    covariance: CovarianceType = "full"
    ridge: float | Array = 1e-6  # added to the variances: one for all columns, or one each
    prior_rows: float = 0.0  # pseudo-rows in each component that have the pooled within-component covariance
    level_prior: float = 0.0  # pseudo-rows in each component that have the overall shares of the levels
    max_rounds: int = 1000
    tolerance: float = 1e-6  # a change in the mean log-likelihood of a row
    compact: bool = False  # return diagonal covariances as k x p, which spares a wide table p x p matrices

    def __post_init__(self) -> None:
        if self.covariance not in COVARIANCE_TYPES:
            raise ValueError(f"covariance must be one of {COVARIANCE_TYPES}, not {self.covariance!r}.")

    @property
    def is_diagonal(self) -> bool:
        return self.covariance not in ("full", "tied")

    @property
    def is_tied(self) -> bool:
        return self.covariance in ("tied", "tied_diag")


@dataclass(frozen=True, kw_only=True)
class MixtureFit:
    """A fitted mixture. The log-likelihood is that of `parameters`, summed over the weighted rows."""

    parameters: MixtureParameters
    covariance: CovarianceType
    log_likelihood: float
    n_parameters: int
    n_rows: float  # the weight of the rows that have any value
    converged: bool
    history: tuple[float, ...] = field(repr=False)  # the mean log-likelihood of a row as each round began
    singular: bool = False  # some covariance has no inverse, even with the ridge
    degenerate: bool = False  # set by a search that found only solutions with an emptied or collapsed component

    @property
    def k(self) -> int:
        return len(self.parameters.shares)

    @property
    def rounds(self) -> int:
        return len(self.history)

    @property
    def bic(self) -> float:
        """The Bayesian information criterion. Lower is better."""
        return float(self.n_parameters * np.log(self.n_rows) - 2 * self.log_likelihood)

    def by_size(self) -> Self:
        """The same fit with its components numbered from the largest."""
        parameters = self.parameters
        tie_breakers = np.hstack([parameters.means[:, :8], parameters.probabilities[:, :8]])
        tie_breakers = tie_breakers.clip(-1e38, 1e38).astype(np.float32)  # so that rounding does not break a tie
        order = np.argsort(rank_by_size(parameters.shares, *tie_breakers.T))
        return replace(self, parameters=parameters.take(order))


def count_parameters(k: int, p: int, n_levels: Array, covariance: CovarianceType) -> int:
    """The free parameters of k components over p numbers and categories with these numbers of levels."""
    triangle = p * (p + 1) // 2
    covariances = {"full": k * triangle, "tied": triangle, "diag": k * p, "spherical": k * min(p, 1), "tied_diag": p}
    return k - 1 + k * (p + int(np.maximum(n_levels - 1, 0).sum())) + covariances[covariance]
