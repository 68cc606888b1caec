"""Assembles the report on a model of ratings."""

import numpy as np
import polars as pl

from loadstone.base.formatting import figure, fixed
from loadstone.base.words import count, listing
from loadstone.findings.charts import bars
from loadstone.findings.model import Bullets, Chart, CheckList, Findings, Section, Text, report_table
from loadstone.numerics.completion.fit import Hyperparameters
from loadstone.schema.columns.facts import describe_columns
from loadstone.studies.common.summary import summary_of
from loadstone.studies.recommend.evaluation import RatingEvaluation
from loadstone.studies.recommend.fit import RecommenderFit
from loadstone.studies.recommend.report.checks import recommendation_checks
from loadstone.studies.recommend.report.tastes import taste_sections

_MODEL_TITLES = {"model": "Tastes and offsets", "offsets": "Offsets only", "mean": "Always the mean"}
_SHOWN_PEOPLE = 10


def _show_error(error: float) -> str:
    return fixed(error, 3)


def _headline(evaluation: RatingEvaluation) -> str:
    if evaluation.is_personal:
        return "Personal tastes improve the predictions"
    return "People mostly agree on what is good" if evaluation.beats("mean") else "These ratings cannot be predicted"


def _lead(evaluation: RatingEvaluation) -> str:
    rmse = {name: _show_error(evaluation.rmse(name)) for name in _MODEL_TITLES}
    return (
        f"On {len(evaluation.errors['model']):,} ratings that were set aside, the typical error (RMSE) is "
        f"{rmse['model']}. Allowing only for how generous each person is and how good each item is gives "
        f"{rmse['offsets']}, and always guessing the mean {rmse['mean']}."
    )


def _name_of(fit: RecommenderFit, user: str) -> str:
    """A person's ID or, if a report may not show that, their first row."""
    column, table = fit.ratings.columns.get("user"), fit.table
    if column is None or fit.is_id_chosen or describe_columns(table)[column].is_harmless:
        return user
    first = np.argmax(fit.ratings.row_users == fit.ratings.users.index(user))
    return f"row {table.row_numbers[int(first)]}"


def _lists_section(fit: RecommenderFit) -> Section:
    people = (
        fit.recommendations.filter(pl.col("rank") <= 3)
        .group_by("user", maintain_order=True)
        .agg("item", pl.col("prediction").first())
        .head(_SHOWN_PEOPLE)
    )
    lists = report_table(
        "recommendations",
        "A few people's top items",
        [("Person", str), ("Recommended", str), ("Predicted for the first", figure)],
        ((_name_of(fit, user), listing(items), prediction) for user, items, prediction in people.rows()),
        note="recommendations.csv has everyone's list.",
    )
    return Section("lists", "What to recommend", [lists])


def _quality_section(evaluation: RatingEvaluation) -> Section:
    rows = [(title, evaluation.rmse(name), evaluation.mae(name)) for name, title in _MODEL_TITLES.items()]
    spec = bars(list(_MODEL_TITLES.values()), [rmse for _, rmse, _ in rows], "RMSE on the ratings set aside", ",~r")
    headings = [("Model", str), ("RMSE", _show_error), ("MAE", _show_error)]
    return Section(
        "quality",
        "How good it is",
        [
            Chart("errors", "Error beside two baselines", "Shorter is better.", spec),
            report_table("errors", "Errors, as figures", headings, rows, folded=True),
        ],
    )


def _data_section(fit: RecommenderFit) -> Section:
    table, columns = fit.table, fit.ratings.columns
    if fit.ratings.is_long:
        layout = "Each row is one rating: " + listing(f"{role} in {name!r}" for role, name in columns.items())
    else:
        layout = "Each row is a person, and each number column an item"
    facts = [
        f"Read {count(table.rows_read, 'row')} from {table.origin.name}. {layout}.",
        *(note.text for note in table.notes if not note.warning and note.column is None),
    ]
    return Section("data", "What was done to the data", [Bullets(facts)])


def _methods_text(settings: Hyperparameters) -> str:
    return (
        "Each rating is modelled as the mean, plus offsets for the person and the item, plus the product of their "
        f"places on {count(settings.rank, 'dimension')}, fitted to the observed ratings by alternating ridge "
        f"regressions (penalty {figure(settings.penalty)}). The rank and penalties were chosen on held-out ratings, "
        "apart from those set aside for the error above. The final model uses every rating, so a prediction for a "
        "rated pair is closer than one for a new pair would be."
    )


def _columns_used(fit: RecommenderFit) -> list[str]:
    if fit.ratings.is_long:
        return list(fit.ratings.columns.values())
    items = set(fit.ratings.items)
    return [name for name in fit.table.columns if name in items]


def recommendation_findings(fit: RecommenderFit) -> Findings:
    ratings, evaluation, settings = fit.ratings, fit.evaluation, fit.evaluation.settings
    checks, lead = list(recommendation_checks(fit)), _lead(evaluation)
    figures = {
        "rank": settings.rank,
        "rmse": evaluation.rmse("model"),
        "baseline": evaluation.rmse("mean"),
        "offsets_rmse": evaluation.rmse("offsets"),
        "penalty": float(settings.penalty),
    }
    return Findings(
        study="recommend",
        title="Recommendations",
        source=fit.table.origin.name,
        headline=_headline(evaluation),
        lead=[lead],
        highlights=[
            (f"{len(ratings.cells):,}", "ratings"),
            (f"{len(ratings.users):,}", "people"),
            (f"{len(ratings.items):,}", "items"),
            (str(settings.rank), "dimensions of taste"),
        ],
        summary=summary_of(checks, fit.table.rows_read, ratings.rows_used, _columns_used(fit), figures),
        checks=checks,
        sections=[
            _lists_section(fit),
            _quality_section(evaluation),
            *taste_sections(fit),
            Section("checks", "Checks", [CheckList()]),
            _data_section(fit),
            Section("methods", "Methods", [Text(_methods_text(settings))]),
        ],
        digest=[lead],
    )
