"""`predict`, from a table to its findings."""

from dataclasses import replace
from typing import Any

import numpy as np

from loadstone.base.errors import DataError, blamed_on
from loadstone.base.formatting import percent
from loadstone.base.progress import step
from loadstone.base.words import count
from loadstone.blocks.blas import one_blas_thread
from loadstone.blocks.rows import Array
from loadstone.findings.model import CheckList, Findings, Section, Text
from loadstone.prepare.recipe import require_named
from loadstone.prepare.records import Records, select_records
from loadstone.prepare.shuffle import row_hashes
from loadstone.studies.common.data_report import data_checks, data_section, recipe_sentences
from loadstone.studies.common.drift import baselines_of
from loadstone.studies.common.summary import prepared_summary
from loadstone.studies.outcome import Outcome
from loadstone.studies.predict import checks, example, insight
from loadstone.studies.predict.evaluation import OUTER_FOLDS, Answers, Evaluation, Predictor, evaluate
from loadstone.studies.predict.model import PredictModel
from loadstone.studies.predict.pipeline import weighing_of
from loadstone.studies.predict.problem import FEWEST_ROWS, Problem, problem_of
from loadstone.studies.predict.quality import SCORE_NAMES, lifts, model_names, quality_section, show_score
from loadstone.studies.predict.spec import PredictOptions
from loadstone.studies.predict.tuning import TUNING_ROWS, Tuned, tune
from loadstone.tables.read import read_table
from loadstone.tables.table import Table


@blamed_on("test")
def _test_rows(problem: Problem) -> tuple[Records, Array] | None:
    if problem.options.test is None:
        return None
    variables, outcome = problem.prepared.variables, problem.target.variable
    table = read_table(problem.options.test, problem.options, {v.name: v.column for v in (*variables, outcome)})
    require_named(table, [variable.name for variable in (*variables, outcome)])
    records = select_records(table, variables, ordering=[outcome], complete_only=problem.options.fill == "drop")
    truth = records.values[outcome.name]
    if problem.target.classes and (truth < 0).any():
        raise DataError(
            f"{table.origin.name} has a class of {outcome.name!r} that the training file lacks. Use the same "
            "classes in both."
        )
    known = np.flatnonzero(~np.isnan(truth))
    trained, tested = (
        row_hashes([each.values[v.name] for v in (*variables, outcome)], 0)
        for each in (problem.prepared.whole.records, records)
    )
    shared = np.isin(tested, trained).mean()
    if shared > 0.2 + 2 * (1 - len(np.unique(trained)) / len(trained)):  # beyond what repeats by chance
        raise DataError(
            f"{percent(shared)} of the rows of {table.origin.name} are also training rows, so the score would be "
            "flattered. Remove them."
        )
    if len(known) < FEWEST_ROWS / 2 or np.ptp(truth[known]) == 0:
        raise DataError(
            f"{table.origin.name} has {count(len(known), 'row')} to test on. It takes {FEWEST_ROWS // 2}, with "
            "more than one outcome."
        )
    return records.take(known), problem.target.typed(truth[known])


def run(table: Table, options: PredictOptions) -> Outcome:
    step("Preparing the columns")
    problem = problem_of(table, options)
    insight.plotted_columns(problem)
    given, prepared = _test_rows(problem), problem.prepared
    with one_blas_thread():
        step("Choosing columns, scaling and k")
        tuned = tune(problem, problem.labelled)
        final = Predictor(problem, problem.labelled, tuned.best, is_final=True)
        found, rows, answers = evaluate(problem, final, given)
    if len(blank := np.setdiff1d(np.arange(len(prepared.whole.records)), problem.labelled)):
        answers = Answers.joined([answers, final.answers(final.space.recipe.matrix(problem.records(blank)))])
    results = problem.target.results(answers.means, answers.called)[np.argsort(np.append(rows, blank))]
    model = PredictModel(
        problem.target,
        prepared.roles.id,
        final.space,
        final.k,
        tuned.best.weighting,  # type: ignore[arg-type]
        tuned.best.decision,
        final.space.project(final.learner.matrix),
        final.learner.truth,
        tuple(prepared.whole.row_names(problem.labelled)),
        baselines_of(prepared),
    )
    step("Describing the model")
    return Outcome(
        findings=_findings(problem, tuned, final, found), results=prepared.whole_results(results), model=model
    )


def _design(problem: Problem, found: Evaluation) -> str:
    n, options = len(found.tested.truth), problem.options
    apart = f", keeping each {options.split_group} in one fold" * bool(options.split_group)
    return {
        "nested": f"nested cross-validation: each of {OUTER_FOLDS} folds was predicted by a model chosen and fitted "
        f"without it{apart}",
        "held out": f"{n:,} rows that were set aside before any choice was made{apart}",
        "later": f"the latest {n:,} rows by {options.split_date}, predicted by a model chosen and fitted on the "
        "earlier ones",
        "file": f"the {n:,} rows of {options.test and options.test.name}",
    }[found.design]


def _lead(problem: Problem, found: Evaluation) -> list[str]:
    name, target, tested = SCORE_NAMES[problem.score_name], problem.target, found.tested
    score, low, high, constant = (
        show_score(problem, each) for each in (found.scores["ours"], *found.intervals["ours"], found.scores["constant"])
    )
    rule = model_names(problem)["constant"].lower().replace("always", "always predicting")
    text = (
        f"On rows that played no part in building it, its {name} is {score} (95% interval {low} to {high}); {rule} "
        f"gives {constant}."
    )
    if target.is_binary and checks.skill(problem, found) != "none":
        lift = lifts(tested.truth == target.positive, tested.ours.means[:, target.positive])[0]
        text += (
            f" In the tenth of the rows that it rates likeliest, {target.classes[target.positive]!r} is {lift:.1f} "
            "times as common as overall."
        )
    said = [f"{text} {checks.baseline_check(problem, found).text}"]
    if problem.is_example and tested.ours.called is not None:
        ours = percent(float((tested.ours.called != tested.truth).mean()))
        said.append(
            "This table is simulated, so the best possible error is known. The Bayes rule gets "
            f"{percent(1 - example.bayes_score('accuracy'))} of rows wrong, and this model {ours}."
        )
    return said


def _methods(problem: Problem, tuned: Tuned, final: Predictor, found: Evaluation) -> str:
    target, decision = problem.target, tuned.best.decision
    sample = f" on a random sample of {TUNING_ROWS:,} rows" * (len(problem.labelled) > TUNING_ROWS)
    calls = (
        ""
        if not target.classes
        else " The class with most votes is predicted, and a tied vote goes to the nearer class."
    )
    if decision.threshold is not None:
        calls = f" {target.classes[target.positive]!r} is predicted from a probability of {decision.threshold:.3f}."
    elif decision.priors:
        calls = " The classes are uneven, so the one whose votes most exceed its overall share is predicted."
    return (
        f"{target.name!r} was predicted from the {final.k} nearest rows by "
        f"{problem.options.metric.capitalize().replace('Cosine', 'cosine')} distance, with "
        f"{tuned.best.weighting} weights, on {insight.view_text(tuned.best.view)}. These were chosen by "
        f"{tuned.n_folds}-fold cross-validation{sample}, "
        f"with all preparation refitted in every fold.{calls} The score comes from {_design(problem, found)}. "
        "Its interval is a bootstrap of those "
        "test rows. In the rows handed over, a known outcome is predicted without its own fold, and a blank one "
        "by the final model."
    )


def _findings(problem: Problem, tuned: Tuned, final: Predictor, found: Evaluation) -> Findings:
    prepared, name, target = problem.prepared, SCORE_NAMES[problem.score_name], problem.target
    leaks, near, level = checks.give_aways(problem, final), checks.nearness(final), checks.skill(problem, found)
    all_checks = [*checks.predict_checks(problem, found, final, leaks, near), *data_checks(prepared)]
    verdict = {"none": "no", "little": "little", "some": "useful", "strong": "strong"}[level]
    headline = f"Similar rows show {verdict} skill at predicting “{target.name}”"
    lead, options = _lead(problem, found), replace(problem.options, scale=tuned.best.view.scale)  # type: ignore[arg-type]
    return Findings(
        study="predict",
        title="Prediction report",
        source=prepared.table.origin.name,
        headline=f"“{leaks[0]}” gives “{target.name}” away" if leaks else headline,
        lead=lead,
        highlights=[
            (show_score(problem, found.scores["ours"]), name),
            (show_score(problem, found.scores["constant"]), model_names(problem)["constant"].lower()),
            (show_score(problem, found.scores["linear"]), model_names(problem)["linear"].lower()),
            (str(final.k), "neighbours"),
        ],
        summary=prepared_summary(
            prepared,
            all_checks,
            k=final.k,
            score_name=problem.score_name,
            score=found.scores["ours"],
            baseline=found.scores["constant"],
            interval=list(found.intervals["ours"]),
            linear_baseline=found.scores["linear"],
            skill=level,
            task="classification" if target.classes else "regression",
            weighting=tuned.best.weighting,
            scale=tuned.best.view.scale,
            columns_kept=list(final.space.kept),
            threshold=tuned.best.decision.threshold,
            gives_away=leaks,
            nearness=near,
        ),
        checks=all_checks,
        sections=[
            quality_section(problem, found, tuned.best.decision.threshold),
            insight.columns_section(problem, found, tuned, final),
            insight.k_section(
                problem, tuned, final, example.bayes_score(problem.score_name) if problem.is_example else None
            ),
            *insight.boundary_section(problem, final),
            Section("checks", "Checks", [CheckList()]),
            data_section(
                prepared,
                final.space.recipe,
                recipe_sentences(prepared, final.space.recipe, options, weighing_of(problem)),
            ),
            Section("methods", "Methods", [Text(_methods(problem, tuned, final, found))]),
        ],
        digest=[lead[0], f"It uses {count(final.k, 'neighbour')} on {insight.view_text(tuned.best.view)}."],
    )


def model_type(stored: dict[str, Any]) -> type[PredictModel]:
    return PredictModel
