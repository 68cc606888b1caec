"""The parts of a report that say how good the predictions are."""

import numpy as np

from loadstone.base.formatting import figure, fixed, percent, ratio
from loadstone.base.mentions import mention
from loadstone.blocks.rows import Array
from loadstone.findings.charts import heat_map
from loadstone.findings.model import Block, Chart, ReportTable, Section, named_rows, report_table
from loadstone.numerics.groups.stability import contingency_table
from loadstone.numerics.scoring import REGRESSION_SCORES, class_scores
from loadstone.studies.predict import charts
from loadstone.studies.predict.evaluation import Evaluation
from loadstone.studies.predict.problem import Problem

SCORE_NAMES = {
    "auc": "AUC",
    "balanced_accuracy": "balanced accuracy",
    "accuracy": "accuracy",
    "f1": "F1",
    "rmse": "RMSE",
    "mae": "MAE",
    "r2": "R²",
}
_PLOTTED_ROWS, _MOST_CLASSES_DRAWN = 1500, 15


def show_score(problem: Problem, score: float, name: str | None = None) -> str:
    return problem.target.variable.show(score) if (name or problem.score_name) in ("rmse", "mae") else fixed(score, 3)


def model_names(problem: Problem) -> dict[str, str]:
    if problem.target.classes:
        always = (
            "the class of interest"
            if problem.score_name == "f1" and problem.target.is_binary
            else "the commonest class"
        )
        return {"ours": "Nearest neighbours", "constant": f"Always {always}", "linear": "Logistic regression"}
    return {"ours": "Nearest neighbours", "constant": "Always the mean", "linear": "Linear regression"}


def comparison_table(problem: Problem, found: Evaluation) -> ReportTable:
    main, tested = problem.score_name, found.tested
    others = [
        name for name in SCORE_NAMES if (name in REGRESSION_SCORES) != bool(problem.target.classes) and name != main
    ]
    rows = (
        (
            title,
            found.scores[key],
            *found.intervals[key],
            *(getattr(tested, key).scorer(problem, tested.truth, name)(None) for name in others),
        )
        for key, title in model_names(problem).items()
    )

    def column(title: str, name: str) -> tuple[str, object]:
        return title[0].upper() + title[1:], lambda score: show_score(problem, score, name)

    headings = [
        ("Model", str),
        column(SCORE_NAMES[main], main),
        column("95% from", main),
        column("to", main),
        *(column(SCORE_NAMES[name], name) for name in others),
    ]
    return report_table("scores", "Beside two baselines, on the same rows", headings, rows, stressed=[(0, 1)])


def lifts(is_positive: Array, chances: Array) -> Array:
    """The rate of the class of interest in each tenth, over its overall rate. Tied rows share their places."""
    levels, ranks = np.unique(-chances.round(12), return_inverse=True)
    rows, hits = (np.append(0, np.cumsum(np.bincount(ranks, each, len(levels)))) for each in (None, is_positive))
    return np.diff(np.interp(np.linspace(0, rows[-1], 11), rows, hits)) * 10 / max(hits[-1], 1)


def _binary_blocks(problem: Problem, found: Evaluation, threshold: float) -> list[Block]:
    positive, classes = problem.target.positive, problem.target.classes
    is_positive, chances = found.tested.truth == positive, found.tested.ours.means[:, positive]
    spread = np.quantile(chances, np.linspace(0, 1, 31)).round(3)
    thresholds = np.unique([*spread[spread > 0], threshold])

    def confusions(levels: Array) -> Array:
        return np.array(
            [contingency_table(is_positive.astype(np.intp), chances >= level - 1e-12, (2, 2)) for level in levels]
        )

    counts, captions = confusions(thresholds), []
    for level, confusion in zip(thresholds, counts, strict=True):
        precision, recall, f1 = (values[1] for values in class_scores(confusion))
        captions.append(
            f"Threshold {fixed(level, 3)}: precision {percent(precision)}, recall {percent(recall)}, F1 "
            f"{ratio(f1)}, accuracy {percent(np.trace(confusion) / len(chances))}."
        )
    fine = confusions(np.unique([*np.quantile(chances, np.linspace(0, 1, 120)), 2]))
    rates, first = fine[:, :, 1] / np.maximum(fine.sum(axis=2), 1), int(np.searchsorted(thresholds, threshold))
    spec = charts.roc_and_confusion(
        counts, first, (rates[:, 0], rates[:, 1]), (classes[1 - positive], classes[positive])
    )
    caption = (
        f"A row is called {classes[positive]!r} when its probability reaches the threshold. Move the slider to trade "
        f"misses against false alarms, and set your own with {mention('threshold')}."
    )
    lift = lifts(is_positive, chances)
    reading = (
        f"The likeliest tenth of the rows holds {percent(lift[0] / 10)} of all {classes[positive]!r} cases; picking "
        "at random would give 10%."
    )
    headings = [("Tenth", str), ("Lift", fixed), ("Cases reached so far", percent)]
    return [
        Chart(
            "roc",
            "ROC curve and confusion matrix",
            caption,
            spec,
            least_width=640,
            most_width=860,
            frames=captions,
            first_frame=first,
        ),
        Chart("lift", "Lift", reading, charts.lift(lift)),
        report_table(
            "lift", "Lift by tenth", headings, zip(range(1, 11), lift, np.cumsum(lift) / 10, strict=True), folded=True
        ),
    ]


def _class_blocks(problem: Problem, found: Evaluation) -> list[Block]:
    classes, tested = list(problem.target.classes), found.tested
    assert tested.ours.called is not None
    confusion = contingency_table(tested.truth, tested.ours.called, (len(classes),) * 2)
    headings = [("Class", str), ("Rows", figure), ("Precision", percent), ("Recall", percent), ("F1", ratio)]
    note = "Precision: how often a prediction of the class is right. Recall: how much of the class is found."
    blocks: list[Block] = [
        report_table(
            "classes",
            "By class",
            headings,
            zip(classes, confusion.sum(axis=1), *class_scores(confusion), strict=True),
            note=note,
        )
    ]
    if 2 < len(classes) <= _MOST_CLASSES_DRAWN:
        shares = confusion / np.maximum(confusion.sum(axis=1, keepdims=True), 1) * (1 - 2 * np.eye(len(classes)))
        spec = heat_map(
            classes,
            classes,
            shares.tolist(),
            [[f"{n:,}" for n in row] for row in confusion],
            limit=1,
            legend=None,
            row_height=36,
        )
        caption = (
            "Each line is a true class, and each column a prediction. Blue cells are right, and red ones mistakes."
        )
        blocks.append(
            Chart(
                "confusion",
                "Confusion matrix",
                caption,
                spec,
                least_width=120 + 60 * len(classes),
                most_width=200 + 110 * len(classes),
            )
        )
    columns = [("Truth", str), *((f"Called {name}", figure) for name in classes)]
    return [
        *blocks,
        report_table(
            "confusion",
            "Confusion matrix, as counts",
            columns,
            named_rows(classes, confusion),
            folded=True,
        ),
    ]


def _number_blocks(found: Evaluation) -> list[Block]:
    truth, predicted = found.tested.truth, found.tested.ours.means[:, 0]
    shown = np.linspace(0, len(truth) - 1, min(len(truth), _PLOTTED_ROWS)).astype(int)
    truth, predicted, sample = (
        truth[shown],
        predicted[shown],
        f" A sample of {_PLOTTED_ROWS:,} rows is drawn." * (len(shown) < len(truth)),
    )
    ends = [float(predicted.min()), float(predicted.max())]
    fit = charts.scatter(predicted, truth, ("Predicted", "Actual"), (ends, ends))
    left = charts.scatter(predicted, truth - predicted, ("Predicted", "Actual minus predicted"), (ends, [0, 0]))
    return [
        Chart(
            "predicted",
            "Actual against predicted",
            "Perfect predictions would lie on the line." + sample,
            fit,
            half_width=True,
        ),
        Chart(
            "residuals",
            "Residuals",
            "A tilt or a funnel shows where predictions are biased or less sure.",
            left,
            half_width=True,
        ),
    ]


def quality_section(problem: Problem, found: Evaluation, threshold: float | None) -> Section:
    blocks: list[Block] = [comparison_table(problem, found)]
    blocks += (
        _binary_blocks(problem, found, 0.5 if threshold is None else threshold) if problem.target.is_binary else []
    )
    blocks += _class_blocks(problem, found) if problem.target.classes else _number_blocks(found)
    return Section("quality", "How good it is", blocks)
