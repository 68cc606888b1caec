"""How many cells an approximate search must look in, judged by holding out some of the table's own rows."""

from typing import NamedTuple

import numpy as np

from loadstone.blocks.pool import parallel_map
from loadstone.blocks.rows import Array
from loadstone.numerics.neighbours.shortlist import SearchLimits
from loadstone.numerics.neighbours.voronoi_search import VoronoiSearch

_SAMPLED_ROWS = 256


class ProbeBudget(NamedTuple):
    """How many cells a search probes, and the recall that this gives."""

    probes: int | None  # None for an exact search
    recall: float  # the share of true neighbours found, for rows that played no part in choosing `probes`


EXACT = ProbeBudget(None, 1.0)


def probe_budget(voronoi: VoronoiSearch, k: int, recall: float) -> ProbeBudget:
    """The fewest probes that reach `recall` with two standard errors to spare."""
    if k >= len(voronoi.distinct):
        return EXACT
    # Points are in hashed order, so any run is a random sample. The first ones placed the centres.
    samples = [slice(-_SAMPLED_ROWS, None), slice(-2 * _SAMPLED_ROWS, -_SAMPLED_ROWS)]
    choosing, checking = parallel_map(lambda sample: _probes_needed(voronoi, voronoi.distinct.take(sample), k), samples)
    for probes in np.unique(choosing).tolist():
        shares = (choosing <= probes).mean(axis=1)
        if shares.mean() - 2 * shares.std() / np.sqrt(len(shares)) >= recall:
            return ProbeBudget(probes, float((checking <= probes).mean()))
    return EXACT


def _probes_needed(voronoi: VoronoiSearch, queries: Array, k: int) -> Array:
    """Query x neighbour: how many of the query's nearest cells it takes to reach the neighbour's."""
    neighbours = voronoi.search(queries, SearchLimits(k + 1, 1.0, 0.0, k + 1)).points[:, 1:]
    places = voronoi.to_centres(queries).argsort(axis=1).argsort(axis=1)
    return np.take_along_axis(places, voronoi.cell_of[neighbours], axis=1) + 1
