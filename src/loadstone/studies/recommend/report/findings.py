"""Assembles the report on a model of ratings or purchases."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import polars as pl

from loadstone.base.formatting import figure, percent
from loadstone.base.mentions import mention
from loadstone.base.words import count, listing
from loadstone.findings.charts import bars
from loadstone.findings.model import Block, Bullets, Chart, CheckList, Findings, Section, report_table
from loadstone.schema.columns.facts import describe_columns
from loadstone.studies.common.summary import summary_of
from loadstone.studies.recommend.evaluation import RatingEvaluation
from loadstone.studies.recommend.fit import RecommenderFit
from loadstone.studies.recommend.report import verdicts
from loadstone.studies.recommend.report.checks import recommendation_checks
from loadstone.studies.recommend.report.methods import recommendation_methods
from loadstone.studies.recommend.report.tastes import taste_sections
from loadstone.studies.recommend.report.verdicts import METHOD_TITLES, show_error, show_share

_MODEL_TITLES = {"model": "Tastes and offsets", "offsets": "Offsets only", "mean": "Always the mean"}
_SHOWN_PEOPLE = 10


def _name_of(fit: RecommenderFit, user: str) -> str:
    """A person's ID or, if a report may not show that, their first row."""
    column, table = fit.ratings.columns.get("user"), fit.table
    if column is None or fit.is_id_chosen or describe_columns(table)[column].is_harmless:
        return user
    first = np.argmax(fit.ratings.row_users == fit.ratings.users.index(user))
    return f"row {table.row_numbers[int(first)]}"


def _lists_section(fit: RecommenderFit) -> Section:
    shown = "description" if fit.ratings.descriptions else "item"
    people = (
        fit.recommendations.filter(pl.col("rank") <= 3)
        .head(3 * _SHOWN_PEOPLE)
        .group_by("user", maintain_order=True)
        .agg(pl.col(shown), pl.col("prediction", "because").first())
        .head(_SHOWN_PEOPLE)
    )
    headings: dict[str, tuple[str, Any]] = {
        shown: ("Recommended", str),
        "because": ("Their items that led to the first", str),
        "prediction": ("Predicted for the first", figure),
    }
    names = [name for name in headings if people[name].count() or name == shown]
    cells = people.with_columns(pl.col(shown).list.join("; ")).select("user", *names).rows()
    lists = report_table(
        "recommendations",
        "A few people's top items",
        [("Person", str), *(headings[name] for name in names)],
        ((_name_of(fit, user), *rest) for user, *rest in cells),
        note="recommendations.csv has everyone's list.",
    )
    return Section("lists", "What to recommend", [lists])


def _precision_sections(fit: RecommenderFit) -> list[Section]:
    lists = fit.lists
    if not len(lists.accuracy.precisions):
        return []
    methods = {METHOD_TITLES[lists.method]: lists.accuracy, METHOD_TITLES["popular"]: lists.popular}
    shares = ("Precision", "Recall", "Coverage", "Same first item")
    table = report_table(
        "precision",
        "The lists on the rows set aside",
        [("Listed by", str), *((heading, show_share) for heading in shares)],
        ((title, own.precision, own.recall, own.coverage, own.commonest_first) for title, own in methods.items()),
        note=(
            f"A hit is an item that the person {verdicts.hit_text(fit)}. Precision is the share of hits in a list, "
            "and recall the share of a person's possible hits that is listed. Coverage is the share of all items that "
            "is in anyone's list. The last column is the largest share of lists that start with one item. An item "
            "that someone never came across counts as a miss. The most popular items are those that most people "
            f"{'rated so highly' if fit.evaluation else 'chose'}."
        ),
    )
    blocks: list[Block] = [table]
    if len(methods) > 1:
        spec = bars(list(methods), [own.precision or 0 for own in methods.values()], "Precision", "%")
        blocks.insert(0, Chart("precision", "Precision beside the most popular items", "Longer is better.", spec))
    return [Section("precision", "How good the lists are", blocks)]


def _quality_section(evaluation: RatingEvaluation) -> Section:
    titles = _MODEL_TITLES | ({} if evaluation.settings.rank else {"model": "The model, with no tastes"})
    rows = [(title, evaluation.rmse(name), evaluation.mae(name)) for name, title in titles.items()]
    spec = bars(list(titles.values()), [rmse for _, rmse, _ in rows], "RMSE on the ratings set aside", ",~r")
    headings = [("Model", str), ("RMSE", show_error), ("MAE", show_error)]
    return Section(
        "quality",
        "How good the predicted ratings are",
        [
            Chart(
                "errors",
                "Error beside two baselines",
                f"{verdicts.rating_verdict(evaluation)}. Shorter is better.",
                spec,
            ),
            report_table("errors", "Errors, as figures", headings, rows, folded=True),
        ],
    )


def _decisions(fit: RecommenderFit) -> Iterator[str]:
    """What a row was taken to be, and which rows do not count, where that is more than a rating in each."""
    ratings, layout = fit.ratings, fit.ratings.layout
    if layout and not layout.rating:
        yield (
            f"Each row was read as a purchase or click: {layout.user!r} says who, and {layout.item!r} what. "
            f"If that is wrong, give {mention('user')}, {mention('item')} or {mention('rating')}."
        )
    elif not fit.evaluation:
        yield "Every rating is the same, so each only shows that a person had an item."
    if layout and ratings.n_returns:
        signed = layout.signed if layout.signed and describe_columns(fit.table)[layout.signed].low < 0 else None
        told_by = listing((repr(name) for name in (signed, layout.status) if name), "or")
        yield f"Left out {count(ratings.n_returns, 'row')} that {told_by} shows to be returned or cancelled."
    if layout and not layout.rating and (n_blank := len(fit.table) - ratings.rows_used - ratings.n_returns):
        yield f"Left out {count(n_blank, 'row')} ({percent(n_blank / len(fit.table))}) with no person or no item."


def _data_facts(fit: RecommenderFit) -> Iterator[str]:
    table, ratings, layout = fit.table, fit.ratings, fit.ratings.layout
    yield f"Read {count(table.rows_read, 'row')} from {table.origin.name}."
    if layout is None:
        yield "Each row is a person, and each number column an item."
    elif layout.rating:
        yield f"Each row is one rating: {listing(f'{role} in {name!r}' for role, name in ratings.columns.items())}."
    yield from _decisions(fit)
    if ratings.n_repeats and not fit.evaluation:
        yield f"An item counts once for a person, so {count(ratings.n_repeats, 'repeat')} added nothing."
    if layout and fit.lists.is_by_date:
        yield f"A person's items were put in order by {layout.time!r}, each at its first time, and ties at random."
    if layout and layout.description:
        yield f"Items are shown by their commonest {layout.description!r}."
    yield from (note.text for note in table.notes if not note.warning and note.column is None)


def _columns_used(fit: RecommenderFit) -> list[str]:
    if fit.ratings.is_long:
        return list(fit.ratings.columns.values())
    items = set(fit.ratings.items)
    return [name for name in fit.table.columns if name in items]


def _figures(fit: RecommenderFit) -> dict[str, Any]:
    lists, evaluation = fit.lists, fit.evaluation
    figures: dict[str, Any] = {"method": lists.method}
    for prefix, own in (("", lists.accuracy), ("popular_", lists.popular)):
        figures |= {
            f"{prefix}precision": own.precision,
            f"{prefix}recall": own.recall,
            f"{prefix}coverage": own.coverage,
        }
    if evaluation is None:
        return figures
    return figures | {
        "liked": lists.scale.liked,
        "rank": evaluation.settings.rank,
        "rmse": evaluation.rmse("model"),
        "baseline": evaluation.rmse("mean"),
        "offsets_rmse": evaluation.rmse("offsets"),
        "penalty": float(evaluation.settings.penalty),
    }


def recommendation_findings(fit: RecommenderFit) -> Findings:
    ratings, evaluation, checks = fit.ratings, fit.evaluation, list(recommendation_checks(fit))
    lead = [verdicts.lists_lead(fit), verdicts.ratings_lead(evaluation) if evaluation else " ".join(_decisions(fit))]
    return Findings(
        study="recommend",
        title="Recommendations",
        source=fit.table.origin.name,
        headline=verdicts.headline(fit),
        lead=lead,
        highlights=[
            (f"{len(ratings.cells):,}", "ratings" if evaluation else "distinct choices"),
            (f"{len(ratings.users):,}", "people"),
            (f"{len(ratings.items):,}", "items"),
            (show_share(fit.lists.accuracy.precision), "precision"),
        ],
        summary=summary_of(checks, fit.table.rows_read, ratings.rows_used, _columns_used(fit), _figures(fit)),
        checks=checks,
        sections=[
            _lists_section(fit),
            *_precision_sections(fit),
            *([_quality_section(evaluation)] if evaluation else []),
            *taste_sections(fit),
            Section("checks", "Checks", [CheckList()]),
            Section("data", "What was done to the data", [Bullets(list(_data_facts(fit)))]),
            recommendation_methods(fit),
        ],
        digest=lead,
    )
