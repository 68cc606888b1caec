"""How often an index's ranges of ranks hold the rank that another run gives, on simulated countries.

Run `python -m benchmarks.rank_coverage`. It prints the table in docs/indices.md.
"""

from collections import defaultdict

import numpy as np
import polars as pl

import loadstone as ls

UNITS, INDICATORS, TABLES = 100, 8, 10
GAP_SHARES = (0.1, 0.25)


def simulated(random: np.random.Generator, gap_share: float) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Indicators of two related traits, two of them skewed: whole, and with gaps at random."""
    traits = random.multivariate_normal([0, 0], [[1, 0.5], [0.5, 1]], UNITS)
    loadings = random.uniform(0.4, 0.9, INDICATORS)
    values = traits[:, np.arange(INDICATORS) % 2] * loadings
    values += np.sqrt(1 - loadings**2) * random.standard_normal(values.shape)
    values[:, :2] = np.exp(values[:, :2])
    gaps = random.random(values.shape) < gap_share
    gaps[gaps.sum(axis=1) >= INDICATORS / 2] = False  # so that every run ranks the same units
    names = [f"x{number}" for number in range(INDICATORS)]
    return pl.DataFrame(values, names), pl.DataFrame(np.where(gaps, np.nan, values), names).fill_nan(None)


def coverage(gap_share: float) -> dict[str, float]:
    random, inside = np.random.default_rng(0), defaultdict(list)
    for _ in range(TABLES):
        whole, table = simulated(random, gap_share)
        rows, has_gaps = ls.index(table).rows, table.select(pl.any_horizontal(pl.all().is_null())).to_series()
        others = {
            "Equal weights": ls.index(table, components="equal"),
            "One indicator excluded": ls.index(table, exclude=f"x{random.integers(INDICATORS)}"),
            "The values before any went missing": ls.index(whole),
        }
        for name, other in others.items():
            inside[name] += other.rows["rank"].is_between(rows["rank_best"], rows["rank_worst"]).to_list()
        last = np.array(inside["The values before any went missing"][-UNITS:])
        inside["The same, for units with gaps"] += last[has_gaps.to_numpy()].tolist()
    return {name: float(np.mean(flags)) for name, flags in inside.items()}


if __name__ == "__main__":
    found = [coverage(share) for share in GAP_SHARES]
    for name in found[0]:
        print(f"| {name} | {' | '.join(f'{shares[name]:.1%}' for shares in found)} |")
