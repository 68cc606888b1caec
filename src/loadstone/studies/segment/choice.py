"""`auto`: the method that suits the table, and a sentence that says why."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from loadstone.blocks.rows import Array
from loadstone.numerics.groups.evidence import NaturalGroups
from loadstone.numerics.groups.stability import agreement
from loadstone.studies.segment.methods.base import Method
from loadstone.studies.segment.points import Points
from loadstone.studies.segment.verdict import GroupTest

CANDIDATES = ("kmeans", "mixture", "density")
_FOLLOWS = 0.98  # of the rows that lie well inside a group; on its borders a model is the better judge
_SAME, _SURELY_SAME = 0.98, 0.995
_FEWEST_ROWS, _MOST_NUMBERS = 30, 80  # for a mixture
_FEWEST_CATEGORIES, _CATEGORY_SHARE = 3, 1 / 3
_THIN_SHARE, _MANY_THIN_ROWS = 0.6, 0.05  # a thin row has at most this share of its values


class MethodChoice(NamedTuple):
    name: str
    reason: str


_K_MEANS_FOLLOWS = MethodChoice(
    "kmeans", "k-means forms the segments, because it is the simplest method that follows the groups."
)


def _has_every_cluster(labels: Array, k: int) -> bool:
    return bool(np.bincount(labels, minlength=k).all())


def _mixture_reason(points: Points) -> str | None:
    """Why distances would serve these columns badly, if they would."""
    observations = points.observations
    n_numbers, n_categories = observations.numbers.shape[1], observations.codes.shape[1]
    if n_categories >= max(_FEWEST_CATEGORIES, _CATEGORY_SHARE * (n_numbers + n_categories)):
        if not n_numbers:
            return "the columns are categories, and a distance between those means little"
        return "many of the columns are categories, which numbers would drown in a distance"
    if (points.known_shares <= _THIN_SHARE).mean() > _MANY_THIN_ROWS and not points.space.reduction:
        return "many rows have large gaps, and it places them on their known values alone"
    return None


def _for_groups(method: Callable[[str], Method], groups: NaturalGroups, points: Points, can_mix: bool) -> MethodChoice:
    """The simplest method that gives the groups."""
    k, kmeans = groups.count, method("kmeans").sample_labels(groups.count)
    if agreement(groups.labels, kmeans) >= _SURELY_SAME and not _mixture_reason(points):
        return _K_MEANS_FOLLOWS
    mixture = method("mixture").sample_labels(k) if can_mix else None
    if mixture is not None and not _has_every_cluster(mixture, k):
        mixture = None
    best = kmeans if mixture is None else mixture
    observations = points.observations
    is_of_categories = mixture is not None and observations.codes.shape[1] > 2 * observations.numbers.shape[1]
    if (
        not is_of_categories
        and groups.core is not None
        and agreement(np.where(groups.core, groups.labels, -1), best) < _FOLLOWS
    ):
        return MethodChoice(
            "density",
            "The segments follow the rows' density, because the groups have shapes that centres and ellipses would "
            "cut across.",
        )
    if mixture is not None and (reason := _mixture_reason(points)):
        return MethodChoice("mixture", f"A mixture model forms the segments, because {reason}.")
    if mixture is not None and agreement(mixture, kmeans) < _SAME:
        return MethodChoice(
            "mixture",
            "A mixture model forms the segments, because it follows the groups more closely than k-means does.",
        )
    return _K_MEANS_FOLLOWS


def choose_method(method: Callable[[str], Method], test: GroupTest, points: Points, k: int | None) -> MethodChoice:
    """`method` sets up a method by name, `points` are the tested rows, and `k` is the number of segments if fixed."""
    can_mix = len(points) >= _FEWEST_ROWS and len(points.space.continuous) <= _MOST_NUMBERS
    if groups := test.natural:
        choice = _for_groups(method, groups, points, can_mix)
        if k in (None, groups.count) or choice.name == "kmeans":
            return choice
        if choice.name == "density" and k <= groups.count + 2:
            return choice
        if can_mix and _has_every_cluster(method("mixture").sample_labels(k), k):
            return MethodChoice(
                "mixture",
                "A mixture model forms the segments, because the groups are not round and alike, as k-means needs.",
            )
    elif (
        can_mix
        and (reason := _mixture_reason(points))
        and _has_every_cluster(method("mixture").sample_labels(k or 2), k or 2)
    ):
        return MethodChoice("mixture", f"A mixture model forms the segments, because {reason}.")
    return MethodChoice(
        "kmeans",
        "k-means forms the segments, because it gives a compact cut"
        + ("." if groups else " where there are no groups."),
    )
