"""How much of the rows' variation lies within segments, and how much between them."""

from dataclasses import dataclass

import numpy as np

from loadstone.blocks.rows import Array, Rows
from loadstone.numerics.kmeans.lloyd import inertia_of
from loadstone.studies.segment.methods.base import cluster_means


@dataclass(frozen=True)
class Scatter:
    """The weight and mean of each segment, and the inertia within them. Those of two batches add up."""

    masses: Array
    means: Array
    within: float

    @classmethod
    def of(cls, rows: Rows, labels: Array, k: int) -> "Scatter":
        means = cluster_means(rows, labels, k)
        return cls(np.bincount(labels, rows.each_weight(), k), means, inertia_of(rows, means, labels))

    def __add__(self, other: "Scatter") -> "Scatter":
        masses, gaps = self.masses + other.masses, other.means - self.means
        shares = other.masses / np.maximum(masses, 1e-300)
        between = float((self.masses * shares) @ (gaps**2).sum(axis=1))
        return Scatter(masses, self.means + gaps * shares[:, None], self.within + other.within + between)

    @property
    def explained(self) -> float:
        offsets = self.means - np.average(self.means, axis=0, weights=self.masses)
        between = float(self.masses @ (offsets**2).sum(axis=1))
        return between / (between + self.within)
