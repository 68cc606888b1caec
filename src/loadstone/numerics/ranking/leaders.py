"""The few highest scores of many, kept in order."""

import numpy as np

from loadstone.blocks.rows import Array
from loadstone.numerics.jit.kernel import inlined


@inlined
def offer(leaders: Array, scores: Array, candidate: int | np.int64, score: float) -> None:
    """Put a candidate in its place, if it has one. Ties go to the lower number; an empty place holds -1."""
    place = len(leaders)
    while place and (score > scores[place - 1] or (score == scores[place - 1] and candidate < leaders[place - 1])):
        place -= 1
        if place + 1 < len(leaders):
            leaders[place + 1], scores[place + 1] = leaders[place], scores[place]
    if place < len(leaders):
        leaders[place], scores[place] = candidate, score
