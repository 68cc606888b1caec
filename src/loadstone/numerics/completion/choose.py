"""The rank and the penalties that best predict held-out cells."""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from loadstone.blocks.rows import Array
from loadstone.numerics.completion.cells import ObservedCells
from loadstone.numerics.completion.fit import AlternatingLeastSquares, Hyperparameters, LowRankModel

_RANKS = (1, 2, 3, 4, 5, 6, 8, 10, 12, 16, 20, 24, 32, 48, 64)
# Many weak dimensions, shrunk hard, may help together where none does alone.
_WEAK_RANK = 16
# They are tried when the strong ones lower the error by less than this share.
_WEAK_GAIN = 0.005
# The cells are dealt into parts, and parts are held out in turn until enough cells have been.
_PARTS = 6
_ENOUGH_HELD_OUT = 30_000
# Looser than a final fit's, since each trial starts from its neighbour.
_TOLERANCE = 3e-3
# The search ends after this many ranks in a row fail to do clearly better.
_PATIENCE = 2
# A penalty moves on while each step lowers the error by this share.
_LEAST_GAIN = 2e-4
_MOST_STEPS = 10
_STEPS = {"penalty": 2.0, "row_penalty": 3.0, "column_penalty": 3.0}
_FIRST_OFFSET_PENALTY = 3.0
# Where the factors' penalty starts, as a share of the one that would remove them all.
_FIRST_SHARE, _WEAK_SHARE = 0.25, 0.6


@dataclass(frozen=True)
class TunedHyperparameters:
    """The best hyperparameters, and all those that were tried."""

    settings: Hyperparameters
    tried: list[tuple[Hyperparameters, float]]  # each with its held-out RMSE


class _HeldOutFit(NamedTuple):
    """One setting's model for each fold, and their errors on the held-out cells."""

    settings: Hyperparameters
    models: list[LowRankModel]
    squared_errors: Array
    rmse: float

    def clearly_beats(self, other: "_HeldOutFit") -> bool:
        """Whether the error is lower by more than a standard error of the difference, cell by cell."""
        gains = other.squared_errors - self.squared_errors
        return self.beats(other) and bool(gains.mean() > gains.std() / np.sqrt(len(gains)))

    def beats(self, other: "_HeldOutFit", gain: float = _LEAST_GAIN) -> bool:
        return self.rmse < (1 - gain) * other.rmse


class _PenaltySearch:
    """Cross-validation folds, and a coordinate search for hyperparameters on them."""

    def __init__(self, cells: ObservedCells, seed: int) -> None:
        parts = np.random.default_rng(seed).permutation(len(cells)) % _PARTS
        n_folds = min(_PARTS, -(-_ENOUGH_HELD_OUT * _PARTS // len(cells)))
        self.fitters = [AlternatingLeastSquares(cells.take(parts != fold), seed) for fold in range(n_folds)]
        self.held_out = [cells.take(parts == fold) for fold in range(n_folds)]
        self.tried: dict[Hyperparameters, float] = {}

    def evaluate(self, settings: Hyperparameters, start: _HeldOutFit | None = None) -> _HeldOutFit:
        models = [
            fitter.fit(settings, start.models[fold] if start else None, _TOLERANCE)
            for fold, fitter in enumerate(self.fitters)
        ]
        pairs = zip(models, self.held_out, strict=True)
        squares = np.concatenate([model.predict(held.rows, held.columns) - held.values for model, held in pairs]) ** 2
        self.tried[settings] = float(np.sqrt(squares.mean()))
        return _HeldOutFit(settings, models, squares, self.tried[settings])

    def tune(self, best: _HeldOutFit, *names: str, fineness: int = 1) -> _HeldOutFit:
        """Lower each named penalty for as long as that helps, or else raise it."""
        for name in names:
            first = best
            for step in (_STEPS[name] ** (-1 / fineness), _STEPS[name] ** (1 / fineness)):
                for _ in range(_MOST_STEPS):
                    change: dict[str, Any] = {name: getattr(best.settings, name) * step}
                    trial = self.evaluate(replace(best.settings, **change), best)
                    if not trial.beats(best, _LEAST_GAIN / fineness**2):
                        break
                    best = trial
                if best is not first:
                    break
        return best

    def raise_rank(self, best: _HeldOutFit, ranks: list[int], penalty: float, tuned: list[str]) -> _HeldOutFit:
        """Add dimensions for as long as they clearly help."""
        latest, failures = best, 0
        for rank in ranks:
            latest = self.tune(self.evaluate(replace(latest.settings, rank=rank, penalty=penalty), latest), *tuned)
            penalty = latest.settings.penalty
            if latest.clearly_beats(best):
                best, failures = latest, 0
            elif (failures := failures + 1) == _PATIENCE:
                break
        return best


def choose_settings(
    cells: ObservedCells, seed: int = 0, rank: int | None = None, penalty: float | None = None, row_offsets: bool = True
) -> TunedHyperparameters:
    """The hyperparameters with the least held-out error.

    A `rank` or `penalty` that is given is kept. The offsets' penalties are always chosen.
    """
    offsets_only = Hyperparameters(
        0, penalty or 0.0, _FIRST_OFFSET_PENALTY if row_offsets else np.inf, _FIRST_OFFSET_PENALTY
    )
    if len(cells) < _PARTS:
        sd = float(cells.values.std()) if len(cells) else 0.0
        return TunedHyperparameters(
            replace(offsets_only, rank=rank or 0, penalty=sd if penalty is None else penalty), []
        )
    search = _PenaltySearch(cells, seed)
    offset_penalties = ["column_penalty", "row_penalty"] if row_offsets else ["column_penalty"]
    factor_penalty = ["penalty"] if penalty is None else []
    best = offsets = search.tune(search.evaluate(offsets_only), *offset_penalties)
    # The strongest pattern that the offsets miss, which brings in the values' unit.
    strength = float(np.square(search.fitters[0].residual_axes(offsets.models[0], 1)).sum())
    first, weak = (share * strength if penalty is None else penalty for share in (_FIRST_SHARE, _WEAK_SHARE))
    if rank:
        best = search.evaluate(replace(offsets.settings, rank=rank, penalty=first), offsets)
        best = search.tune(best, *factor_penalty)
    elif rank is None:
        best = search.raise_rank(offsets, [r for r in _RANKS if r < min(cells.shape)], first, factor_penalty)
        if not best.beats(offsets, _WEAK_GAIN) and min(cells.shape) > _WEAK_RANK > best.settings.rank:
            best = search.raise_rank(best, [_WEAK_RANK], weak, factor_penalty)
    if best.settings.rank:
        # Factors take away noise that the offsets were being shrunk against.
        best = search.tune(best, *offset_penalties, *factor_penalty)
    if rank is None and best.settings.rank > 1 and best.beats(offsets, _WEAK_GAIN):
        # The last dimension may only have been making up for offsets that were shrunk too far.
        smaller = search.evaluate(replace(best.settings, rank=best.settings.rank - 1), best)
        smaller = search.tune(smaller, *offset_penalties, *factor_penalty)
        best = best if best.clearly_beats(smaller) else smaller
    penalties = offset_penalties + factor_penalty if best.settings.rank else offset_penalties
    best = search.tune(best, *penalties, fineness=3)
    return TunedHyperparameters(best.settings, list(search.tried.items()))
