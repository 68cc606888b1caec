"""How often the comparisons of groups are right on simulated surveys: `python -m benchmarks.invariance`."""

from concurrent.futures import ProcessPoolExecutor

import numpy as np
import polars as pl

import loadstone as ls

TABLES = 100


def survey(n_groups, n, each, seed, shift=0.0):
    """Three factors of `each` items on a 7-point scale, and its model. `shift` moves q1 in the last group, in SDs."""
    random, p = np.random.default_rng([seed, n_groups, n, each]), 3 * each
    loadings, groups = random.uniform(0.55, 0.8, p), np.repeat(np.arange(n_groups), n)
    factors = random.standard_normal((len(groups), 3)) @ np.linalg.cholesky(0.35 + 0.65 * np.eye(3)).T
    factors += random.normal(0, 0.25, (n_groups, 3))[groups]
    opinions = np.repeat(factors, each, axis=1) * loadings + np.sqrt(1 - loadings**2) * random.standard_normal(
        (len(groups), p)
    )
    opinions[groups == n_groups - 1, 0] += shift
    names = [f"q{i + 1}" for i in range(p)]
    frame = pl.DataFrame(np.clip(np.round(4 + 1.2 * opinions), 1, 7), names).with_columns(
        country=pl.format("C{}", pl.lit(groups))
    )
    return frame, "\n".join(f"f{f} =~ {' + '.join(names[f * each : (f + 1) * each])}" for f in range(3))


def rates(setting):
    alarms = unlike = blamed = 0
    for seed in range(TABLES):
        frame, model = survey(*setting, seed)
        alarms += ls.confirm(frame, model=model, group="country").summary["invariance_level"] != "scalar"
        unlike += "groups_differ" in ls.factors(frame, group="country", factors=3, bootstrap=0).summary["warnings"]
        blamed += ls.confirm(survey(*setting, seed, 0.4)[0], model=model, group="country").summary["freed_intercepts"][
            :1
        ] == ["q1"]
    return (
        f"| {setting[0]} | {setting[1]} | {3 * setting[2]} | "
        + " | ".join(f"{count / TABLES:.0%}" for count in (alarms, unlike, blamed))
        + " |"
    )


if __name__ == "__main__":
    print(
        "| Groups | Rows in each | Items | False alarms: invariance | False alarms: congruence | Shifted item named |\n"
        + "| --- " * 6
        + "|"
    )
    with ProcessPoolExecutor(2) as pool:
        print(*pool.map(rates, [(2, 100, 4), (2, 300, 3), (2, 300, 7), (6, 300, 4)]), sep="\n")
