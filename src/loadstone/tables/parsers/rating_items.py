"""The columns that could be rating items, each with the answers that it shows."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import compress

import polars as pl

from loadstone.tables.parsers.rating_words import RatingScale, is_no_answer, point_key

Labels = tuple[tuple[float, str], ...]

MOST_SPELLINGS = 60
FEWEST_POINTS = 3  # that the items of a scale must show between them, for it to be guessed
MOST_STRAYS = 0.02  # low, because a common unknown word is more likely a point of some other scale


@dataclass
class RatingItem:
    """The answers in one column: each `text` with its number of rows."""

    position: int
    rows: Counter[str]
    gap_words: set[str]  # such as "None", which a scale may claim as a point

    def __post_init__(self) -> None:
        self.keys = {text: point_key(text) for text in self.rows}
        self.answers = [t for t, key in self.keys.items() if t not in self.gap_words and not is_no_answer(key)]

    def points_among(self, known: RatingScale | Mapping[str, object]) -> frozenset[str]:
        """The points that it shows, or none if too many answers are not `known`."""
        points = frozenset(key for key in self.keys.values() if key in known)
        strays = sum(self.rows[text] for text in self.answers if self.keys[text] not in known)
        allowed = max(1, MOST_STRAYS * self.rows.total()) if len(points) > FEWEST_POINTS else 0
        return points if strays <= allowed else frozenset()


def possible_items(levels: pl.DataFrame, labelled: Sequence[int]) -> list[RatingItem]:
    """The columns with few spellings, some of them words or bracketed, and those whose labels a model knows."""
    few = levels.group_by("column").len().filter(pl.col("len") <= MOST_SPELLINGS)["column"].to_list()
    rows = levels.filter(pl.col("column").is_in([*few, *labelled]) & ~pl.col("gap"))
    rows = rows.filter(pl.col("text").str.contains(r"\p{L}|[)\]]$").any().over("column"))
    grouped = rows.group_by("column", "text").agg(pl.col("rows").sum(), pl.col("no_value").any())
    by_column = grouped.sort("column", "text").group_by("column", maintain_order=True).agg("text", "rows", "no_value")
    items = []
    for position, texts, counts, are_gaps in by_column.iter_rows():
        items.append(
            RatingItem(position, Counter(dict(zip(texts, counts, strict=True))), set(compress(texts, are_gaps)))
        )
    return items
