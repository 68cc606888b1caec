"""Simulated tables with no groups, and with planted ones. All have 5% gaps and a few wild values."""

import numpy as np
import polars as pl
from scipy import special
from scipy.spatial.distance import pdist

COLUMNS = 8


def _cloud(random, n, columns=COLUMNS):
    """One normal cloud, whose columns are correlated through one to three factors."""
    loadings = random.normal(0, random.uniform(0.5, 1.3), (random.integers(1, 4), columns))
    values = random.standard_normal((n, len(loadings))) @ loadings + random.standard_normal((n, columns))
    return values / np.sqrt(1 + (loadings**2).sum(axis=0))


def _ratings(random, n):
    widths, middles = random.uniform(0.9, 1.8, COLUMNS), random.uniform(2.3, 4, COLUMNS)
    return np.clip(np.round(_cloud(random, n) * widths + middles), 1, 5)


def _zero_inflated(random, n):
    is_spent = _cloud(random, n) > random.uniform(-0.8, 0.6, COLUMNS)
    return is_spent * np.exp(random.uniform(0.4, 1.1, COLUMNS) * _cloud(random, n) + 3)


def _retail(random, n):
    z = _cloud(random, n, 6).T
    return np.column_stack(
        [
            np.clip(np.round(42 + 14 * z[0]), 18, 80),
            np.round(50_000 * np.exp(0.5 * z[1]), -3),
            np.round(60 * np.exp(0.7 * z[2]), 2),
            random.poisson(np.exp(1.6 + 0.7 * z[3])),
            np.minimum(np.round(45 * np.exp(z[4])), 365),
            np.round(special.expit(z[5] - 0.7), 2),
        ]
    )


def _product(random, n):
    orders, basket = 1 + random.poisson(random.uniform(1, 8), n), random.lognormal(3, random.uniform(0.3, 0.8), n)
    return np.column_stack([orders, basket, orders * basket, _retail(random, n)[:, : random.integers(0, 3)]])


def _heaped(random, n):
    """Half the people round their age to ten years."""
    values = _retail(random, n)
    values[:, 0] = np.where(random.random(n) < 0.5, values[:, 0].round(-1), values[:, 0])
    return values[:, : random.integers(2, 7)]


def _curved(random, n):
    """Spending that peaks in middle age."""
    age = random.uniform(18, 80, n) if random.random() < 0.5 else np.clip(random.normal(48, 14, n), 18, 85)
    peak = np.exp(-(((age - 48) / 16) ** 2)) if random.random() < 0.5 else 1 - ((age - 48) / 35) ** 2
    spending = peak[:, None] + random.uniform(0.05, 0.25) * random.standard_normal((n, random.integers(1, 4)))
    return np.column_stack([age.round(), 100 * (spending + 1), random.standard_normal((n, random.integers(0, 4)))])


NO_GROUPS = {
    "noise": lambda random, n: random.standard_normal((n, random.choice([2, 4, 8, 40]))),
    "correlated": lambda random, n: _cloud(random, n, random.choice([3, 8, 25])),
    "log-normal": lambda random, n: np.exp(_cloud(random, n) * random.uniform(0.3, 1.5, COLUMNS)),
    "heavy-tailed": lambda random, n: _cloud(random, n) / np.sqrt(random.chisquare(3, (n, 1)) / 3),
    "uniform": lambda random, n: random.random((n, random.choice([2, 4, 8]))),
    "correlated uniform": lambda random, n: special.ndtr(_cloud(random, n)),
    "ratings": _ratings,
    "zero-inflated": _zero_inflated,
    "counts": lambda random, n: random.poisson(np.exp(0.6 * _cloud(random, n) + random.uniform(-1, 2, COLUMNS))),
    "rounded": lambda random, n: np.round(_cloud(random, n) * random.uniform(0.7, 3, COLUMNS)),
    "retail-like": _retail,
    "spend = orders x basket": _product,
    "heaped": _heaped,
    "curved cloud": _curved,
}


def _as_exported(random, values, categories):
    values = values.astype(np.float64)
    wild = random.integers(values.size, size=max(2, len(values) // 200))
    values.flat[wild] += 20 * np.ptp(values, axis=0)[wild % values.shape[1]]
    values[random.random(values.shape) < 0.05] = np.nan
    frame = pl.DataFrame(values, [f"x{j}" for j in range(values.shape[1])], orient="row", nan_to_null=True)
    return frame.with_columns(pl.Series(f"c{j}", np.array(list("abcd"))[codes]) for j, codes in enumerate(categories))


def without_groups(family, n, seed):
    """Every other table has two categories."""
    random = np.random.default_rng([seed, n, len(family)])
    return _as_exported(random, NO_GROUPS[family](random, n), random.integers(0, [[4], [3]], (2, n))[: 2 * (seed % 2)])


def planted(apart, n, seed):
    """3 to 6 groups, the smallest 8%, whose closest centres are `apart` SDs apart before skewing; and the truth.

    Six columns are informative, two are noise, and two categories lean towards the groups.
    """
    random = np.random.default_rng([seed, n, apart])
    k = 3 + seed % 4
    shares = np.append(0.08, 0.08 + (1 - 0.08 * k) * random.dirichlet(np.full(k - 1, 2.0)))
    truth, centres = random.choice(k, n, p=shares), random.standard_normal((k, 6))
    values = random.standard_normal((n, COLUMNS))
    values[:, :6] += centres[truth] * apart / pdist(centres).min()
    values = (values - values.mean(axis=0)) / values.std(axis=0)
    values = np.where(random.random(COLUMNS) < 0.7, np.exp(values * random.uniform(0.3, 0.9, COLUMNS)), values + 5)
    favourites = (random.integers(levels, size=k)[truth] for levels in (4, 3))
    categories = [np.where(random.random(n) < 0.4, own, random.integers(3, size=n)) for own in favourites]
    return _as_exported(random, values, categories), truth
