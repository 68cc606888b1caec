"""Simple correspondence analysis of a table of counts."""

from dataclasses import dataclass

import numpy as np

from loadstone.blocks.rows import Array


@dataclass(frozen=True, kw_only=True)
class Correspondence:
    """Every axis that has any inertia. Each is signed so that its largest row coordinate is positive."""

    inertias: Array
    row_masses: Array
    column_masses: Array
    rows: Array  # principal coordinates
    columns: Array
    residuals: Array  # Pearson's: (observed - expected) / sqrt(expected)

    @property
    def chi_square(self) -> float:
        return float((self.residuals**2).sum())

    @property
    def shares(self) -> Array:
        return self.inertias / self.inertias.sum()


def correspondence(counts: Array) -> Correspondence:
    """The analysis of counts in which no row or column is all 0."""
    shares = counts / counts.sum()
    row_masses, column_masses = shares.sum(axis=1), shares.sum(axis=0)
    expected = np.outer(row_masses, column_masses)
    standardised = (shares - expected) / np.sqrt(expected)
    left, singular, right = np.linalg.svd(standardised, full_matrices=False)
    k = int((singular > 1e-9).sum())
    rows = left[:, :k] * singular[:k] / np.sqrt(row_masses)[:, None]
    signs = np.sign(rows[np.abs(rows).round(12).argmax(axis=0), np.arange(k)])
    return Correspondence(
        inertias=singular[:k] ** 2,
        row_masses=row_masses,
        column_masses=column_masses,
        rows=rows * signs,
        columns=right[:k].T * singular[:k] / np.sqrt(column_masses)[:, None] * signs,
        residuals=standardised * np.sqrt(counts.sum()),
    )
