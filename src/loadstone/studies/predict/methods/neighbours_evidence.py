"""The neighbours' part of the report: what was tried, why k was chosen, and how near the neighbours are."""

import numpy as np

from loadstone.base.formatting import figure, percent
from loadstone.base.words import count, listing, sentence_case
from loadstone.blocks.rows import Array
from loadstone.findings.charts import ACCENT, MUTED, Spec, category, chart, data, number, tooltips
from loadstone.findings.model import Chart, ReportTable, Section, report_table
from loadstone.numerics.medoids.metrics import Metric, distances
from loadstone.numerics.scoring import LOWER_IS_BETTER
from loadstone.studies.common.check_types import HOLDS_ROWS
from loadstone.studies.predict import example
from loadstone.studies.predict.check_types import DIMENSIONS
from loadstone.studies.predict.methods.base import PredictorEvidence
from loadstone.studies.predict.methods.neighbours_boundary import boundary_sections
from loadstone.studies.predict.methods.neighbours_space import FeatureSettings, FittedNeighbours, vote_predictions
from loadstone.studies.predict.methods.neighbours_tuning import GridSearch
from loadstone.studies.predict.predictions import Decision
from loadstone.studies.predict.report.charts import ORANGE
from loadstone.studies.predict.report.scores import SCORE_NAMES, show_score
from loadstone.studies.predict.task import PredictionTask
from loadstone.studies.predict.validation import TUNING_ROWS

_SAMPLE_ROWS, _QUERY_ROWS = 3_000, 300
_MOST_NEARNESS = 0.6


def _features_text(features: FeatureSettings) -> str:
    if features.n_columns == 1:
        columns = "the best column"
    elif features.n_columns:
        columns = f"the best {features.n_columns} columns"
    elif features.variance_share:
        columns = f"components with {percent(features.variance_share)} of the variance"
    else:
        columns = "all columns"
    scaling = "unscaled" if features.scale == "none" else f"{features.scale} scaling"
    return f"{columns}, {scaling}"


def _columns_text(search: GridSearch, kept: tuple[str, ...]) -> str:
    text = f"The model uses {_features_text(search.best.features)}"
    if search.best.features.n_columns:
        text += f": {listing(kept, most=13)}"
    if any(result.features.n_columns or result.features.variance_share for result in search.results):
        return f"Useless columns blur distances, so fewer columns and principal components were tried too. {text}."
    return f"{text}."


def _search_table(task: PredictionTask, search: GridSearch) -> ReportTable:
    headings = [
        ("Columns and scaling", str),
        ("Best k", str),
        ("Weighting", str),
        (sentence_case(SCORE_NAMES[task.score_name]), lambda score: show_score(task, score)),
    ]
    rows = (
        (sentence_case(_features_text(result.features)), result.k, result.weighting, result.score)
        for result in search.results
    )
    chosen = [result.features for result in search.results].index(search.best.features)
    note = "These scores guided the choice, so they flatter it a little. The score at the top does not."
    return report_table(
        "settings", "Everything that was tried", headings, rows, note=note, folded=True, stressed=[(chosen, 0)]
    )


def _validation_curve(ks: list[int], curves: dict[str, Array], chosen: int, title: str) -> Spec:
    points = data(
        k=ks * len(curves), error=np.concatenate(list(curves.values())), line=(name for name in curves for _ in ks)
    )
    scale = {"domain": list(curves), "range": [ACCENT, ORANGE, MUTED]}
    lines = {
        "mark": {"type": "line", "point": True},
        "encoding": {
            "y": number("error", title, axis={"tickCount": 5}),
            "color": category("line", scale=scale, legend={"orient": "bottom", "columns": 2}),
            "tooltip": tooltips(line="Rows", k="k", error=title),
        },
    }
    band = {"transform": [{"filter": f"datum.k == {chosen}"}], "mark": {"type": "rect", "color": "#e6f0f7"}}
    x = {"field": "k", "type": "ordinal", "title": "Neighbours (k)", "axis": {"labelAngle": 0, "labelOverlap": True}}
    return chart(240, data=points, encoding={"x": x}, layer=[band, lines])


def _training_scores(neighbours: FittedNeighbours, search: GridSearch, decision: Decision) -> Array:
    """The score on a sample of the training rows themselves, at each k."""
    training, task = neighbours.training, neighbours.training.task
    votes = neighbours.votes(training.matrix[:_SAMPLE_ROWS], search.ks, search.weightings[:1])
    by_k = (decision.apply(vote_predictions(votes, k=k), task.target.positive) for k in range(len(search.ks)))
    return np.array([task.score(predictions, training.y[:_SAMPLE_ROWS]) for predictions in by_k])


def _k_section(neighbours: FittedNeighbours, search: GridSearch, decision: Decision) -> Section:
    task = neighbours.training.task
    title = SCORE_NAMES[task.score_name]
    errors = {"Validation rows": search.best.scores[0], "Training rows": _training_scores(neighbours, search, decision)}
    if task.score_name not in LOWER_IS_BETTER:
        title, errors = f"Error (1 − {title})", {line: 1 - scores for line, scores in errors.items()}
    curves = dict(errors)
    if task.is_example:
        curves["Best possible (Bayes)"] = np.full(len(search.ks), 1 - example.bayes_score(task.score_name))
    caption = (
        "With few neighbours the model follows every accident in its training rows: it fits them perfectly and new "
        "rows badly (high variance). With many it averages real differences away (high bias). "
        f"These curves use {search.weightings[0]} weights."
    )
    spec = _validation_curve(search.ks, curves, search.best.k, title)
    headings = [("k", str), *((line, figure) for line in errors)]
    rows = zip(search.ks, *errors.values(), strict=True)
    return Section(
        "k",
        f"Why k is {search.best.k}",
        [
            Chart("error_by_k", "Training and validation error", caption, spec),
            report_table("error_by_k", "Error for each k", headings, rows, folded=True),
        ],
    )


def _nearness(neighbours: FittedNeighbours) -> float:
    """The distance to the nearest row, as a share of that to a typical one."""
    points = neighbours.space.project(neighbours.training.matrix[:_SAMPLE_ROWS])
    ordered = np.sort(distances(points[:_QUERY_ROWS], points, Metric(neighbours.space.metric)), axis=1)
    return float(np.median(ordered[:, 1] / np.maximum(np.median(ordered, axis=1), 1e-300)))


def _description(task: PredictionTask, search: GridSearch, k: int) -> str:
    metric = "cosine" if task.metric == "cosine" else task.metric.capitalize()
    sample = f" on a random sample of {TUNING_ROWS:,} rows" if len(task.labelled) > TUNING_ROWS else ""
    return (
        f"{task.target.name!r} was predicted from the {k} nearest rows by {metric} distance, with "
        f"{search.best.weighting} weights, on {_features_text(search.best.features)}. These were chosen by "
        f"{search.n_folds}-fold cross-validation{sample}, with all preparation refitted in every fold."
    )


def neighbours_evidence(
    neighbours: FittedNeighbours, search: GridSearch, k: int, decision: Decision
) -> PredictorEvidence:
    task, best, kept = neighbours.training.task, search.best, neighbours.space.kept
    nearness = _nearness(neighbours)
    if decision.priors:
        class_rule = "The classes are uneven, so the one whose votes most exceed its overall share is predicted."
    else:
        class_rule = "The class with most votes is predicted, and a tied vote goes to the nearer class."
    near_enough = DIMENSIONS.judge(
        nearness < _MOST_NEARNESS, f"The nearest row is typically {percent(nearness)} as far away as an average one."
    )
    holds_rows = HOLDS_ROWS.note(
        f"The model file holds the prepared values, outcome and ID of all {count(len(task.labelled), 'training row')}."
    )
    return PredictorEvidence(
        title="Nearest neighbours",
        short_name="neighbours",
        headline_start="Similar rows show",
        digest=f"It uses {count(k, 'neighbour')} on {_features_text(best.features)}.",
        description=_description(task, search, k),
        class_rule=class_rule,
        columns_text=_columns_text(search, kept),
        tuning_blocks=[_search_table(task, search)],
        sections=[_k_section(neighbours, search, decision), *boundary_sections(neighbours.training, best, k, decision)],
        highlights=[(str(k), "neighbours")],
        checks=[near_enough],
        model_file_checks=[holds_rows],
        main_settings={"k": k},
        other_settings={"weighting": best.weighting, "scale": best.features.scale, "columns_kept": list(kept)},
        diagnostics={"nearness": nearness},
    )
