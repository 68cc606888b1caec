"""How often the verdict is right on simulated tables: `python -m benchmarks.verdicts [FIRST_SEED]`."""

import sys
from concurrent.futures import ProcessPoolExecutor

import numpy as np

import loadstone as ls
from benchmarks.simulated_tables import NO_GROUPS, planted, without_groups
from loadstone.prepare.fit import fit_recipe
from loadstone.schema.columns.roles import roles_of
from loadstone.studies.common.preparation import prepare_training
from loadstone.studies.segment.spec import SegmentOptions
from loadstone.studies.segment.verdict import look_for_groups

TABLES = {200: 100, 2_000: 60, 20_000: 40}  # of each family, by rows
PLANTED_TABLES = 200
FIRST_SEED = int(sys.argv[1]) if len(sys.argv) > 1 else 1000  # the thresholds were set on seeds under 100


def groups_found(frame):
    """The study's own steps, as far as its test for groups. The default K is this count, when it is over 1."""
    table, options = ls.read_table(frame), SegmentOptions()
    prepared = prepare_training(table, roles_of(table, options), options, complete_only=False)
    return look_for_groups(
        fit_recipe(prepared.variables, prepared.sample.records, options), prepared.sample.records, 0
    ).count


def false_alarms(family):
    seeds = {n: range(FIRST_SEED, FIRST_SEED + tables) for n, tables in TABLES.items()}
    alarms = [
        f"{sum(groups_found(without_groups(family, n, seed)) > 1 for seed in seeds[n])} of {len(seeds[n])}"
        for n in seeds
    ]
    return f"| {family.capitalize()} | {' | '.join(alarms)} |"


def detection(setting):
    name, apart, n = setting
    tables = (planted(apart, n, seed) for seed in range(FIRST_SEED, FIRST_SEED + PLANTED_TABLES))
    found, true = np.transpose([(groups_found(frame), truth.max() + 1) for frame, truth in tables])
    return f"| {name} | {n:,} | {(found > 1).mean():.1%} | {(found == true).mean():.1%} |"


if __name__ == "__main__":
    settings = [(name, apart, n) for name, apart in (("Well separated", 6), ("Moderate", 4)) for n in (200, 2_000)]
    with ProcessPoolExecutor(2) as pool:
        print(
            "| Planted groups | Rows | Found | Right K |\n" + "| --- " * 4 + "|",
            *pool.map(detection, settings),
            sep="\n",
            flush=True,
        )
        print(
            f"\n| False alarms | {' | '.join(f'{n:,} rows' for n in TABLES)} |\n" + "| --- " * 4 + "|",
            *pool.map(false_alarms, NO_GROUPS),
            sep="\n",
        )
