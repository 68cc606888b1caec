"""Titles for the axes of a map that say which way is high."""

from collections.abc import Sequence

import numpy as np

from loadstone.base.words import shortened
from loadstone.blocks.rows import Array


def directed_title(name: str, columns: Sequence[str], loadings: Array, n_numbers: int | None = None) -> str:
    """A title such as "PC1 (62%): higher income, lower debt →". Turned upright, the arrow points up.

    The columns after the first `n_numbers` are levels of categories, which are named only at their high end.
    """
    is_level = np.arange(len(columns)) >= (len(columns) if n_numbers is None else n_numbers)
    sizes = np.where(is_level, loadings.clip(0), np.abs(loadings)).round(9)
    words = np.where(is_level, "", np.where(loadings < 0, "lower ", "higher "))
    strongest = (i for i in np.argsort(-sizes, kind="stable")[:2] if sizes[i] > 0.5 * sizes.max())
    phrases = [f"{words[i]}{shortened(columns[i], 20)}" for i in strongest]
    return f"{name}: {', '.join(phrases)} →" if phrases else name
