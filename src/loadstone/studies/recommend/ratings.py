"""Ratings from a long table (who, what, rating) or a wide one (a row per person, a column per item)."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from loadstone.base.errors import DataError, OptionError
from loadstone.base.formatting import percent
from loadstone.base.mentions import mention
from loadstone.base.words import count, fold
from loadstone.blocks.rows import Array
from loadstone.numerics.completion.cells import ObservedCells
from loadstone.prepare.variables import level_text, variable_of
from loadstone.schema.column_facts import ColumnFacts, describe_columns
from loadstone.schema.missing_codes import missing_codes
from loadstone.schema.rating_columns import long_columns, person_column
from loadstone.studies.common.preparation import roles_of
from loadstone.studies.recommend.spec import RecommendOptions
from loadstone.tables.table import Table, is_case_coded

FEWEST_RATINGS = 30


@dataclass(frozen=True)
class Ratings:
    """Users and items are numbered in order of their names, so the file's order changes nothing."""

    users: list[str]
    items: list[str]
    cells: ObservedCells
    columns: dict[str, str]  # "user", "item" and "rating", as far as the table has them
    row_users: Array  # of each table row, or -1
    row_items: Array | None  # None for a wide table
    repeats: int  # ratings of a pair that was rated already
    coded: int  # values that were codes for a gap
    rows_used: int
    off_scale: list[str]  # number columns of a wide table that are not ratings


def codes_of(values: pl.Series, names: list[str] | tuple[str, ...]) -> Array:
    """Each value's place among the names, or -1. Letter case is set aside unless the names are codes that use it."""
    known = pl.DataFrame({"name": pl.Series(names, dtype=pl.String)})
    key = str if known.select(is_case_coded(pl.col("name"))).item() else fold
    text, exact = level_text(values), {name: place for place, name in enumerate(names)}
    places = {key(name): place for name, place in exact.items()}
    seen = text.drop_nulls().unique().to_list()
    codes = [exact.get(each, places.get(key(each), -1)) for each in seen]
    return text.replace_strict(seen, codes, default=-1, return_dtype=pl.Int64).to_numpy()


def _distinct(values: pl.Series) -> list[str]:
    """Reading has already given each name one spelling."""
    return sorted(level_text(values).drop_nulls().unique().sort(), key=fold)


def _values(table: Table, clues: dict[str, ColumnFacts], options: RecommendOptions) -> tuple[list[Array], int]:
    codes = {} if options.keep_codes else missing_codes(table, clues)
    columns = [
        variable_of(table, name, "number", about, gap_codes=codes.get(name, ())).encode(table)
        for name, about in clues.items()
    ]
    return columns, sum(about.known for about in clues.values()) - sum(
        int((~np.isnan(column)).sum()) for column in columns
    )


def _off_scale(columns: list[Array]) -> list[int]:
    """Columns such as age, whose typical value is well outside the scale that the rest share."""
    if len(columns) < 3:
        return []
    lows, middles, highs = np.transpose([np.nanquantile(column, [0, 0.5, 1]) for column in columns])
    low, high = np.quantile(lows, 0.3, method="higher"), np.quantile(highs, 0.7, method="lower")
    return np.flatnonzero(np.abs(middles - (low + high) / 2) > high - low).tolist() if high > low else []


def ratings_of(table: Table, options: RecommendOptions) -> Ratings:
    if options.weight:
        raise OptionError(f"{mention('weight')} has no meaning for ratings. Leave it out.", "weight")
    excluded, off_scale = table.require(options.exclude, "exclude"), []
    clues = {name: about for name, about in describe_columns(table).items() if name not in excluded}
    if columns := long_columns(table, clues, {"user": options.user, "item": options.item, "rating": options.rating}):
        rating = columns["rating"]
        if table.columns[rating].kind not in ("number", "boolean"):
            raise DataError(
                table.problems.get(
                    rating, f"The ratings in {rating!r} are not numbers. Name another column with {mention('rating')}."
                )
            )
        (values,), coded = _values(table, {rating: clues[rating]}, options)
        who, what = table.values(columns["user"]), table.values(columns["item"])
        users, items = _distinct(who.filter(~np.isnan(values))), _distinct(what.filter(~np.isnan(values)))
        row_users, row_items = codes_of(who, users), codes_of(what, items)
        kept = np.flatnonzero((row_users >= 0) & (row_items >= 0) & ~np.isnan(values))
        rows, places, values, used = row_users[kept], row_items[kept], values[kept], len(kept)
    else:
        roles = roles_of(table, options, "prediction|top_item")
        user = table.require([options.user], "user")[0] if options.user else person_column(clues, roles.id)
        # An item that few have rated, or that all rated alike, is still an item.
        is_item = {
            name: name in roles.used or roles.left_out[name].startswith(("it is blank in", "it holds only one"))
            for name in clues
        }
        items = sorted(
            (name for name, about in clues.items() if is_item[name] and about.kind == "number" and name != user),
            key=fold,
        )
        who = table.values(user) if user else "row " + table.row_numbers.cast(pl.String)
        users, columns, row_items = _distinct(who), {"user": user} if user else {}, None
        by_item, coded = _values(table, {name: clues[name] for name in items}, options)
        off_scale = [] if options.columns else [items[i] for i in _off_scale(by_item)]
        by_item = [column for name, column in zip(items, by_item, strict=True) if name not in off_scale]
        items, row_users = [name for name in items if name not in off_scale], codes_of(who, users)
        known = [np.flatnonzero(~np.isnan(column) & (row_users >= 0)) for column in by_item]
        rated = np.concatenate([np.empty(0, np.int64), *known])
        rows, places, used = (
            row_users[rated],
            np.repeat(np.arange(len(items)), list(map(len, known))),
            len(np.unique(rated)),
        )
        values = np.concatenate([np.empty(0), *(column[own] for column, own in zip(by_item, known, strict=True))])
    pairs, pair_of = np.unique(rows * len(items) + places, return_inverse=True)
    if len(pairs) < FEWEST_RATINGS or min(len(users), len(items)) < 3 or not np.ptp(values):
        raise DataError(
            f"{table.origin.name} gives {count(len(pairs), 'rating')} by {count(len(users), 'person', 'people')} "
            f"of {count(len(items), 'item')}. It "
            f"takes {FEWEST_RATINGS} that vary, and 3 of each. Check {mention('user')}, {mention('item')} and {mention('rating')}."
        )
    is_full = len(pairs) == len(users) * len(items)
    if is_full and not options.keep_codes and values.min() == 0 and np.mean(values == 0) > 0.3 and values.max() > 1:
        raise DataError(
            f"No rating is blank and {percent(np.mean(values == 0))} are 0. If 0 means unrated, add "
            f"{mention('missing_values', 0)}. If it is a rating, add {mention('keep_codes', True)}."
        )
    cells = ObservedCells(
        *np.divmod(pairs, len(items)), np.bincount(pair_of, values) / np.bincount(pair_of), (len(users), len(items))
    )
    return Ratings(users, items, cells, columns, row_users, row_items, len(values) - len(pairs), coded, used, off_scale)
