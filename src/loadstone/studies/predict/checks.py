"""The verdict on a predictor, and what could make it too good or too poor."""

import numpy as np

from loadstone.base.checks import Check
from loadstone.base.formatting import percent
from loadstone.base.mentions import mention
from loadstone.base.words import count, listing
from loadstone.findings.model import judged
from loadstone.numerics.groups.stability import contingency_table
from loadstone.numerics.medoids.metrics import Metric, distances
from loadstone.numerics.neighbours.index import NeighbourIndex
from loadstone.numerics.neighbours.votes import NeighbourPredictor
from loadstone.numerics.scoring import LOWER_IS_BETTER, scorer
from loadstone.schema.outcomes import repeated_ids
from loadstone.studies.predict.evaluation import Evaluation, Predictor
from loadstone.studies.predict.problem import Problem
from loadstone.studies.predict.quality import SCORE_NAMES, model_names, show_score

_GIVES_AWAY = {"auc": 0.98, "balanced_accuracy": 0.985, "r2": 0.97}
_SUSPECTS, _SAMPLE_ROWS = 5, 3_000
_CURSED = 0.6


def skill(problem: Problem, found: Evaluation) -> str:
    """None, little, some or strong, by how much of the way to a perfect score it gets."""
    ours, constant = found.scores["ours"], found.scores["constant"]
    way = (
        (constant - ours) / (constant or 1)
        if problem.score_name in LOWER_IS_BETTER
        else (ours - constant) / (1 - constant or 1)
    )
    if not found.leads["constant"][0] > 0:
        return "none"
    small, large = (0.03, 0.4) if problem.score_name in LOWER_IS_BETTER else (0.16, 0.7)
    return "little" if way < small else "some" if way < large else "strong"


def baseline_check(problem: Problem, found: Evaluation) -> Check:
    name, (low, high) = model_names(problem)["linear"], found.leads["linear"]
    figures = (
        f"({SCORE_NAMES[problem.score_name]} {show_score(problem, found.scores['linear'])}, against "
        f"{show_score(problem, found.scores['ours'])} for neighbours)"
    )
    is_ahead = (found.scores["linear"] < found.scores["ours"]) == (
        problem.score_name in LOWER_IS_BETTER
    ) and found.scores["linear"] != found.scores["ours"]
    if show_score(problem, found.scores["linear"]) == show_score(problem, found.scores["ours"]):
        return Check("baseline_wins", "note", f"{name} does just as well.")
    if high < 0:
        return Check(
            "baseline_wins", "warning", f"{name} does better {figures}.", "For this outcome, prefer that simpler model."
        )
    if low > 0:
        return Check("baseline_wins", "passed", f"{name} does worse {figures}.")
    return Check(
        "baseline_wins",
        "note",
        f"{name} does {'slightly better' if is_ahead else 'about as well'} {figures}; the difference could be chance.",
    )


def give_aways(problem: Problem, final: Predictor) -> list[str]:
    """Columns that predict the outcome almost perfectly on their own."""
    learner, target, places = final.learner, problem.target, final.space.recipe.places()
    name = "auc" if target.is_binary else "balanced_accuracy" if target.classes else "r2"
    truth, found = learner.truth[:_SAMPLE_ROWS], []
    for column in learner.ranking[:_SUSPECTS]:
        votes = NeighbourPredictor(
            NeighbourIndex(learner.matrix[:_SAMPLE_ROWS, places[column]]), truth, len(target.classes) or None
        ).votes(None, [5])
        called = None if votes.winners is None else votes.winners[0, 0]
        # Wild outcomes are capped in the column, and must not hide a copy of the target.
        capped = truth if target.classes else np.clip(truth, *np.quantile(truth, [0.02, 0.98]))
        means = votes.means[0, 0] if target.classes else np.clip(votes.means[0, 0], capped.min(), capped.max())
        found += [column] * (scorer(name, capped, means, called, target.positive)(None) >= _GIVES_AWAY[name])
    for variable in problem.prepared.variables if target.classes else ():
        # Filling gaps hides a column that is blank for one outcome only, such as a date of cancelling.
        is_blank = np.isnan(problem.prepared.whole.records.values[variable.name][problem.labelled])
        counts = contingency_table(is_blank.astype(np.intp), problem.truth[problem.labelled], (2, len(target.classes)))
        is_telling = (
            counts.sum(axis=1).min() >= 10
            and (counts / np.maximum(counts.sum(axis=0), 1)).max(axis=1).min() >= 0.95
            and (counts.max(axis=1) / counts.sum(axis=1)).max() >= 0.98
        )
        found += [variable.name] * bool(is_telling and variable.name not in found)
    return found


def nearness(final: Predictor) -> float:
    """The distance to the nearest row, as a share of that to a typical one."""
    points = final.space.project(final.learner.matrix[:_SAMPLE_ROWS])
    apart = np.sort(distances(points[:300], points, Metric(final.space.metric)), axis=1)  # type: ignore[arg-type]
    return float(np.median(apart[:, 1] / np.maximum(np.median(apart, axis=1), 1e-300)))


def predict_checks(problem: Problem, found: Evaluation, final: Predictor, leaks: list[str], near: float) -> list[Check]:
    prepared, target, level = problem.prepared, problem.target, skill(problem, found)
    text = (
        f"{listing(map(repr, leaks), 'or')} alone gives the answer away."
        if leaks
        else "No single column gives the answer away."
    )
    constant = model_names(problem)["constant"].lower().replace("always", "always predicting")
    beats = {"none": "does no better than", "little": "barely beats"}.get(level, "clearly beats")
    checks = [
        judged(
            "leak",
            not leaks,
            text,
            f"If it is known only after the outcome, the score is an illusion: {mention('exclude')} it.",
        ),
        judged(
            "no_skill",
            level in ("some", "strong"),
            f"The model {beats} {constant}.",
            "Do not act on these predictions.",
        ),
        baseline_check(problem, found),
        judged(
            "dimensions",
            near < _CURSED,
            f"The nearest row is typically {percent(near)} as far away as an average one.",
            "With so many columns, neighbours are hardly more alike than strangers. Use fewer.",
        ),
    ]
    if target.classes and (
        rare := [
            f"{name!r} ({n})"
            for name, n in zip(
                target.classes, np.bincount(problem.truth[problem.labelled], minlength=len(target.classes)), strict=True
            )
            if n < 10
        ]
    ):
        checks.append(
            Check(
                "rare_classes",
                "warning",
                f"There are under 10 examples of {listing(rare)}.",
                "Merge rare classes, or gather more rows.",
            )
        )
    if target.ignored:
        text = (
            f"In the target, {listing(map(repr, target.ignored))} is too rare to learn, or looks like a code for a gap."
        )
        checks.append(
            Check(
                "ignored_classes",
                "warning",
                text,
                "Those rows were treated as blank, and predicted. Correct any slips.",
            )
        )
    ids = repeated_ids(prepared.roles)
    if ids and not problem.options.split_group and not problem.options.test:
        text = f"{ids[0]!r} repeats, so a row may be judged by other rows of the same one, which flatters the score."
        checks.append(
            Check(
                "repeated_ids",
                "warning",
                text,
                f"For a score on new ones, give that column as {mention('split_group')}.",
            )
        )
    if problem.repeated_rows:
        checks.append(
            Check(
                "repeated_rows",
                "note",
                f"Exact copies of other rows: {problem.repeated_rows:,}. Each was kept in one fold with its original.",
            )
        )
    text = (
        "The model file holds the prepared values, outcome and ID of all "
        f"{count(len(problem.labelled), 'training row')}."
    )
    return [*checks, Check("holds_rows", "note", text, "Share it only as you would share the data.")]
