"""Connected components of small graphs. SciPy's would double the time that a small study takes to start."""

import numpy as np

from loadstone.blocks.rows import Array


def renumbered(labels: Array) -> Array:
    """The same groups, numbered from 0 in the same order with none skipped. -1 stays."""
    return np.unique(np.append(labels, -1), return_inverse=True)[1][:-1] - 1


def connected_components(n_nodes: int, links: Array) -> Array:
    """Each node's component, numbered from 0 in the order of their first nodes. `links` is pairs of nodes."""
    roots = np.arange(n_nodes)
    while (roots[links[:, 0]] != roots[links[:, 1]]).any():
        ends = roots[links]
        np.minimum.at(roots, ends.max(axis=1), ends.min(axis=1))
        while ((higher := roots[roots]) != roots).any():
            roots = higher
    return renumbered(roots)
