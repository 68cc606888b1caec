"""Seeded, simulated inputs."""

import tempfile
from pathlib import Path

import numpy as np

SCRATCH = Path(tempfile.gettempdir()) / "loadstone-benchmarks"


def blobs(n_rows: int, n_columns: int, n_groups: int, spread: float, seed: int = 0) -> np.ndarray:
    """Unit clouds whose centres have standard deviation `spread`. With 0 there is no structure."""
    random = np.random.default_rng(seed)
    values = random.standard_normal((n_rows, n_columns))
    centres, groups = spread * random.standard_normal((n_groups, n_columns)), random.integers(n_groups, size=n_rows)
    for start in range(0, n_rows, 10_000):  # in pieces, so that making the input does not set the peak memory
        values[start : start + 10_000] += centres[groups[start : start + 10_000]]
    return values


def customer_file(n_rows: int) -> Path:
    """An ID, six skewed numbers and two categories."""
    import polars as pl

    path = SCRATCH / f"customers-{n_rows}.csv"
    if not path.exists():
        SCRATCH.mkdir(exist_ok=True)
        latent = blobs(n_rows, 8, 5, 1.5)
        numbers = (np.exp(0.3 * latent[:, :6]) * [40, 50_000, 80, 12, 45, 0.3]).round(2)
        frame = pl.DataFrame(numbers, ["age", "income", "basket", "purchases", "recency", "open_rate"])
        frame.with_columns(
            customer_id=pl.format("C{}", pl.int_range(n_rows)),
            tier=pl.Series(["None", "Bronze", "Silver", "Gold"]).gather(np.digitize(latent[:, 6], [-1, 0, 1])),
            channel=pl.Series(["App", "Store", "Web"]).gather(np.digitize(latent[:, 7], [-0.5, 0.5])),
        ).write_csv(path)
    return path
