"""Each factor as a scale: its items, its name and its reliability."""

import re
from collections import Counter
from dataclasses import dataclass

import numpy as np

from loadstone.base.words import sentence_case, shortened
from loadstone.blocks.rows import Array
from loadstone.numerics.factors.reliability import Reliability, reliability
from loadstone.schema.vocabulary import QUESTION_FILLER
from loadstone.studies.common.labels import override_labels

SALIENT = 0.3


@dataclass(frozen=True, kw_only=True)
class FactorScale:
    """The items that belong to one factor, scored as a scale."""

    code: str  # F1, F2, ...
    name: str
    items: Array  # positions, the strongest first
    signs: Array
    reliability: Reliability | None  # None under two items
    is_named: bool = False  # by the user

    @property
    def label(self) -> str:
        """What heads it in a table."""
        return f"{self.code}: {self.name}" if self.is_named else self.code


def salient_items(pattern: Array) -> list[Array]:
    """For each factor, the items that load most on it and saliently, the strongest first."""
    sizes = np.abs(pattern)
    ranked = (np.argsort(-column.round(9), kind="stable") for column in sizes.T)
    return [items[(sizes[items].argmax(axis=1) == f) & (sizes[items, f] >= SALIENT)] for f, items in enumerate(ranked)]


def _common_prefix(item_labels: list[str], others: list[str]) -> str:
    """The longest opening words that most of a factor's items share, and few others do."""

    def starts(label: str) -> list[str]:
        words = re.findall(r"[^\W\d_]+", label)
        return [" ".join(words[:n]) for n in range(1, len(words) + 1)]

    inside, outside = (
        Counter(start for label in labels for start in starts(label)) for labels in (item_labels, others)
    )
    shared = [start for start, n in inside.items() if n >= max(2, 0.6 * len(item_labels)) and outside[start] <= n / 2]
    shared = [start for start in shared if not QUESTION_FILLER.fullmatch(start)]
    return max(shared, key=len, default="")


def suggested_name(items: Array, labels: list[str]) -> str:
    """A name for a factor, from the labels of its items."""
    item_labels = [labels[i] for i in items]
    if not item_labels:
        return "No clear items"
    if start := _common_prefix(item_labels, [label for i, label in enumerate(labels) if i not in items]):
        return shortened(sentence_case(start), 40) if len(start) > 2 else f"{start} items"
    name = " and ".join(shortened(label, 28) for label in item_labels[:2])
    return sentence_case(name) if len(item_labels[0]) > 3 else name


def scales_of(pattern: Array, covariance: Array, labels: list[str], given: tuple[str, ...]) -> list[FactorScale]:
    scales, members = [], salient_items(pattern)
    names = override_labels(given, [suggested_name(items, labels) for items in members], "names", "factor", "factors")
    for f, items in enumerate(members):
        signs = np.where(pattern[items, f] < 0, -1, 1)
        consistency = reliability(covariance[np.ix_(items, items)], signs) if len(items) > 1 else None
        scales.append(
            FactorScale(
                code=f"F{f + 1}",
                name=names[f],
                items=items,
                signs=signs,
                reliability=consistency,
                is_named=f < len(given) and bool(given[f].strip()),
            )
        )
    return scales
