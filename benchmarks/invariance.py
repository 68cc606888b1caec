"""How often the comparisons of groups are right on simulated surveys: `python -m benchmarks.invariance`."""

import numpy as np
import polars as pl

import loadstone as ls

# Groups, rows in each, items for each factor, the largest trivial shift of an intercept, and the number of tables.
SETTINGS = [
    (2, 100, 4, 0.0, 60),
    (2, 300, 4, 0.0, 60),
    (6, 300, 4, 0.0, 40),
    (25, 1000, 4, 0.1, 10),
    (60, 200, 3, 0.0, 10),
]


def survey(n_groups, n, each, seed, shift=0.0, jitter=0.0, n_factors=3):
    """Factors of `each` items on a 7-point scale, and its model.

    `shift` moves q1 in the last group, and `jitter` every item in every group by up to so much, both in SDs.
    """
    random, p = np.random.default_rng([seed, n_groups, n, each]), n_factors * each
    loadings, groups = random.uniform(0.55, 0.8, p), np.repeat(np.arange(n_groups), n)
    factors = random.standard_normal((len(groups), n_factors)) @ np.linalg.cholesky(0.35 + 0.65 * np.eye(n_factors)).T
    factors += random.normal(0, 0.25, (n_groups, n_factors))[groups]
    opinions = np.repeat(factors, each, axis=1) * loadings + np.sqrt(1 - loadings**2) * random.standard_normal(
        (len(groups), p)
    )
    opinions[groups == n_groups - 1, 0] += shift
    opinions += random.uniform(-jitter, jitter, (n_groups, p))[groups]
    names = [f"q{i + 1}" for i in range(p)]
    frame = pl.DataFrame(np.clip(np.round(4 + 1.2 * opinions), 1, 7), names).with_columns(
        country=pl.format("C{}", pl.lit(groups))
    )
    return frame, "\n".join(f"f{f} =~ {' + '.join(names[f * each : (f + 1) * each])}" for f in range(n_factors))


def rates(n_groups, n, each, jitter, tables):
    alarms = unlike = blamed = 0
    for seed in range(tables):
        frame, model = survey(n_groups, n, each, seed, jitter=jitter)
        alarms += ls.confirm(frame, model=model, group="country").summary["invariance_level"] != "scalar"
        unlike += "groups_differ" in ls.factors(frame, group="country", factors=3, bootstrap=0).summary["warnings"]
        freed = ls.confirm(survey(n_groups, n, each, seed, 0.4, jitter)[0], model=model, group="country").summary[
            "freed"
        ]
        blamed += {"parameter": "q1 ~1", "group": f"C{n_groups - 1}" if n_groups > 2 else None} in freed
    cells = [n_groups, f"{n:,}", 3 * each, f"{jitter:.2f}", tables, alarms, unlike, blamed]
    return f"| {' | '.join(map(str, cells))} |"


if __name__ == "__main__":
    print(
        "| Groups | Rows in each | Items | Trivial shifts, up to | Tables | False alarms: invariance "
        "| False alarms: congruence | Shifted item named |\n" + "| --- " * 8 + "|"
    )
    for setting in SETTINGS:
        print(rates(*setting), flush=True)
