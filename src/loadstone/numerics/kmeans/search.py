"""The search for a good k-means solution: many starts, and swaps of one centre within each."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from loadstone.base.errors import DataError
from loadstone.base.progress import stop_if_cancelled
from loadstone.base.words import count
from loadstone.blocks.pool import parallel_map
from loadstone.blocks.rows import AnyRows, Array, Block, Rows, read_only
from loadstone.numerics.cluster_labels import rank_by_size
from loadstone.numerics.distances import squared_distances
from loadstone.numerics.distinct import count_distinct_rows
from loadstone.numerics.jit.panels import as_panels, padded
from loadstone.numerics.kmeans.lloyd import Clustering, inertia_of, lloyd, nearest_centres
from loadstone.numerics.kmeans.seeding import seed_centres
from loadstone.numerics.kmeans.single_run import lloyd_single_run

# Starts are tried on this many rows (more for a large K), and the best is finished on all of them.
SEARCH_ROWS = 20_000
_SEARCH_CELLS = 20_000_000
_CHAINS = 8
# The default search spends about this many operations, within these numbers of trials.
_BUDGET, _FEWEST_TRIALS, _MOST_TRIALS = 2e8, 16, 240
# A run that ends this close to the best so far is worth the cost of Hartigan's transfers.
_PROMISING = 1.03
# Below this many operations, one thread finishes before a second would start.
_WORTH_A_THREAD = 500_000

CentreInitialiser = Callable[[np.random.Generator], Array]


@dataclass(frozen=True)
class KMeansRun:
    """The outcome of one start."""

    inertia: float
    rounds: int
    centres: Array


class KMeansRunner:
    """Seeding and whole runs on dense rows, which are laid out once for all of them."""

    def __init__(self, values: Array, weights: Array | None = None) -> None:
        self.rows = Rows(values, weights)
        self._panels = as_panels(values)
        weights = self.rows.each_weight()
        self._panel_weights = padded(weights / weights.max(), values.dtype)

    def seed(self, k: int, random: np.random.Generator, keep: Array | None = None) -> Array:
        """K centres: those in `keep`, then more by k-means++."""
        return seed_centres(self._panels, self._panel_weights, k, random, keep)

    def single_run(
        self, start: Array, max_rounds: int = 300, tolerance: float = 0.0, transfer_below: float = 0.0
    ) -> KMeansRun:
        """One run from `start`, with Hartigan's transfers if it ends with an inertia under `transfer_below`."""
        stop_if_cancelled()
        centres = np.array(start, self.rows.dtype, order="C")
        values, weights = self.rows.matrix, self.rows.weights
        return KMeansRun(*lloyd_single_run(values, weights, centres, max_rounds, tolerance, transfer_below), centres)

    def swap_search(
        self, start: Array, swaps: int, random: np.random.Generator, max_rounds: int, tolerance: float
    ) -> KMeansRun:
        """The best run from `start` and from `swaps` moves of one centre, keeping each move that helps."""
        k = len(start)
        best = self.single_run(start, max_rounds, tolerance, np.inf)
        for dropped in np.resize(random.permutation(k), swaps if k > 1 else 0):
            start = self.seed(k, random, np.delete(best.centres, dropped, axis=0))
            trial = self.single_run(start, max_rounds, tolerance, best.inertia * _PROMISING)
            if trial.inertia < best.inertia * (1 - 1e-9):
                best = trial
        return best


def kmeans(
    rows: AnyRows,
    k: int,
    *,
    seed: int = 0,
    starts: int | None = None,
    starter: CentreInitialiser | None = None,
    max_rounds: int = 300,
    tolerance: float = 0.0,
    budget: float = _BUDGET,
) -> Clustering:
    """The best clustering found, numbered by size. Weights must be positive.

    With `starts`, that many plain runs of Lloyd's rounds. Without, as thorough a search as the size of
    the table affords. `starter` makes the first centres of a run, in place of k-means++.
    """
    require_distinct_rows(rows, k)
    random = np.random.default_rng(seed)
    runner = KMeansRunner(*search_rows(rows, search_size(rows.n_columns, k), random))
    is_sample = len(runner.rows) < len(rows)
    begin = starter or (lambda generator: runner.seed(k, generator))
    cost = len(runner.rows) * (k * rows.n_columns + 100)

    if starts is not None and is_sample:
        runs = (lloyd(rows, begin(random), max_rounds, tolerance) for _ in range(starts))
        return numbered_by_size(rows, replace(min(runs, key=lambda run: run.inertia), starts=starts))
    if starts is not None:
        firsts = [begin(random) for _ in range(starts)]
        each = parallel_map if cost * starts > _WORTH_A_THREAD else map
        trials = list(each(lambda first: runner.single_run(first, max_rounds, tolerance), firsts))
    else:
        per_chain = int(np.clip(budget / cost, _FEWEST_TRIALS, min(_MOST_TRIALS, 32 * k))) // _CHAINS
        starts = per_chain * _CHAINS
        # Only a run that goes on until no row moves can be refined by transfers.
        stop = tolerance if is_sample else 0.0
        jobs = [(begin(generator), generator) for generator in random.spawn(_CHAINS)]
        trials = parallel_map(lambda job: runner.swap_search(job[0], per_chain - 1, job[1], max_rounds, stop), jobs)
    if is_sample:
        tried = [trial.centres for trial in trials]
        best = trials[np.argmin(rows.partitions.reduce(lambda part: [inertia_of(part, centres) for centres in tried]))]
        return numbered_by_size(rows, replace(lloyd(rows, best.centres, max_rounds, tolerance), starts=starts))
    best = min(trials, key=lambda trial: trial.inertia)
    clustering = replace(lloyd(rows, best.centres, 0, 0.0), rounds=best.rounds, converged=best.rounds < max_rounds)
    return numbered_by_size(rows, replace(clustering, starts=starts))


def numbered_by_size(rows: AnyRows, clustering: Clustering) -> Clustering:
    """The clustering renumbered: largest first, and equal sizes in the order of their centres."""
    order = np.argsort(rank_by_size(clustering.masses, *clustering.centres.T[:8].astype(np.float32)))
    centres = clustering.centres[order]
    # Rows are labelled afresh, since one that is equally near two centres goes to the lower number.
    labels = nearest_centres(rows, centres) if isinstance(rows, Rows) else clustering.labels
    return replace(clustering, centres=centres, labels=labels, masses=clustering.masses[order])


def _coreset_costs(middle: Array, rows: Rows) -> tuple[Rows, Array]:
    def distances(block: Block) -> Array:
        return squared_distances(block.values, middle[None])[:, 0]

    return rows, np.concatenate(rows.map(distances)) * rows.each_weight()


def _coreset_rows(totals: Array, unit: float, pair: tuple[tuple[Rows, Array], Array]) -> tuple[Array, Array]:
    """The rows of a part on which its draws fall, and the weight that each stands for."""
    (rows, costs), draws = pair
    weights = rows.each_weight()
    chances = weights / totals[0] + costs / totals[1]
    chosen, times = np.unique(np.searchsorted(np.cumsum(chances)[:-1], draws), return_counts=True)
    return rows.take(chosen), times * weights[chosen] / chances[chosen] * unit


def search_size(n_columns: int, k: int) -> int:
    """The most rows on which starts are tried."""
    return max(min(SEARCH_ROWS, _SEARCH_CELLS // n_columns), 20 * k)


def search_rows(rows: AnyRows, size: int, random: np.random.Generator) -> tuple[Array, Array | None]:
    """Dense values and weights: of the whole table, or of `size` draws that favour far-off rows.

    The sample is a lightweight coreset (Bachem, Lucic and Krause, 2018), in which small clusters survive.
    """
    if len(rows) <= size:
        return rows.take(slice(None)), rows.weights if isinstance(rows, Rows) and len(rows.weights) else None
    middle = rows.take(random.integers(len(rows), size=min(size, 1000))).mean(axis=0, dtype=np.float64)
    costed = rows.partitions.map(partial(_coreset_costs, middle))
    sums = np.array(costed.collect(lambda pair: (pair[0].each_weight().sum(), pair[1].sum())))
    totals = np.where(sums.any(axis=0), sums.sum(axis=0), 1.0)
    edges = np.append(0, np.cumsum((sums / totals).sum(axis=1)))
    draws = (np.arange(size) + random.random(size)) * (edges[-1] / size)
    by_part = np.split(draws, np.searchsorted(draws, edges[1:-1]))
    offsets = [part - edge for part, edge in zip(by_part, edges, strict=False)]
    drawn = costed.zip(costed.scatter(offsets)).collect(partial(_coreset_rows, totals, edges[-1] / size))
    values, weights = zip(*drawn, strict=True)
    return read_only(np.concatenate(values)), np.concatenate(weights)


def require_distinct_rows(rows: AnyRows, k: int) -> None:
    distinct = count_distinct_rows(rows, k)
    if distinct < k:
        raise DataError(
            f"Cannot form {k:,} clusters: the data has only {count(distinct, 'distinct row')} "
            f"(n_samples={len(rows)}). Ask for {distinct:,} or fewer."
        )
