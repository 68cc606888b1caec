"""How many of the held-out items that people liked are in their lists."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from loadstone.blocks.rows import Array
from loadstone.numerics.completion.cells import ObservedCells


@dataclass(frozen=True, kw_only=True)
class ListAccuracy:
    """Figures for each person who liked a held-out item, and two on all the lists."""

    precisions: Array  # the share of the list that they liked
    recalls: Array  # the share of what they liked that is listed
    gains: Array  # hits, discounted by the logarithm of their place
    coverage: float  # the share of the items that are in anyone's list
    commonest_first: float  # the share of the lists that start with the commonest first item

    @classmethod
    def of(cls, lists: Array, liked: ObservedCells) -> Self:
        """`lists` is people by places, and ends in -1 where it runs out. `liked` is sorted by person and item."""
        n_items, is_listed = liked.shape[1], lists >= 0
        users, n_liked = np.unique(liked.rows, return_counts=True)
        keys, wanted = users[:, None] * n_items + lists[users], np.r_[liked.rows * n_items + liked.columns, -2]
        hits = (wanted[wanted[:-1].searchsorted(keys)] == keys) & is_listed[users]
        firsts = lists[is_listed[:, 0], 0]
        return cls(
            precisions=hits.sum(axis=1) / np.maximum(is_listed[users].sum(axis=1), 1),
            recalls=hits.sum(axis=1) / n_liked,
            gains=(hits / np.log2(np.arange(lists.shape[1]) + 2)).sum(axis=1),
            coverage=int(np.count_nonzero(np.bincount(lists[is_listed]))) / n_items,
            commonest_first=float(np.bincount(firsts, minlength=1).max() / max(len(firsts), 1)),
        )

    @property
    def precision(self) -> float | None:
        return float(self.precisions.mean()) if len(self.precisions) else None

    @property
    def recall(self) -> float | None:
        return float(self.recalls.mean()) if len(self.recalls) else None


def is_ahead(differences: Array, standard_errors: float) -> bool:
    """Whether the mean of paired differences is above zero by more than this many standard errors."""
    if len(differences) < 2:
        return False
    return bool(differences.mean() > standard_errors * differences.std(ddof=1) / np.sqrt(len(differences)))
