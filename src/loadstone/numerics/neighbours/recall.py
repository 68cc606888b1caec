"""How many cells an approximate search must look in, judged by holding out some of the table's own rows."""

from typing import NamedTuple

import numpy as np

from loadstone.blocks.pool import parallel_map
from loadstone.blocks.rows import Array
from loadstone.numerics.neighbours.shortlist import Reach
from loadstone.numerics.neighbours.tiles import Tiles

_SAMPLED_ROWS = 256


class Effort(NamedTuple):
    probes: int | None  # None for an exact search
    recall: float  # the share of true neighbours found, for rows that played no part in choosing `probes`


EXACT = Effort(None, 1.0)


def effort_for(tiles: Tiles, k: int, recall: float) -> Effort:
    if k >= len(tiles.distinct):
        return EXACT
    # Points are in hashed order, so any run is a random sample. The first ones placed the centres.
    samples = [slice(-_SAMPLED_ROWS, None), slice(-2 * _SAMPLED_ROWS, -_SAMPLED_ROWS)]
    choosing, checking = parallel_map(lambda sample: _probes_needed(tiles, tiles.distinct.take(sample), k), samples)
    for probes in np.unique(choosing).tolist():
        shares = (choosing <= probes).mean(axis=1)
        if shares.mean() - 2 * shares.std() / np.sqrt(len(shares)) >= recall:
            return Effort(probes, float((checking <= probes).mean()))
    return EXACT


def _probes_needed(tiles: Tiles, queries: Array, k: int) -> Array:
    """Query x neighbour: how many of the query's nearest cells it takes to reach the neighbour's."""
    neighbours = tiles.search(queries, Reach(k + 1, 1.0, 0.0, k + 1)).points[:, 1:]
    places = tiles.to_centres(queries).argsort(axis=1).argsort(axis=1)
    return np.take_along_axis(places, tiles.cell_of[neighbours], axis=1) + 1
