"""The checks on distances."""

import numpy as np

from loadstone.base.checks import Check
from loadstone.base.formatting import percent, ratio
from loadstone.base.words import listing
from loadstone.studies.distances.check_types import BLANK_PAIRS, OVERLAPPING_COLUMNS, PARTIAL_PAIRS
from loadstone.studies.distances.pairs import Distances

_NEARLY_COPIES, _MOST_CORRELATED, _FEWEST_ROWS = 0.9, 300, 10


def pair_checks(distances: Distances) -> list[Check]:
    """What gaps have done to the pairs."""
    _, second, values = distances.listed
    checks = [BLANK_PAIRS.passed("Every pair has a distance.")]
    if (blank := np.isnan(values)).any():
        worst = distances.names.gather(second[blank]).alias("unit").value_counts()
        names = worst.filter(worst["count"] == worst["count"].max())["unit"].sort()
        why = f"under {percent(distances.metric.coverage)} of the columns in common"
        if distances.metric.name == "cosine":
            why += ", or a row of zeros"
        text = f"The distance is blank for {percent(blank.mean())} of the pairs, which have {why}."
        checks = [BLANK_PAIRS.warning(f"{text} It is most often so for {listing(names, most=5)}.")]
    if distances.n_partial:
        share = percent(distances.n_partial / (~blank).sum())
        checks.append(PARTIAL_PAIRS.note(f"Of the distances, {share} rest on only the columns that both units have."))
    return checks


def overlap_checks(distances: Distances) -> list[Check]:
    numbers = distances.values[:20_000, ~distances.metric.is_category]
    if (
        distances.metric.name == "mahalanobis"
        or not 1 < numbers.shape[1] <= _MOST_CORRELATED
        or len(numbers) < _FEWEST_ROWS
    ):
        return []
    centred, known = np.ma.masked_invalid(numbers).anom(axis=0).filled(0), ~np.isnan(numbers)
    squares = (centred**2).T @ known
    correlations = np.triu(centred.T @ centred / np.sqrt(np.maximum(squares * squares.T, 1e-300)), 1)
    correlations *= known.T.astype(float) @ known >= _FEWEST_ROWS
    a, b = np.unravel_index(np.abs(correlations).argmax(), correlations.shape)
    if abs(correlations[a, b]) < _NEARLY_COPIES:
        return [OVERLAPPING_COLUMNS.passed("No two columns are nearly copies of each other.")]
    pair = f"{distances.columns[a]!r} and {distances.columns[b]!r}"
    return [OVERLAPPING_COLUMNS.note(f"{pair} correlate {ratio(correlations[a, b])}, so what they share counts twice.")]
