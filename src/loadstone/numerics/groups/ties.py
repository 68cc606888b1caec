"""Spreads out tied values, so that rounding, floors and ceilings do not pass for groups."""

import numpy as np

from loadstone.blocks.rows import Array

_SHOULDER = 0.15  # the share of the other values that joins a pile at the end of a column
_PILE = 0.05
_FEW_LEVELS = 11


def spread_ties(values: Array, random: np.random.Generator) -> Array:
    """Each value is moved within the cell that it was rounded to, and a pile at either end becomes a tail."""
    levels, codes, counts = np.unique(values, return_inverse=True, return_counts=True)
    if len(levels) <= _FEW_LEVELS:
        # Some ratings are simply more popular than their neighbours, so only the order is kept.
        scores = np.empty(len(values))
        scores[np.argsort(codes + random.random(len(values)))] = np.sort(random.standard_normal(len(values)))
        return scores
    steps = np.diff(levels)
    below, above = np.append(steps[0], steps), np.append(steps, steps[-1])
    # A cell reaches halfway to its neighbours, but not across a real gap.
    nearest = np.minimum(below, above)
    reach = 3 * np.maximum(nearest, np.median(nearest[codes]))
    below, above = np.minimum(below, reach)[codes], np.minimum(above, reach)[codes]
    spread = values + (random.random(len(values)) * (below + above) - below) / 2
    order = np.argsort(spread)
    ordered = spread[order]
    ordered = _with_tail(ordered, counts[0], counts[1], random)
    spread[order] = -_with_tail(-ordered[::-1], counts[-1], counts[-2], random)[::-1]
    return spread


def _with_tail(ordered: Array, pile: int, neighbour: int, random: np.random.Generator) -> Array:
    """The lowest values as a normal tail that joins the rest at the rest's own density."""
    n = len(ordered)
    if pile <= neighbour or pile < 3:
        return ordered
    # After a large pile, such as those who spent nothing, amounts often start some way off.
    end = pile + int(_SHOULDER * (n - pile)) * (pile > _PILE * n)
    stretch = min(max(int(_SHOULDER * (n - pile)), 5), n - 1 - end)
    if stretch < 1:
        return ordered
    density = stretch / max(ordered[end + stretch] - ordered[end], 1e-300)
    tail = np.sort(np.abs(random.standard_normal(end)))[::-1] * end / density * np.sqrt(2 / np.pi)
    return np.concatenate([ordered[end] - tail, ordered[end:]])
