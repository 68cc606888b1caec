"""How often the verdict is right on simulated tables: `python -m benchmarks.verdicts [FIRST_SEED]`."""

import sys
from concurrent.futures import ProcessPoolExecutor

import numpy as np

import loadstone as ls
from benchmarks.simulated_tables import NO_GROUPS, planted, without_groups
from loadstone.studies.segment.setup import Setup
from loadstone.studies.segment.spec import SearchOptions

TABLES = {200: 100, 2_000: 60, 20_000: 40}  # of each family, by rows
PLANTED_TABLES = 200
SHUFFLED_TABLES = 10  # of each family and size
FIRST_SEED = int(sys.argv[1]) if len(sys.argv) > 1 else 1000  # the thresholds were set on seeds under 1000


def groups_found(frame):
    """The study's own steps, as far as its test for groups. The default K is this count, when it is over 1."""
    return Setup(ls.read_table(frame), SearchOptions()).test.count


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


def called_arbitrary(setting):
    """How many tables with each column shuffled on its own get that verdict."""
    family, n = setting

    def verdict(seed):
        frame = without_groups(family, n, seed)
        columns = (frame[name].shuffle(seed * 100 + place) for place, name in enumerate(frame.columns))
        return ls.segment(frame.select(columns)).summary["verdict"]

    return sum(verdict(seed) == "arbitrary" for seed in range(FIRST_SEED, FIRST_SEED + SHUFFLED_TABLES))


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
        for n in (200, 2_000):
            arbitrary = sum(pool.map(called_arbitrary, [(family, n) for family in NO_GROUPS]))
            print(f"\nShuffled, {n:,} rows: {arbitrary} of {SHUFFLED_TABLES * len(NO_GROUPS)} are called arbitrary.")
