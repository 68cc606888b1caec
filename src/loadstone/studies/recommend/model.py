"""Saved tastes. This model holds every person's ID, their items and their place on each dimension."""

import msgspec
import numpy as np
import polars as pl

from loadstone.blocks.rows import Array
from loadstone.numerics.completion.fit import LowRankModel
from loadstone.schema.detection.purchases import EventColumns
from loadstone.studies.common.preparation import labels_column
from loadstone.studies.outcome import Outcome
from loadstone.studies.recommend.lister import Lister
from loadstone.studies.recommend.ratings import codes_of
from loadstone.studies.spec import ApplyOptions
from loadstone.tables.table import Column, Table

BASES = ["person and item", "the item only: new person", "the person only: new item", "the overall mean: both new"]


class RecommendModel(msgspec.Struct, frozen=True, kw_only=True):
    """A low-rank model of any ratings and a way to make lists, with the names of their people and items."""

    user_column: str
    item_column: str
    users: tuple[str, ...]
    items: tuple[str, ...]
    fit: LowRankModel | None  # purchases have none
    rating_range: tuple[float, float] = msgspec.field(name="ends")
    lister: Lister | None = None  # format 1 has none
    layout: EventColumns | None = None  # of a long table
    readings: tuple[Column, ...] = ()  # of the further columns that lists use

    def __post_init__(self) -> None:
        n, m = len(self.users), len(self.items)
        if self.lister:
            self.lister.check((n, m), self.fit is not None)
        if self.fit is None:
            if self.lister is None:
                raise ValueError("it has neither factors nor lists")
            return
        rank = self.fit.row_factors.shape[-1:]
        shapes = (
            self.fit.row_offsets.shape,
            self.fit.column_offsets.shape,
            self.fit.row_factors.shape,
            self.fit.column_factors.shape,
        )
        if shapes != ((n,), (m,), (n, *rank), (m, *rank)) or not (n and m and rank):
            raise ValueError("its factors do not match its people and items")

    @property
    def format_version(self) -> int:
        return 2 if self.lister else 1

    @property
    def id(self) -> None:
        return None

    @property
    def columns(self) -> list[Column]:
        return [Column(self.user_column, "text"), Column(self.item_column, "text"), *self.readings]

    def predict(self, users: Array, items: Array) -> Array:
        """The predicted ratings of these pairs of codes, where -1 is a new person or item."""
        assert self.fit
        return np.clip(self.fit.predict(users, items), *self.rating_range)

    def pair_results(self, table: Table) -> pl.DataFrame:
        """Each row's predicted rating, and what it rests on."""
        who, what = table.values(self.user_column), table.values(self.item_column)
        users, items, is_blank = codes_of(who, self.users), codes_of(what, self.items), who.is_null() | what.is_null()
        results = [
            pl.Series("prediction", self.predict(users, items)),
            labels_column(BASES, (users < 0) + 2 * (items < 0), "based_on"),
        ]
        reasons = pl.Series("left_out", [None, "its person or item is blank"]).gather(is_blank.cast(pl.UInt8))
        return pl.DataFrame([*(column.set(is_blank, None) for column in results), reasons])

    def apply(self, table: Table, options: ApplyOptions) -> Outcome:
        from loadstone.studies.recommend.scoring import score_rows  # which imports this module

        return score_rows(self, table)
