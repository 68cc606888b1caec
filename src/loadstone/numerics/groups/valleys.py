"""Is there a thin stretch between two clusters, or does one run into the other?"""

import itertools
from dataclasses import dataclass

import numpy as np

from loadstone.blocks.rows import Array
from loadstone.numerics.groups.mixture import Mixture

WINDOW = 0.25  # of the distance between the centres
_PLACES = np.array([0, 0.3, 0.4, 0.5, 0.6, 0.7, 1])
# A line fitted to few rows in many columns finds a valley by luck, worth about this x root(columns / rows).
_LUCK = 5.0


@dataclass(frozen=True)
class Valleys:
    """For each two clusters, the rows in a window at the lower peak and at the thinnest place between."""

    peaks: Array
    floors: Array
    luck: Array

    def certainty(self, depth: float) -> Array:
        """By how many standard errors the floor lies under this share of the peak."""
        return (depth * self.peaks - self.floors) / np.sqrt(depth**2 * self.peaks + self.floors + 1) - self.luck


def positions_between(columns: Array, mixture: Mixture, a: int, b: int) -> Array:
    """Rows on the line that best tells two components apart, with their centres at 0 and 1."""
    direction = mixture.precision @ (mixture.means[b] - mixture.means[a])
    start, end = mixture.means[[a, b]] @ direction
    return (direction @ columns - start) / max(end - start, 1e-300)


def valleys(columns: Array, mixture: Mixture, labels: Array) -> Valleys:
    k = len(mixture.means)
    members = [columns[:, labels == component] for component in range(k)]
    peaks, floors = np.zeros((k, k)), np.zeros((k, k))
    for a, b in itertools.combinations(range(k), 2):
        positions = np.sort(positions_between(np.hstack([members[a], members[b]]), mixture, a, b))
        counts = np.searchsorted(positions, _PLACES + WINDOW / 2) - np.searchsorted(positions, _PLACES - WINDOW / 2)
        peaks[a, b], floors[a, b] = min(counts[0], counts[-1]), counts[1:-1].min()
    sizes = np.array([rows.shape[1] + 1 for rows in members])
    return Valleys(peaks + peaks.T, floors + floors.T, _LUCK * np.sqrt(len(columns) / (sizes[:, None] + sizes)))


def connected_components(is_linked: Array) -> Array:
    """Each cluster's connected set, numbered from 0."""
    reach = is_linked | np.eye(len(is_linked), dtype=bool)
    for _ in range(len(reach).bit_length()):
        reach = reach @ reach
    return np.unique(reach.argmax(axis=1), return_inverse=True)[1]
