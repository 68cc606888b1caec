"""How many factors: each rule's answer, and the fit of each count."""

from dataclasses import dataclass

import numpy as np

from loadstone.base.memo import memoized
from loadstone.blocks.rows import Array
from loadstone.numerics.factors import retention
from loadstone.numerics.factors.extraction import extract, ledermann_bound, require_identified
from loadstone.numerics.factors.fit import fit_indices
from loadstone.numerics.factors.rotation import Rotation
from loadstone.numerics.factors.solution import solve
from loadstone.studies.factors.scales import salient_items
from loadstone.studies.factors.settings import resolve_retention
from loadstone.studies.factors.source import FactorInput
from loadstone.studies.factors.spec import CorrelationOptions, FactorCountOptions

_BEYOND = 3  # counts past the leading rule's answer that are fitted at least
_MOST_FITS = 25
_MOST_TRIVIAL = 5


@dataclass(frozen=True, kw_only=True)
class FactorCount:
    """The number of factors retained, and the evidence for it."""

    k: int
    rule: str | None  # None if the user gave it
    picks: dict[str, int | None]  # None where a rule failed
    parallel: retention.ParallelAnalysis
    fits: dict[int, dict[str, float]]  # maximum likelihood, by count
    n_trivial: int = 0  # factors that the rule counted, and that were not kept since they have no items of their own

    @property
    def was_capped(self) -> bool:
        """Whether the rule counted more factors than the items can identify."""
        return self.rule is not None and self.picks[self.rule] != self.k + self.n_trivial


def _fits(matrix: Array, n: float, around: int) -> dict[int, dict[str, float]]:
    """Fit indices by number of factors, from well below `around` until the BIC has stopped falling."""
    most, fits = ledermann_bound(len(matrix)), {}
    first = 0 if len(matrix) <= 100 else max(0, min(around, most) - 2)
    for k in range(first, min(most, max(first + _MOST_FITS, around + 1)) + 1):
        fits[k] = fit_indices(matrix, extract(matrix, k, "ml", thorough=False), n)
        if k >= around + (_BEYOND if len(matrix) <= 100 else 1) and not fits[k]["bic"] < fits[k - 1]["bic"]:
            break
    return fits


def _has_trivial_factor(matrix: Array, k: int, seed: int) -> bool:
    """Whether some factor has fewer than two salient items.

    It is judged under minres and oblimin, so that the count does not change with the method or rotation.
    """
    return min(map(len, salient_items(solve(matrix, k, "minres", Rotation.of("oblimin"), seed).factors.pattern))) < 2


def choose_number(source: FactorInput, options: FactorCountOptions) -> FactorCount:
    seed = options.seed
    rule, p = resolve_retention(options), len(source.names)
    if isinstance(rule, int):
        require_identified(p, rule)
    eigenvalues = np.linalg.eigvalsh(source.matrix)[::-1]
    parallel = memoized(
        "parallel",
        lambda given: retention.parallel_analysis(eigenvalues, source.n, seed=given.seed, noise=source.noise),
        options.narrowed(CorrelationOptions),
    )
    fits = _fits(source.matrix_for_tests, source.n, max(parallel.n_factors, rule if isinstance(rule, int) else 0))
    bics = {k: 0.0 if fit["df"] == 0 else fit["bic"] for k, fit in fits.items() if np.isfinite(fit["chi_square"])}
    noise = 1 if source.noise is None else np.mean(source.noise**2)
    picks: dict[str, int | None] = {
        "parallel": parallel.n_factors,
        "map": int(np.argmin(retention.average_partials(source.matrix))),
        "ekc": retention.empirical_kaiser(eigenvalues, source.n / noise),
        "kaiser": retention.kaiser(eigenvalues),
        "bic": min(bics, key=lambda k: bics[k]) if bics else None,
    }
    if isinstance(rule, int):
        return FactorCount(k=rule, rule=None, picks=picks, parallel=parallel, fits=fits)
    followed = rule if picks.get(rule) is not None else "parallel"
    k = counted = min(picks[followed] or 0, ledermann_bound(p))
    # In a large sample, parallel analysis also detects traces too faint to be the main loading of any item.
    while rule == "auto" and k > max(0, counted - _MOST_TRIVIAL) and _has_trivial_factor(source.matrix, k, seed):
        k -= 1
    return FactorCount(k=k, rule=followed, picks=picks, parallel=parallel, fits=fits, n_trivial=counted - k)
