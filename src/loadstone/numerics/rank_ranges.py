"""How far ranks move when an index is built in other reasonable ways."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from loadstone.base.progress import stop_if_cancelled
from loadstone.blocks.rows import Array
from loadstone.numerics.composite import Aggregation, ranks_of
from loadstone.numerics.imputation import conditional_means


def rank_range(scores: Array, variants: Iterable[Array], groups: Array | None, tail: float = 0) -> tuple[Array, Array]:
    """Each row's best and worst rank over the variants' scores, less a share `tail` at each end.

    A row that a variant cannot score keeps its own rank there.
    """
    ranks = best = worst = ranks_of(scores, groups)
    drawn = []
    for variant in variants:
        stop_if_cancelled()
        own = np.where(np.isnan(variant), ranks, ranks_of(np.nan_to_num(variant, nan=-1e200), groups))
        if tail:
            drawn.append(own)
        else:
            best, worst = np.minimum(best, own), np.maximum(worst, own)
    if drawn:
        best = np.minimum(ranks, np.quantile(drawn, tail, axis=0, method="lower"))
        worst = np.maximum(ranks, np.quantile(drawn, 1 - tail, axis=0, method="higher"))
    return best, worst


def _divided(columns: Array, scales: Array) -> Array:
    """The columns over their scales; 0 where a column does not vary."""
    return columns / np.where(scales > 1e-12, scales, np.inf)


def on_unit_range(aggregation: Aggregation, values: Array, *, is_geometric: bool) -> Array:
    """The index when each indicator runs from 1 to 100."""
    directed, p = values * np.sign(aggregation.slopes), values.shape[1]
    lowest = np.fmin.reduce(directed)
    shares = _divided(directed - lowest, np.fmax.reduce(directed) - lowest)
    rescaled = replace(aggregation, origins=np.zeros(p), slopes=np.full(p, 99.0), floor=1.0, is_geometric=is_geometric)
    return rescaled.scores(shares)


def rescaled_scores(aggregation: Aggregation, values: Array, unlogged: Array) -> Iterator[Array]:
    """The index from percentiles, from min-max, and without logs: as z-scores, where the mean allows them."""
    gaps, is_geometric = np.isnan(values), aggregation.is_geometric
    percentiles = np.full(values.shape, np.nan)
    for column, known in enumerate(~gaps.T):
        percentiles[known, column] = ranks_of(-values[known, column]) - ranks_of(values[known, column])
    yield on_unit_range(aggregation, percentiles, is_geometric=is_geometric)
    yield on_unit_range(aggregation, values, is_geometric=is_geometric)
    if is_geometric:
        yield on_unit_range(aggregation, unlogged, is_geometric=True)
        return
    counts = np.maximum((~gaps).sum(axis=0), 1)
    centred = unlogged - np.nansum(unlogged, axis=0) / counts
    standard = _divided(centred, np.sqrt(np.nansum(centred**2, axis=0) / counts))
    yield replace(aggregation, origins=np.zeros(len(counts)), slopes=np.sign(aggregation.slopes)).scores(standard)


def drawn_values(filled: Array, gaps: Array, covariance: Array, seed: int) -> Iterator[Array]:
    """The values with each gap drawn at random around its estimate, given the rest of its row."""
    random, regularised = np.random.default_rng(seed), covariance + 1e-3 * np.diag(np.diag(covariance))
    root, precision = np.linalg.cholesky(regularised), np.linalg.inv(regularised)
    for _ in range(100 if filled.size < 200_000 else 20):
        noise = random.standard_normal(filled.shape) @ root.T
        # What regression on the known cells fails to predict of the noise is the doubt in each gap.
        yield filled + noise - conditional_means(np.where(gaps, np.nan, noise), precision).values
