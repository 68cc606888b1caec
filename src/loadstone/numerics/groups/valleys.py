"""Is there a thin stretch between two clusters, or does one run into the other?"""

import itertools
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from loadstone.blocks.rows import Array
from loadstone.numerics.groups.graph import connected_components, renumbered

WINDOW = 0.25  # of the distance between the centres
PEAK_PLACES, FLOOR_PLACES = (0.0, 1.0), (0.3, 0.4, 0.5, 0.6, 0.7)
SMALLEST_SHARE, SMALLEST_GROUP = 0.025, 6
# How deep a valley must be, as a share of the lower peak, and by how many standard errors: first to say
# that there are groups at all, then to count a further one.
SURE_DEPTH, SURE = 0.6, 1.7
LIKELY_DEPTH, LIKELY = 0.85, -0.15
# A line fitted to few rows in many columns finds a valley by luck, worth about this x root(columns / rows).
_LUCK = 5.0
_POOLING_COST = 0.1

# The rows of two clusters on the line that best tells them apart, with the centres at 0 and 1.
Positions = Callable[[int, int], Array]


def window_counts(positions: Array, places: Array | tuple[float, ...]) -> Array:
    """The rows in a window around each place."""
    ordered, centres = np.sort(positions), np.asarray(places)
    return np.searchsorted(ordered, centres + WINDOW / 2) - np.searchsorted(ordered, centres - WINDOW / 2)


@dataclass(frozen=True)
class Valleys:
    """For each two clusters, the rows in a window at the lower peak and at the thinnest place between."""

    peaks: Array
    floors: Array
    luck: Array
    sizes: Array

    @classmethod
    def between(cls, positions: Positions, sizes: Array, n_columns: int) -> "Valleys":
        k = len(sizes)
        peaks, floors = np.zeros((k, k)), np.zeros((k, k))
        for a, b in itertools.combinations(range(k), 2):
            counts = window_counts(positions(a, b), PEAK_PLACES + FLOOR_PLACES)
            peaks[a, b], floors[a, b] = counts[:2].min(), counts[2:].min()
        luck = _LUCK * np.sqrt(n_columns / (sizes[:, None] + sizes + 2))
        return cls(peaks + peaks.T, floors + floors.T, luck, sizes)

    def certainty(self, depth: float) -> Array:
        """By how many standard errors the floor lies under this share of the peak."""
        return (depth * self.peaks - self.floors) / np.sqrt(depth**2 * self.peaks + self.floors + 1) - self.luck

    @property
    def large(self) -> Array:
        """The clusters that are large enough to be groups."""
        share = min(SMALLEST_SHARE, 0.3 / len(self.sizes))
        return np.flatnonzero(self.sizes >= max(SMALLEST_GROUP, share * self.sizes.sum()))

    def groups(self) -> Array:
        """Each cluster's group, after those with no likely valley between them are joined. A small one is in none."""
        large, group_of = self.large, np.full(len(self.sizes), -1)
        is_linked = self.certainty(LIKELY_DEPTH)[np.ix_(large, large)] <= LIKELY
        group_of[large] = connected_components(len(large), np.argwhere(is_linked))
        return renumbered(group_of)

    def gaps(self) -> list[tuple[float, int, int]]:
        """The certainty and clusters of each link that it takes to join all the large clusters, clearest first."""
        certainty, large = self.certainty(SURE_DEPTH), self.large.tolist()
        joined, links = large[:1], []
        while outside := [cluster for cluster in large if cluster not in joined]:
            among = certainty[np.ix_(joined, outside)]
            inner, outer = divmod(int(among.argmin()), len(outside))
            links.append((float(among.min()), joined[inner], outside[outer]))
            joined.append(outside[outer])
        return sorted(links, reverse=True)


def pooled_certainty(gaps: list[tuple[float, int, int]]) -> float:
    """The certainty of the clearest gap or, if it is higher, that of the clearest few together (Stouffer's sum)."""
    sums = np.cumsum([certainty for certainty, _, _ in gaps]) / np.sqrt(np.arange(1, len(gaps) + 1))
    return float(max(sums[0], sums.max() - _POOLING_COST))
