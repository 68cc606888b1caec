"""Titles for the axes of a map that say which way is high."""

from collections.abc import Sequence

import numpy as np

from loadstone.base.words import shortened
from loadstone.blocks.rows import Array


def directed_title(name: str, columns: Sequence[str], loadings: Array, n_numbers: int | None = None) -> str:
    """A title such as "PC1 (62%): higher income, lower debt →". Turned upright, the arrow points up.

    The columns after the first `n_numbers` are levels of categories.
    """
    sizes, phrases = np.abs(loadings).round(9), []
    for i in np.argsort(-sizes, kind="stable")[:2]:
        if sizes[i] > 0.5 * sizes.max():
            words = ("higher ", "lower ") if n_numbers is None or i < n_numbers else ("", "not ")
            phrases.append(words[int(loadings[i] < 0)] + shortened(columns[i], 22))
    return f"{name}: {', '.join(phrases)} →" if phrases else name
