"""Titles for the axes of a map that say which way is high."""

from collections.abc import Sequence

import numpy as np

from loadstone.base.words import shortened
from loadstone.blocks.rows import Array


def directed_title(name: str, columns: Sequence[str], loadings: Array) -> str:
    """A title such as "PC1 (62%): higher income, lower debt →". Turned upright, the arrow points up."""
    sizes = np.abs(loadings).round(9)
    strongest = [i for i in np.argsort(-sizes, kind="stable")[:2] if sizes[i] > 0.5 * sizes.max()]
    phrases = [f"{'higher' if loadings[i] > 0 else 'lower'} {shortened(columns[i], 20)}" for i in strongest]
    return f"{name}: {', '.join(phrases)} →" if phrases else name
