"""Gaussian mixtures beside scikit-learn and mclust, and latent classes beside poLCA and StepMix."""

import importlib
import warnings
from functools import partial

import numpy as np
import polars as pl

from benchmarks.case import Case
from benchmarks.cases.factors import BFI
from benchmarks.inputs import blobs
from benchmarks.r_peer import in_r

MCLUST_MODELS = {"full": "VVV", "tied": "EEE", "diag": "VVI", "spherical": "VII", "tied_diag": "EEI"}
_MCLUST = f"""fit <- Mclust(X, 1:9, c({", ".join(map(repr, MCLUST_MODELS.values()))}), verbose = FALSE)
c(fit$G, -fit$bic)"""
# poLCA stops at a change in the whole log-likelihood, and the others at a change in its mean.
_TOLERANCE = 1e-9
_POLCA = f"""set.seed(1); items <- as.formula(paste0("cbind(", paste(colnames(X), collapse = ","), ") ~ 1"))
poLCA(items, as.data.frame(X), 4, maxiter = 5000, tol = {_TOLERANCE} * nrow(X), na.rm = FALSE, calc.se = FALSE,
  verbose = FALSE)$llik"""


def _twenty_rounds(module, k, covariance, values):
    p = values.shape[1]
    precisions = {"full": np.tile(np.eye(p), (k, 1, 1)), "tied": np.eye(p), "diag": np.ones((k, p))}
    model = importlib.import_module(module).GaussianMixture(
        k,
        covariance_type=covariance,
        weights_init=np.full(k, 1 / k),
        means_init=values[:k],
        precisions_init=precisions.get(covariance, np.ones(k)),
        max_iter=20,
        tol=0,
    )
    with warnings.catch_warnings(action="ignore"):
        return model.fit(values).lower_bound_


def _shaped_groups():
    """Four overlapping groups, each with a covariance of its own."""
    random = np.random.default_rng(0)
    shapes = np.eye(8) + 0.3 * random.standard_normal((4, 8, 8))
    return np.vstack([random.standard_normal((1250, 8)) @ shape + 1.5 * random.standard_normal(8) for shape in shapes])


def _choose(values):
    from loadstone.numerics.mixture.model import Observations
    from loadstone.numerics.mixture.search import choose_mixture

    best = choose_mixture(Observations(values), range(1, 10), MCLUST_MODELS).best
    return best.k, best.bic


def _bfi():
    return pl.read_csv(BFI).drop("id", "gender", "education", "age").to_numpy().astype(float)


def _latent_classes(values):
    from loadstone import LatentClasses

    return LatentClasses(4, n_init=1, tol=_TOLERANCE).fit(values).log_likelihood_


def _stepmix(values):
    from stepmix import StepMix

    model = StepMix(4, measurement="categorical_nan", abs_tol=_TOLERANCE, max_iter=5000, random_state=0, progress_bar=0)
    return model.fit(values - 1).lower_bound_ * len(values)


CASES = [
    Case(
        f"mixture: 20 rounds, {n_rows:,} x {n_columns}, K = {k}, {covariance}",
        partial(blobs, n_rows, n_columns, k, 1),
        partial(_twenty_rounds, "loadstone", k, covariance),
        {"scikit-learn": partial(_twenty_rounds, "sklearn.mixture", k, covariance)},
        4,
        partial(np.isclose, rtol=1e-7),
    )
    for n_rows, n_columns, k in ((300, 4, 3), (100_000, 8, 6), (20_000, 30, 20), (10_000, 200, 4))
    for covariance in ("full", "tied", "diag", "spherical")
] + [
    Case(
        "mixture: choosing among 45 models, 5,000 x 8",
        _shaped_groups,
        _choose,
        {"mclust": partial(in_r, "mclust", _MCLUST)},
        20,
        partial(np.allclose, rtol=1e-4),
    ),
    Case(
        "mixture: latent classes, bfi, K = 4, one start",
        _bfi,
        _latent_classes,
        {"poLCA": partial(in_r, "poLCA", _POLCA), "StepMix": _stepmix},
        20,
        partial(np.isclose, rtol=2e-3),  # single starts end at different local maxima
    ),
]
