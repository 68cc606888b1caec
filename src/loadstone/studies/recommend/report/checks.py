"""The checks on a model of ratings, and on the ratings themselves."""

from collections.abc import Iterator

import numpy as np

from loadstone.base.checks import Check
from loadstone.base.formatting import percent
from loadstone.base.words import quoted
from loadstone.studies.common.check_types import HOLDS_ROWS, MISSING_CODES, NO_SKILL
from loadstone.studies.common.data_checks import note_checks
from loadstone.studies.recommend.check_types import FEW_RATINGS, NOTHING_UNRATED, OFF_SCALE, PERSONAL, REPEATED_PAIRS
from loadstone.studies.recommend.fit import RecommenderFit


def recommendation_checks(fit: RecommenderFit) -> Iterator[Check]:
    ratings = fit.ratings
    if fit.evaluation.beats("mean"):
        yield NO_SKILL.passed("The model beats always guessing the mean.")
    else:
        yield NO_SKILL.warning(
            "The model does no better than always guessing the mean.", "Do not act on these recommendations."
        )
    if fit.evaluation.is_personal:
        yield PERSONAL.passed("Tastes add to the offsets.")
    else:
        yield PERSONAL.note("Tastes add little to the offsets, so most people get much the same list.")
    share_with_few = float((np.bincount(ratings.cells.rows, minlength=len(ratings.users)) < 5).mean())
    yield FEW_RATINGS.judge(share_with_few < 0.5, f"{percent(share_with_few)} of the people have under 5 ratings.")
    if ratings.n_repeats:
        yield REPEATED_PAIRS.note(f"Repeat ratings of an item by one person were averaged: {ratings.n_repeats:,}.")
    if ratings.n_missing_codes:
        yield MISSING_CODES.warning(f"Values that look like codes for a gap were skipped: {ratings.n_missing_codes:,}.")
    if ratings.off_scale:
        yield OFF_SCALE.warning(f"Left out {quoted(ratings.off_scale)}: not on the items' scale.")
    if fit.recommendations.is_empty():
        yield NOTHING_UNRATED.warning("Everyone has rated every item, so there is nothing to recommend.")
    yield from note_checks(
        note
        for note in fit.table.notes
        if note.warning and note.column in (None, *ratings.columns.values(), *ratings.items)
    )
    yield HOLDS_ROWS.note("The model file holds every person's ID and tastes.")
