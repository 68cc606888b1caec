"""Assembles the report on a predictor."""

from loadstone.base.formatting import percent
from loadstone.findings.model import CheckList, Findings, Section
from loadstone.studies.common.data_report import data_section, recipe_sentences
from loadstone.studies.common.methods_section import Reference, methods_section
from loadstone.studies.common.summary import prepared_summary
from loadstone.studies.predict import example
from loadstone.studies.predict.evaluation import OUTER_FOLDS
from loadstone.studies.predict.fit import PredictionFit
from loadstone.studies.predict.methods.base import PredictorEvidence
from loadstone.studies.predict.report.calibration import interval_coverage
from loadstone.studies.predict.report.checks import baseline_check, prediction_checks
from loadstone.studies.predict.report.importance import importance_section
from loadstone.studies.predict.report.quality import decile_lifts, quality_section
from loadstone.studies.predict.report.scores import SCORE_NAMES, constant_prediction, method_titles, show_score
from loadstone.studies.predict.report.usage import contact_sections, contact_sentence, effect_sections

_PLATT = Reference(
    "Platt",
    1999,
    "Platt, J. (1999). Probabilistic outputs for support vector machines and comparisons to regularized likelihood "
    "methods. In Advances in large margin classifiers. MIT Press.",
)
_SKILL_WORDS = {"none": "no", "unproven": "unproven", "little": "little", "some": "useful", "strong": "strong"}


def _headline(fit: PredictionFit, evidence: PredictorEvidence) -> str:
    name = fit.task.target.name
    if fit.leaks:
        return f"“{fit.leaks[0]}” gives “{name}” away"
    return f"{evidence.headline_start} {_SKILL_WORDS[fit.evaluation.skill]} skill at predicting “{name}”"


def _lead(fit: PredictionFit, evidence: PredictorEvidence) -> list[str]:
    task, target, evaluation = fit.task, fit.task.target, fit.evaluation
    predictions = evaluation.predictions["model"]
    low, high = (show_score(task, end) for end in evaluation.intervals["model"])
    text = (
        f"On rows that played no part in building it, its {SCORE_NAMES[task.score_name]} is "
        f"{show_score(task, evaluation.scores['model'])} (95% interval {low} to {high}); "
        f"always predicting {constant_prediction(task)} gives {show_score(task, evaluation.scores['constant'])}."
    )
    if task.score_name == "auc" and target.is_binary:
        text += f" AUC is the chance that a {target.classes[target.positive]!r} row is rated above a row that is not."
    if target.is_binary and evaluation.skill != "none":
        lift = decile_lifts(evaluation.y_true == target.positive, predictions.expected[:, target.positive])[0]
        text += (
            f" In the tenth of the rows that it rates likeliest, {target.classes[target.positive]!r} is "
            f"{lift:.1f} times as common as overall."
        )
    paragraphs = [f"{text} {baseline_check(fit, evidence).text}"]
    paragraphs += filter(None, [contact_sentence(fit)])
    if task.is_example and target.classes:
        error_rate = float((predictions.y_pred != evaluation.y_true).mean())
        paragraphs.append(
            "This table is simulated, so the best possible error is known. The Bayes rule gets "
            f"{percent(1 - example.bayes_score('accuracy'))} of rows wrong, and this model {percent(error_rate)}."
        )
    return paragraphs


def _design_text(fit: PredictionFit) -> str:
    """Where the score comes from."""
    n, options, design = len(fit.evaluation.y_true), fit.task.options, fit.evaluation.design
    grouping = f", keeping each {options.split_group} in one fold" if options.split_group else ""
    if design == "nested":
        return (
            f"nested cross-validation: each of {OUTER_FOLDS} folds was predicted by a model chosen and fitted "
            f"without it{grouping}"
        )
    if design == "held out":
        return f"{n:,} rows that were set aside before any choice was made{grouping}"
    if design == "later":
        return (
            f"the latest {n:,} rows by {options.split_date}, predicted by a model chosen and fitted on the earlier ones"
        )
    assert options.test is not None
    return f"the {n:,} rows of {options.test.name}"


def _methods_text(fit: PredictionFit, evidence: PredictorEvidence) -> str:
    target, threshold = fit.task.target, fit.predictor.decision.threshold
    sentences = [evidence.description]
    if fit.predictor.rivals:
        sentences.append(f"{baseline_check(fit, evidence).text} That choice was also made anew for each test.")
    if fit.predictor.decision.calibration:
        sentences.append(f"Probabilities were calibrated on cross-validated predictions ({_PLATT.cited}).")
    if fit.predictor.decision.interval:
        sentences.append("Prediction intervals are quantiles of cross-validated errors, in bands of the prediction.")
    if threshold is not None:
        sentences.append(f"{target.classes[target.positive]!r} is predicted from a probability of {threshold:.3f}.")
    elif target.classes:
        sentences.append(evidence.class_rule)
    sentences.append(
        f"The score comes from {_design_text(fit)}. Its interval is a bootstrap of those test rows. In the rows "
        "handed over, a known outcome is predicted without its own fold, and a blank one by the final model."
    )
    return " ".join(sentences)


def prediction_findings(fit: PredictionFit) -> Findings:
    task, prepared, training, scores = fit.task, fit.task.prepared, fit.predictor.training, fit.evaluation.scores
    evidence = fit.predictor.evidence()
    checks, lead = prediction_checks(fit, evidence), _lead(fit, evidence)
    if evidence.preparation is None:
        data = data_section(
            prepared, training.recipe, recipe_sentences(prepared, training.recipe, training.options, training.geometry)
        )
    else:
        data = data_section(prepared, training.recipe if evidence.shows_recipe else None, list(evidence.preparation))
    baselines = ["constant"] if fit.predictor.name == "linear" else ["constant", "linear"]
    return Findings(
        study="predict",
        title="Prediction report",
        source=prepared.table.origin.name,
        headline=_headline(fit, evidence),
        lead=lead,
        highlights=[
            (show_score(task, scores["model"]), SCORE_NAMES[task.score_name]),
            *((show_score(task, scores[key]), method_titles(task)[key].lower()) for key in baselines),
            *evidence.highlights,
        ],
        summary=prepared_summary(
            prepared,
            checks,
            **evidence.main_settings,
            method=fit.predictor.name,
            score_name=task.score_name,
            score=scores["model"],
            baseline=scores["constant"],
            interval=list(fit.evaluation.intervals["model"]),
            linear_baseline=scores["linear"],
            method_scores={tuning.name: scores[tuning.name] for tuning in fit.predictor.rivals},
            interval_coverage=interval_coverage(fit),
            skill=fit.evaluation.skill,
            task="classification" if task.target.classes else "regression",
            **evidence.other_settings,
            threshold=fit.predictor.decision.threshold,
            gives_away=fit.leaks,
            **evidence.diagnostics,
        ),
        checks=checks,
        sections=[
            quality_section(fit, evidence.title),
            *contact_sections(fit),
            importance_section(fit, evidence),
            *effect_sections(fit),
            *evidence.sections,
            Section("checks", "Checks", [CheckList()]),
            data,
            methods_section(_methods_text(fit, evidence), [*evidence.references, _PLATT]),
        ],
        digest=[lead[0], evidence.digest, *filter(None, [contact_sentence(fit)])],
    )
