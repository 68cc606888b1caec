"""Lists for the people in a new file, from their rows there and from what the model holds on them."""

from dataclasses import dataclass
from functools import partial

import numpy as np
import polars as pl

from loadstone.base.errors import DataError
from loadstone.blocks.rows import Array
from loadstone.numerics.completion.cells import ObservedCells
from loadstone.numerics.ranking.histories import Histories
from loadstone.prepare.variables import level_text
from loadstone.studies.recommend.lister import Lister
from loadstone.studies.recommend.model import RecommendModel
from loadstone.studies.recommend.ratings import codes_of, distinct_names
from loadstone.tables.table import Table


@dataclass(frozen=True, kw_only=True)
class NewLists:
    """The lists, and counts of what the model had not met."""

    recommendations: pl.DataFrame
    n_people: int
    n_new_people: int
    n_new_items: int  # rows whose item the model does not know
    n_returns: int
    n_off_scale: int  # ratings outside the model's range, which count as blank


def is_wide(model: RecommendModel, table: Table) -> bool:
    """Whether the new file has a row per person, as the model's own had."""
    has_no_pairs = model.lister is not None and model.layout is None and not table.find(model.item_column)
    return has_no_pairs and any(map(table.find, model.items))


def people_of(model: RecommendModel, table: Table) -> pl.Series:
    """Each row's person. Those of a wide table without names are all new."""
    if table.find(model.user_column):
        return level_text(table.values(model.user_column))
    return "new row " + table.row_numbers.cast(pl.String)


def _numbers(table: Table, name: str) -> Array:
    if table.columns[table.find(name) or name].kind not in ("number", "boolean", "empty"):
        raise DataError(f"The ratings in {name!r} are not numbers. Correct them, or leave the column out.")
    return table.values(name).cast(pl.Float64).to_numpy()


def _events(model: RecommendModel, is_by_person: bool, table: Table) -> pl.DataFrame:
    """Each rating or purchase in some rows: its `user`, `item` code, `value` (NaN for none), `time` and `is_return`."""
    who, layout = people_of(model, table), model.layout
    rows = pl.DataFrame({"user": who}).with_columns(item=-1, value=np.nan, time=0.0, is_return=False)
    if is_by_person:
        named = [(code, name) for code, name in enumerate(model.items) if table.find(name)]
        rated = (rows.with_columns(item=code, value=_numbers(table, name)).drop_nans("value") for code, name in named)
        # The first part stands for people who have rated nothing.
        return pl.concat([rows.with_columns(item=-2), *rated]).drop_nulls("user")
    what, rating = table.values(model.item_column), layout.rating if layout else "rating"
    rows = rows.with_columns(item=np.where(what.is_null(), -2, codes_of(what, model.items)))
    if model.fit is None:
        rows = rows.with_columns(value=model.rating_range[0])
    elif rating and table.find(rating):
        rows = rows.with_columns(value=_numbers(table, rating))
    if layout:
        rows = rows.with_columns(time=layout.times(table), is_return=layout.is_return(table))
    return rows.drop_nulls("user")


def _merged(stored: Histories, known: Array, new: Histories) -> Histories:
    """The new histories, after the stored ones of the people with these codes. A new rating replaces the old."""
    place_of = np.full(stored.cells.shape[0], -1)
    place_of[known[known >= 0]] = np.flatnonzero(known >= 0)
    users, n_items = place_of[stored.cells.rows], new.cells.shape[1]
    old = users >= 0
    keys = np.r_[new.cells.rows * n_items + new.cells.columns, users[old] * n_items + stored.cells.columns[old]]
    pairs, firsts = np.unique(keys, return_index=True)
    values = np.r_[new.cells.values, stored.cells.values[old]][firsts]
    # Stored times are at most 0. An item that they had before keeps its place.
    times = np.r_[np.unique(new.times, return_inverse=True)[1] + 1.0, stored.times[old]]
    earliest = np.full(len(pairs), np.inf)
    np.minimum.at(earliest, pairs.searchsorted(keys), times)
    return Histories(ObservedCells(*np.divmod(pairs, n_items), values, new.cells.shape), earliest)


def lists_for(model: RecommendModel, lister: Lister, table: Table) -> NewLists:
    events = pl.concat(table.partitions.collect(partial(_events, model, is_wide(model, table))))
    names = distinct_names(events["user"])
    users, known = codes_of(events["user"], names), codes_of(pl.Series(names, dtype=pl.String), model.users)
    items, values, times, is_return = (events[name].to_numpy() for name in ("item", "value", "time", "is_return"))
    is_off_scale = (values < model.rating_range[0]) | (values > model.rating_range[1])
    is_usable, is_rated = (items >= 0) & ~is_return, ~np.isnan(values) & ~is_off_scale

    def histories_of(rows: Array, values: Array) -> Histories:
        cells = ObservedCells(users[rows], items[rows], values[rows], (len(names), len(model.items)))
        return _merged(lister.histories, known, Histories.of_events(cells, times[rows]))

    rated = histories_of(is_usable & is_rated, values)
    # A row with no rating asks for a prediction. It counts as a liked item only where nothing else is known.
    is_all_we_have = (np.diff(rated.starts) == 0)[users] & ~is_off_scale
    histories = histories_of(
        is_usable & (is_rated | is_all_we_have), np.where(is_rated, values, lister.ranker.scale.liked)
    )
    tastes = model.fit.fold_in(rated.cells, lister.rating_settings) if model.fit and lister.rating_settings else None
    return NewLists(
        recommendations=lister.recommendations(histories, names, model.items, tastes, model.rating_range),
        n_people=len(names),
        n_new_people=int((known < 0).sum()),
        n_new_items=int((items == -1).sum()),
        n_returns=int(is_return.sum()),
        n_off_scale=int(is_off_scale.sum()),
    )
