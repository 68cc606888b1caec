"""Scores the whole procedure on rows that played no part in any of its choices, beside two baselines."""

import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np

from loadstone.base.errors import DataError
from loadstone.base.progress import step
from loadstone.blocks.rows import Array
from loadstone.numerics.scoring import Scorer, bootstrap_scores, scorer, signed_score
from loadstone.prepare.fit import fit_recipe
from loadstone.prepare.options import RecipeOptions
from loadstone.prepare.records import Records
from loadstone.studies.predict.pipeline import Learner
from loadstone.studies.predict.problem import FEWEST_ROWS, Problem
from loadstone.studies.predict.tuning import Trial, tune

NESTED_ROWS = 8_000
OUTER_FOLDS = 5
_SCORED_ROWS, _LINEAR_ROWS, _SHUFFLED_ROWS, _MOST_SHUFFLED = 50_000, 50_000, 2_500, 40
_RESAMPLES = 400


@dataclass(frozen=True)
class Answers:
    means: Array  # rows x classes, or one column of numbers
    called: Array | None

    @classmethod
    def joined(cls, parts: list["Answers"]) -> "Answers":
        calls = [part.called for part in parts if part.called is not None]
        return cls(np.concatenate([part.means for part in parts]), np.concatenate(calls) if calls else None)

    def scorer(self, problem: Problem, truth: Array, name: str | None = None) -> Scorer:
        return scorer(name or problem.score_name, truth, self.means, self.called, problem.target.positive)


def _linear_fit(known: Array, truth: Array, n_classes: int, new: Array) -> tuple[float, Array]:
    """How well a linear or logistic model fits its training rows, and its predictions for new ones."""
    from sklearn.linear_model import LogisticRegression, Ridge

    mean, sd = known.mean(axis=0), np.where(np.ptp(known, axis=0) > 0, known.std(axis=0), np.inf)
    known, new = (known - mean) / sd, (new - mean) / sd
    if not n_classes:
        line = Ridge().fit(known, truth)
        return line.score(known, truth), line.predict(new)[:, None]
    with warnings.catch_warnings(action="ignore"):  # a baseline need not have fully converged
        model = LogisticRegression(max_iter=200).fit(known, truth)
    means = np.zeros((len(new), n_classes))
    means[:, model.classes_] = model.predict_proba(new)
    return model.predict_proba(known)[truth[:, None] == model.classes_].mean(), means


class Predictor:
    """The chosen settings, fitted to some training rows."""

    def __init__(self, problem: Problem, rows: Array, trial: Trial, is_final: bool = False) -> None:
        self.problem, self.rows, self.trial = problem, rows, trial
        self.learner = Learner(problem, rows, trial.view.scale, is_final)
        self.space = self.learner.space(trial.view)
        self.voter = self.learner.voter(self.space)
        self.k = min(trial.k, len(rows))

    def answers(self, matrix: Array) -> Answers:
        votes = self.voter.votes(self.space.project(matrix), [self.k], (self.trial.weighting,))
        return self._decided(votes.means[0, 0], None if votes.winners is None else votes.winners[0, 0])

    def _decided(self, means: Array, winners: Array | None) -> Answers:
        return Answers(means, self.trial.decision.call(means, winners, self.problem.target.positive))

    def constant(self, n: int) -> Answers:
        truth, m = self.learner.truth, len(self.problem.target.classes)
        if not m:
            return Answers(np.full((n, 1), truth.mean()), None)
        # F1 is 0 for a rule that never names the class of interest, and anything would beat that.
        always = (
            self.problem.target.positive if self.problem.score_name == "f1" and m == 2 else np.bincount(truth).argmax()
        )
        return Answers(np.full((n, m), 1 / m), np.full(n, always))

    def linear(self, records: Records) -> Answers:
        """Logs and caps help some linear fits and spoil others, so the baseline gets whichever fits better."""
        training, m = self.problem.records(self.rows[:_LINEAR_ROWS]), len(self.problem.target.classes)
        truth = self.learner.truth[:_LINEAR_ROWS]
        if np.ptp(truth) == 0:
            return self.constant(len(records))
        untamed = fit_recipe(self.problem.prepared.variables, training, RecipeOptions(clip=0, log="none"))
        fits = (
            _linear_fit(recipe.matrix(training), truth, m, recipe.matrix(records))
            for recipe in (self.space.recipe, untamed)
        )
        means = max(fits, key=lambda fit: fit[0])[1]
        return self._decided(means, means.argmax(axis=1) if m else None)

    def shuffled(self, matrix: Array, seed: int) -> dict[str, Answers]:
        """The answers with each column in use shuffled in turn."""
        order, places, found = np.random.default_rng(seed).permutation(len(matrix)), self.space.recipe.places(), {}
        for name in [name for name in self.learner.ranking if name in self.space.kept][:_MOST_SHUFFLED]:
            changed = matrix.copy()
            changed[:, places[name]] = matrix[order, places[name]]
            found[name] = self.answers(changed)
        return found


@dataclass(frozen=True)
class Tested:
    truth: Array
    units: Array  # rows of one unit are resampled together
    ours: Answers
    constant: Answers
    linear: Answers
    losses: dict[str, float]  # what the score loses when a column is shuffled


def _test(predictor: Predictor, records: Records, truth: Array, units: Array, n_shuffled: int) -> Tested:
    problem, matrix = predictor.problem, predictor.space.recipe.matrix(records)
    ours, few = predictor.answers(matrix), slice(n_shuffled)

    def worth(answers: Answers) -> float:
        return float(signed_score(problem.score_name, answers.scorer(problem, truth[few])(None)))

    plain = worth(Answers(ours.means[few], None if ours.called is None else ours.called[few]))
    shuffled = predictor.shuffled(matrix[few], problem.options.seed) if np.isfinite(plain) else {}
    losses = {name: plain - worth(answers) for name, answers in shuffled.items()}
    return Tested(truth, units, ours, predictor.constant(len(matrix)), predictor.linear(records), losses)


@dataclass(frozen=True)
class Evaluation:
    design: str  # "nested", "held out", "later" or "file"
    tested: Tested
    scores: dict[str, float]  # of "ours", "constant" and "linear"
    intervals: dict[str, tuple[float, float]]
    leads: dict[str, tuple[float, float]]  # the interval of our merit less each baseline's


def _summed_up(problem: Problem, design: str, parts: list[Tested]) -> Evaluation:
    def each(field: str) -> list[Any]:
        return [getattr(part, field) for part in parts]

    names = dict.fromkeys(name for losses in each("losses") for name in losses)
    losses = {name: float(np.mean([losses.get(name, 0) for losses in each("losses")])) for name in names}
    answers = {field: Answers.joined(each(field)) for field in ("ours", "constant", "linear")}
    truth, units = np.concatenate(each("truth")), np.unique(np.concatenate(each("units")), return_inverse=True)[1]
    scorers = [found.scorer(problem, truth) for found in answers.values()]
    draws = bootstrap_scores(scorers, units, _RESAMPLES, problem.options.seed)
    draws = draws[np.isfinite(draws).all(axis=1)]

    def interval(values: Array) -> tuple[float, float]:
        return (
            (float(np.quantile(values, 0.025)), float(np.quantile(values, 0.975))) if len(values) else (np.nan, np.nan)
        )

    merits = signed_score(problem.score_name, draws)
    return Evaluation(
        design,
        Tested(truth, units, losses=losses, **answers),
        {field: score(None) for field, score in zip(answers, scorers, strict=True)},
        {field: interval(draws[:, i]) for i, field in enumerate(answers)},
        {field: interval(merits[:, 0] - merits[:, i]) for i, field in enumerate(answers) if i},
    )


def evaluate(
    problem: Problem, final: Predictor, given: tuple[Records, Array] | None
) -> tuple[Evaluation, Array, Answers]:
    """Also an out-of-fold answer for each labelled record, after those records. `given` is a test file's rows."""
    rows, splitter = problem.labelled, problem.splitter
    is_nested = given is None and splitter.dates is None and len(rows) <= NESTED_ROWS
    folds = splitter.folds(rows, OUTER_FOLDS)

    def tested(train: Array, test: Array, n_shuffled: int) -> Tested:
        predictor = Predictor(problem, train, tune(problem, train).best)
        return _test(predictor, problem.records(test), problem.truth[test], splitter.groups[test], n_shuffled)

    if is_nested:
        parts = []
        for number, fold in enumerate(folds, 1):
            step(f"Testing on fold {number} of {len(folds)}")
            parts.append(tested(*fold, _SHUFFLED_ROWS // OUTER_FOLDS))
        evaluation = _summed_up(problem, "nested", parts)
        return evaluation, np.concatenate([test for _, test in folds]), evaluation.tested.ours
    step("Testing on rows that were set aside")
    if given is not None:
        records, truth = given[0].head(_SCORED_ROWS), given[1][:_SCORED_ROWS]
        evaluation = _summed_up(problem, "file", [_test(final, records, truth, np.arange(len(truth)), _SHUFFLED_ROWS)])
    else:
        train, test = splitter.held_out(rows)
        if len(train) < FEWEST_ROWS or not np.ptp(problem.truth[train]) or not np.ptp(problem.truth[test]):
            raise DataError(
                f"The split leaves {len(train):,} rows to train on and {len(test):,} to test. Each side needs "
                "more than one "
                f"outcome, and training at least {FEWEST_ROWS} rows. Split by another column."
            )
        design = "held out" if splitter.dates is None else "later"
        evaluation = _summed_up(problem, design, [tested(train, test[:_SCORED_ROWS], _SHUFFLED_ROWS)])
    step("Predicting each row from the others")
    predictors = ((Predictor(problem, train, final.trial), test) for train, test in folds)
    answers = [
        predictor.answers(predictor.space.recipe.matrix(problem.records(test))) for predictor, test in predictors
    ]
    return evaluation, np.concatenate([test for _, test in folds]), Answers.joined(answers)
