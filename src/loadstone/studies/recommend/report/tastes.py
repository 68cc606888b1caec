"""The sections on the dimensions of taste, and on similar items."""

import numpy as np

from loadstone.base.formatting import fixed, ratio
from loadstone.base.words import listing, shortened
from loadstone.blocks.rows import Array
from loadstone.findings.charts import colour
from loadstone.findings.model import Card, Cards, ReportTable, Section, Trait, report_table
from loadstone.studies.recommend.fit import RecommenderFit
from loadstone.studies.recommend.ratings import Ratings

_SHOWN_DIMENSIONS, _AT_EACH_END, _SIMILAR_ITEMS = 4, 4, 25


def _most_rated(ratings: Ratings) -> Array:
    """Items with enough ratings for their place to mean something, the most rated first."""
    counts = np.bincount(ratings.cells.columns, minlength=len(ratings.items))
    order = np.argsort(-counts, kind="stable")
    return order[counts[order] >= min(np.median(counts), 20)]


def _dimension_cards(names: list[str], factors: Array) -> list[Card]:
    cards = []
    for d, column in enumerate(factors.T[:_SHOWN_DIMENSIONS]):
        largest = np.abs(column).max()
        if largest < 1e-6 * np.abs(factors).max(initial=0) or not column.any():
            continue
        order = np.argsort(-column, kind="stable")
        ends = dict.fromkeys([*order[:_AT_EACH_END], *order[-_AT_EACH_END:]])
        traits = [Trait(names[i], fixed(column[i]), "", float(column[i] / largest)) for i in ends]
        title = f"From {shortened(traits[0].label, 30)} to {shortened(traits[-1].label, 30)}"
        reading = "People who like one end tend to dislike the other"
        cards.append(Card(str(d + 1), title, reading, colour(d), None, traits))
    return cards


def _similar_items(names: list[str], factors: Array) -> ReportTable:
    directions = factors / np.maximum(np.linalg.norm(factors, axis=1, keepdims=True), 1e-300)
    cosines = directions[:_SIMILAR_ITEMS] @ directions.T
    np.fill_diagonal(cosines, -2)  # no item is listed as like itself
    n_listed = min(3, len(names) - 1)
    rows = (
        (names[i], listing(names[j] for j in np.argsort(-row, kind="stable")[:n_listed]), row.max())
        for i, row in enumerate(cosines)
    )
    return report_table(
        "similar_items",
        "The most rated items, and those most like them",
        [("Item", str), ("Most similar", str), ("Closest similarity", ratio)],
        rows,
        note="Similar items are liked by the same people.",
    )


def pairing_sections(fit: RecommenderFit) -> list[Section]:
    """For purchases, where the most common items lead."""
    weights = fit.model.lister.ranker.weights if fit.model.lister else None
    if weights is None or fit.model.fit:
        return []
    items, label = _most_rated(fit.ratings)[:_SIMILAR_ITEMS], fit.ratings.label
    rows = (
        (label(item), "; ".join(label(other) for other in np.argsort(-row, kind="stable")[:3] if row[other] > 0))
        for item, row in zip(items, weights.by_target()[:, items].T.toarray(), strict=True)
    )
    headings = [("Item", str), ("Leads to", str)]
    table = report_table("similar_items", "The most chosen items, and those that each leads to most", headings, rows)
    return [Section("similar", "Items that go together", [table])]


def taste_sections(fit: RecommenderFit) -> list[Section]:
    """Both sections, or none if the model has no dimension of taste."""
    if fit.model.fit is None:
        return []
    items = _most_rated(fit.ratings)
    names, factors = [fit.ratings.label(item) for item in items], fit.model.fit.column_factors[items]
    cards = _dimension_cards(names, factors)
    if not cards:
        return []
    note = "The strongest dimensions, with the items at both ends. Items with few ratings are left out."
    return [
        Section("tastes", "Dimensions of taste", [Cards(cards, "Place", "", note)]),
        Section("similar", "Similar items", [_similar_items(names, factors)]),
    ]
