"""Chooses the columns, scaling, weighting and k by cross-validation, refitting everything in every fold."""

from dataclasses import dataclass

import numpy as np

from loadstone.base.errors import OptionError
from loadstone.base.mentions import mention
from loadstone.base.progress import stop_if_cancelled
from loadstone.blocks.pool import parallel_map
from loadstone.blocks.rows import Array
from loadstone.numerics.scoring import scorer, signed_score
from loadstone.studies.predict.pipeline import Decision, Learner, View, decision_for
from loadstone.studies.predict.problem import Problem
from loadstone.studies.predict.splits import Split

TUNING_ROWS, _TESTED_ROWS = 20_000, 6_000
KS = (1, 3, 5, 7, 9, 13, 19, 27, 39, 55, 79, 111, 159, 229)
_TOPS = (1, 2, 3, 5, 8, 13, 24, 48)
_SHARES = (0.5, 0.8)
_WORTH_IT = 0.003  # a view must beat a plainer one by this share of the score


@dataclass(frozen=True)
class Trial:
    view: View
    scores: Array  # weighting x k
    weighting: str
    k: int
    score: float
    decision: Decision


@dataclass(frozen=True)
class Tuned:
    best: Trial
    trials: list[Trial]
    ks: list[int]
    weightings: tuple[str, ...]
    n_folds: int


def _best_threshold(truth: Array, means: Array, positive: int) -> float:
    """For F1, whose best threshold is not known in advance."""
    candidates = np.unique(np.quantile(means[:, positive], np.linspace(0.02, 0.995, 60)))
    calls = (np.where(means[:, positive] >= each, positive, 1 - positive) for each in candidates)
    return float(
        candidates[
            signed_score(
                "f1", np.array([scorer("f1", truth, means, called, positive)(None) for called in calls])
            ).argmax()
        ]
    )


class _Folds:
    def __init__(self, problem: Problem, rows: Array) -> None:
        self.problem, self.decision, options = problem, decision_for(problem, rows), problem.options
        splits = problem.splitter.for_tuning(rows[:TUNING_ROWS], 5 if len(rows) < 2_000 else 3)
        self.splits: list[Split] = [(train, test[: _TESTED_ROWS // len(splits)]) for train, test in splits]
        fewest = min(len(train) for train, _ in splits)
        if isinstance(options.k, int) and options.k > fewest:
            raise OptionError(
                f"{mention('k', options.k)} is more than the {fewest:,} rows that a fold trains on. Give fewer.", "k"
            )
        usual = {k for k in KS if k <= max(fewest / 2, 1)}
        self.ks = sorted(usual | {options.k} if isinstance(options.k, int) else usual)
        self.weightings = ("uniform", "distance") if options.weighting == "auto" else (options.weighting,)
        self.truth = np.concatenate([problem.truth[test] for _, test in self.splits])
        self._fitted: dict[str, list[tuple[Learner, Array]]] = {}

    def _fit(self, split: Split, scale: str) -> tuple[Learner, Array]:
        learner = Learner(self.problem, split[0], scale)
        return learner, learner.recipe.matrix(self.problem.records(split[1]))

    def trial(self, view: View) -> Trial:
        stop_if_cancelled()
        if view.scale not in self._fitted:
            self._fitted = {view.scale: parallel_map(lambda split: self._fit(split, view.scale), self.splits)}
        spaces = [(learner, learner.space(view), tested) for learner, tested in self._fitted[view.scale]]
        votes = parallel_map(
            lambda fold: fold[0].voter(fold[1]).votes(fold[1].project(fold[2]), self.ks, self.weightings), spaces
        )
        means, (name, target, options) = (
            np.concatenate([v.means for v in votes], axis=2),
            (self.problem.score_name, self.problem.target, self.problem.options),
        )
        winners = (
            np.concatenate([v.winners for v in votes if v.winners is not None], axis=2) if target.classes else None
        )
        called, scores = self.decision.call(means, winners, target.positive), np.empty(means.shape[:2])
        for place in np.ndindex(scores.shape):
            scores[place] = scorer(
                name, self.truth, means[place], None if called is None else called[place], target.positive
            )(None)
        merits = np.where([options.k in ("auto", k) for k in self.ks], signed_score(name, scores).round(12), np.nan)
        # Of equals, the plainer weighting and the middle k.
        weighting = int((merits == np.nanmax(merits)).any(axis=1).argmax())
        equals = np.flatnonzero(merits[weighting] == np.nanmax(merits))
        k, decision = int(equals[len(equals) // 2]), self.decision
        if name == "f1" and target.is_binary and options.threshold is None:
            decision = Decision(_best_threshold(self.truth, means[weighting, k], target.positive))
        return Trial(view, scores, self.weightings[weighting], self.ks[k], float(scores[weighting, k]), decision)


def tune(problem: Problem, rows: Array) -> Tuned:
    options, name, folds = problem.options, problem.score_name, _Folds(problem, rows)
    scales = (
        ["minmax"]
        if options.metric == "gower"
        else ["z", "robust", "minmax"]
        if options.scale == "auto"
        else [options.scale]
    )
    n_columns = 0 if options.all_columns else len(problem.prepared.variables)
    views = [View(scales[0], top=top) for top in _TOPS if top < n_columns]
    views += [View(scales[0], share=share) for share in _SHARES if n_columns > 3 and options.metric != "gower"]

    def better(plain: Trial, others: list[Trial]) -> Trial:
        best = max(others, key=lambda trial: float(signed_score(name, trial.score)), default=plain)
        return (
            best
            if signed_score(name, best.score)
            > signed_score(name, plain.score) + _WORTH_IT * abs(np.nan_to_num(plain.score))
            else plain
        )

    trials = [folds.trial(view) for view in (View(scales[0]), *views)]
    best = better(trials[0], trials[1:])
    rescaled = [folds.trial(View(scale, best.view.top, best.view.share)) for scale in scales[1:]]
    return Tuned(better(best, rescaled), trials + rescaled, folds.ks, folds.weightings, len(folds.splits))
