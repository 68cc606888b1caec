"""The report on a model of ratings."""

import numpy as np
import polars as pl

from loadstone.base.checks import Check
from loadstone.base.formatting import figure, fixed, percent, ratio
from loadstone.base.mentions import mention
from loadstone.base.words import count, listing, quoted, shortened
from loadstone.blocks.rows import Array
from loadstone.findings.charts import bars, colour
from loadstone.findings.model import (
    Block,
    Bullets,
    Card,
    Cards,
    Chart,
    CheckList,
    Findings,
    Section,
    Text,
    Trait,
    judged,
    report_table,
)
from loadstone.numerics.completion.fit import Hyperparameters
from loadstone.studies.common.summary import summary_of
from loadstone.studies.recommend.model import RecommendModel
from loadstone.studies.recommend.ratings import Ratings
from loadstone.tables.table import Table

_MODELS = {"ours": "Tastes and offsets", "offsets": "Offsets only", "mean": "Always the mean"}
_SHOWN_DIMENSIONS, _AT_EACH_END, _SIMILAR_ITEMS, _SHOWN_PEOPLE = 4, 4, 25, 10


def _well_known(ratings: Ratings) -> Array:
    """Items with enough ratings for their place to mean something, the most rated first."""
    counts = np.bincount(ratings.cells.columns, minlength=len(ratings.items))
    order = np.argsort(-counts, kind="stable")
    return order[counts[order] >= min(np.median(counts), 20)]


def _taste_sections(ratings: Ratings, model: RecommendModel) -> list[Section]:
    known = _well_known(ratings)
    factors, cards = model.fit.column_factors[known], []
    for d, column in enumerate(factors.T[:_SHOWN_DIMENSIONS]):
        if np.abs(column).max() < 1e-6 * np.abs(factors).max(initial=0) or not column.any():
            continue
        order = np.argsort(-column, kind="stable")
        ends = dict.fromkeys([*order[:_AT_EACH_END], *order[-_AT_EACH_END:]])
        traits = [
            Trait(ratings.items[known[i]], fixed(column[i]), "", float(column[i] / np.abs(column).max())) for i in ends
        ]
        title = f"From {shortened(traits[0].label, 30)} to {shortened(traits[-1].label, 30)}"
        cards.append(
            Card(str(d + 1), title, "People who like one end tend to dislike the other", colour(d), None, traits)
        )
    if not cards:
        return []
    units = factors / np.maximum(np.linalg.norm(factors, axis=1, keepdims=True), 1e-300)
    likeness = units[:_SIMILAR_ITEMS] @ units.T - 3 * np.eye(min(len(known), _SIMILAR_ITEMS), len(known))
    rows = (
        (
            ratings.items[known[i]],
            listing(ratings.items[known[j]] for j in np.argsort(-row, kind="stable")[: min(3, len(known) - 1)]),
            row.max(),
        )
        for i, row in enumerate(likeness)
    )
    similar = report_table(
        "similar_items",
        "The most rated items, and those most like them",
        [("Item", str), ("Most similar", str), ("Closest similarity", ratio)],
        rows,
        note="Similar items are liked by the same people.",
    )
    note = "The strongest dimensions, with the items at both ends. Items with few ratings are left out."
    return [
        Section("tastes", "Dimensions of taste", [Cards(cards, "Place", "", note)]),
        Section("similar", "Similar items", [similar]),
    ]


def findings_of(
    table: Table,
    ratings: Ratings,
    model: RecommendModel,
    settings: Hyperparameters,
    errors: dict[str, Array],
    advice: pl.DataFrame,
) -> Findings:
    cells, rmse = ratings.cells, {name: float(np.sqrt((each**2).mean())) for name, each in errors.items()}

    def beats(name: str) -> bool:
        gains = errors[name] ** 2 - errors["ours"] ** 2
        return bool(gains.mean() > 2 * gains.std() / np.sqrt(len(gains)))

    is_personal = settings.rank > 0 and beats("offsets")
    headline = (
        "Personal tastes improve the predictions"
        if is_personal
        else "People mostly agree on what is good"
        if beats("mean")
        else "These ratings cannot be predicted"
    )
    lead = (
        f"On {len(errors['ours']):,} ratings that were set aside, the typical error (RMSE) is "
        f"{fixed(rmse['ours'], 3)}. Allowing only for how generous each person is and how "
        f"good each item is gives {fixed(rmse['offsets'], 3)}, and always guessing the mean {fixed(rmse['mean'], 3)}."
    )
    thin = float((np.bincount(cells.rows, minlength=len(ratings.users)) < 5).mean())
    checks = [
        judged(
            "no_skill",
            beats("mean"),
            f"The model {'beats' if beats('mean') else 'does no better than'} always guessing the mean.",
            "Do not act on these recommendations.",
        ),
        Check(
            "personal",
            "passed" if is_personal else "note",
            "Tastes add to the offsets."
            if is_personal
            else "Tastes add little to the offsets, so most people get much the same list.",
        ),
        judged(
            "few_ratings",
            thin < 0.5,
            f"{percent(thin)} of the people have under 5 ratings.",
            "Their lists are mostly the items that everyone likes.",
        ),
        *[
            Check(
                "repeated_pairs", "note", f"Repeat ratings of an item by one person were averaged: {ratings.repeats:,}."
            )
        ]
        * bool(ratings.repeats),
        *[
            Check(
                "missing_codes",
                "warning",
                f"Values that look like codes for a gap were skipped: {ratings.coded:,}.",
                f"If they are real, add {mention('keep_codes', True)}.",
            )
        ]
        * bool(ratings.coded),
        *[
            Check(
                "off_scale",
                "warning",
                f"Left out {quoted(ratings.off_scale)}: not on the items' scale.",
                f"To choose the items, give {mention('columns')}.",
            )
        ]
        * bool(ratings.off_scale),
        *[
            Check(
                "nothing_unrated",
                "warning",
                "Everyone has rated every item, so there is nothing to recommend.",
                f"If a value means unrated, give it to {mention('missing_values')}.",
            )
        ]
        * advice.is_empty(),
        *(
            Check(note.code, "warning", note.text, note.advice)
            for note in table.notes
            if note.warning and note.column in (None, *ratings.columns.values(), *ratings.items)
        ),
        Check(
            "holds_rows",
            "note",
            "The model file holds every person's ID and tastes.",
            "Share it only as you would share the data.",
        ),
    ]
    people = (
        advice.filter(pl.col("rank") <= 3)
        .group_by("user", maintain_order=True)
        .agg("item", pl.col("prediction").first())
        .head(_SHOWN_PEOPLE)
    )
    lists = report_table(
        "recommendations",
        "A few people's top items",
        [("Person", str), ("Recommended", str), ("Predicted for the first", figure)],
        ((u, listing(items), p) for u, items, p in people.rows()),
        note="recommendations.csv has everyone's list.",
    )
    scores = ((title, rmse[name], float(np.abs(errors[name]).mean())) for name, title in _MODELS.items())
    quality: list[Block] = [
        Chart(
            "errors",
            "Error beside two baselines",
            "Shorter is better.",
            bars(list(_MODELS.values()), [rmse[name] for name in _MODELS], "RMSE on the ratings set aside", ",~r"),
        ),
        report_table(
            "errors",
            "Errors, as figures",
            [("Model", str), ("RMSE", lambda e: fixed(e, 3)), ("MAE", lambda e: fixed(e, 3))],
            scores,
            folded=True,
        ),
    ]
    shape = (
        "Each row is one rating: " + listing(f"{part} in {name!r}" for part, name in ratings.columns.items())
        if ratings.row_items is not None
        else "Each row is a person, and each number column an item"
    )
    done = [
        f"Read {count(table.rows_read, 'row')} from {table.origin.name}. {shape}.",
        *(note.text for note in table.notes if not note.warning and note.column is None),
    ]
    methods = (
        "Each rating is modelled as the mean, plus offsets for the person and the item, plus the product of "
        f"their places on {count(settings.rank, 'dimension')}, fitted to the observed "
        f"ratings by alternating ridge regressions (penalty {figure(settings.penalty)}). The rank and penalties "
        "were chosen on held-out ratings, apart from those set aside for the error "
        "above. The final model uses every rating, so a prediction for a rated pair is closer than one for a "
        "new pair would be."
    )
    used = (
        list(ratings.columns.values())
        if ratings.row_items is not None
        else [name for name in table.columns if name in set(ratings.items)]
    )
    own = {
        "rank": settings.rank,
        "rmse": rmse["ours"],
        "baseline": rmse["mean"],
        "offsets_rmse": rmse["offsets"],
        "penalty": float(settings.penalty),
    }
    return Findings(
        study="recommend",
        title="Recommendations",
        source=table.origin.name,
        headline=headline,
        lead=[lead],
        highlights=[
            (f"{len(cells):,}", "ratings"),
            (f"{len(ratings.users):,}", "people"),
            (f"{len(ratings.items):,}", "items"),
            (str(settings.rank), "dimensions of taste"),
        ],
        summary=summary_of(checks, table.rows_read, ratings.rows_used, used, own),
        checks=checks,
        sections=[
            Section("lists", "What to recommend", [lists]),
            Section("quality", "How good it is", quality),
            *_taste_sections(ratings, model),
            Section("checks", "Checks", [CheckList()]),
            Section("data", "What was done to the data", [Bullets(done)]),
            Section("methods", "Methods", [Text(methods)]),
        ],
        digest=[lead],
    )
