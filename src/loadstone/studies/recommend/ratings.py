"""Ratings from a long table (who, what, rating) or a wide one (a row per person, a column per item)."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from loadstone.base.errors import DataError, OptionError
from loadstone.base.formatting import percent
from loadstone.base.mentions import mention
from loadstone.base.words import count, fold
from loadstone.blocks.rows import Array
from loadstone.numerics.completion.cells import ObservedCells
from loadstone.prepare.variables import level_text, variable_of
from loadstone.schema.columns.facts import ColumnFacts, describe_columns
from loadstone.schema.columns.missing_codes import missing_codes
from loadstone.schema.columns.roles import CONSTANT, MOSTLY_BLANK, roles_of
from loadstone.schema.detection.ratings import long_columns, person_column
from loadstone.studies.recommend.spec import RecommendOptions
from loadstone.tables.table import Table, is_case_coded

FEWEST_RATINGS = 30


@dataclass(frozen=True, kw_only=True)
class Ratings:
    """A table's ratings. Users and items are numbered in order of their names, so the file's order changes nothing."""

    users: list[str]
    items: list[str]
    cells: ObservedCells
    is_long: bool  # a row is one rating, not one person
    columns: dict[str, str]  # "user", "item" and "rating", as far as the table has them
    row_users: Array  # of each table row, or -1
    rows_used: int
    n_missing_codes: int  # values that were codes for a gap
    n_repeats: int = 0  # ratings of a pair that was rated already
    off_scale: Sequence[str] = ()  # number columns of a wide table that are not ratings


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
    """The distinct names, sorted. Reading has already given each one spelling."""
    return sorted(level_text(values).drop_nulls().unique().sort(), key=fold)


def _rating_values(table: Table, facts: dict[str, ColumnFacts], options: RecommendOptions) -> tuple[list[Array], int]:
    """These columns as numbers, and how many of their values were codes for a gap."""
    codes = {} if options.keep_codes else missing_codes(table, facts)
    columns = [
        variable_of(table, name, "number", column, gap_codes=codes.get(name, ())).encode(table)
        for name, column in facts.items()
    ]
    n_ratings = sum(int((~np.isnan(column)).sum()) for column in columns)
    return columns, sum(column.known for column in facts.values()) - n_ratings


def _off_scale(columns: list[Array]) -> list[int]:
    """Columns such as age, whose typical value is well outside the scale that the rest share."""
    if len(columns) < 3:
        return []
    lows, middles, highs = np.transpose([np.nanquantile(column, [0, 0.5, 1]) for column in columns])
    low, high = np.quantile(lows, 0.3, method="higher"), np.quantile(highs, 0.7, method="lower")
    return np.flatnonzero(np.abs(middles - (low + high) / 2) > high - low).tolist() if high > low else []


def _from_long(
    table: Table, facts: dict[str, ColumnFacts], columns: dict[str, str], options: RecommendOptions
) -> Ratings:
    """The ratings of a table with a row for each, in the table's order and with any repeats."""
    rating = columns["rating"]
    if table.columns[rating].kind not in ("number", "boolean"):
        not_numbers = f"The ratings in {rating!r} are not numbers. Name another column with {mention('rating')}."
        raise DataError(table.problems.get(rating, not_numbers))
    (values,), n_missing_codes = _rating_values(table, {rating: facts[rating]}, options)
    who, what, is_rated = table.values(columns["user"]), table.values(columns["item"]), ~np.isnan(values)
    users, items = _distinct(who.filter(is_rated)), _distinct(what.filter(is_rated))
    row_users, row_items = codes_of(who, users), codes_of(what, items)
    rows = np.flatnonzero((row_users >= 0) & (row_items >= 0) & is_rated)
    return Ratings(
        users=users,
        items=items,
        cells=ObservedCells(row_users[rows], row_items[rows], values[rows], (len(users), len(items))),
        is_long=True,
        columns=columns,
        row_users=row_users,
        rows_used=len(rows),
        n_missing_codes=n_missing_codes,
    )


def _from_wide(table: Table, facts: dict[str, ColumnFacts], options: RecommendOptions) -> Ratings:
    """The ratings of a table with a column for each item, item by item and with any repeats."""
    roles = roles_of(table, options, "prediction|top_item")
    user = table.require([options.user], "user")[0] if options.user else person_column(facts, roles.id)

    def is_item(name: str) -> bool:
        # An item that few have rated, or that all rated alike, is still an item.
        is_usable = name in roles.used or roles.left_out[name].startswith((MOSTLY_BLANK, CONSTANT))
        return is_usable and facts[name].kind == "number" and name != user

    names = sorted(filter(is_item, facts), key=fold)
    columns, n_missing_codes = _rating_values(table, {name: facts[name] for name in names}, options)
    off_scale = [] if options.columns else [names[i] for i in _off_scale(columns)]
    by_item = {name: column for name, column in zip(names, columns, strict=True) if name not in off_scale}
    who = table.values(user) if user else "row " + table.row_numbers.cast(pl.String)
    users = _distinct(who)
    row_users = codes_of(who, users)
    rated = {name: np.flatnonzero(~np.isnan(column) & (row_users >= 0)) for name, column in by_item.items()}
    rows = np.concatenate([np.empty(0, np.int64), *rated.values()])
    items = np.repeat(np.arange(len(rated)), list(map(len, rated.values())))
    values = np.concatenate([np.empty(0), *(column[rated[name]] for name, column in by_item.items())])
    return Ratings(
        users=users,
        items=list(by_item),
        cells=ObservedCells(row_users[rows], items, values, (len(users), len(by_item))),
        is_long=False,
        columns={"user": user} if user else {},
        row_users=row_users,
        rows_used=len(np.unique(rows)),
        n_missing_codes=n_missing_codes,
        off_scale=off_scale,
    )


def ratings_of(table: Table, options: RecommendOptions) -> Ratings:
    """The table's ratings, one for each pair and sorted by person. It raises if they are too few to learn from."""
    if options.weight:
        raise OptionError(f"{mention('weight')} has no meaning for ratings. Leave it out.", "weight")
    excluded = table.require(options.exclude, "exclude")
    facts = {name: column for name, column in describe_columns(table).items() if name not in excluded}
    columns = long_columns(table, facts, {"user": options.user, "item": options.item, "rating": options.rating})
    ratings = _from_long(table, facts, columns, options) if columns else _from_wide(table, facts, options)
    n_users, n_items, values = len(ratings.users), len(ratings.items), ratings.cells.values
    pairs, pair_of = np.unique(ratings.cells.rows * n_items + ratings.cells.columns, return_inverse=True)
    if len(pairs) < FEWEST_RATINGS or min(n_users, n_items) < 3 or not np.ptp(values):
        raise DataError(
            f"{table.origin.name} gives {count(len(pairs), 'rating')} by {count(n_users, 'person', 'people')} "
            f"of {count(n_items, 'item')}. It takes {FEWEST_RATINGS} that vary, and 3 of each. "
            f"Check {mention('user')}, {mention('item')} and {mention('rating')}."
        )
    is_full = len(pairs) == n_users * n_items
    if is_full and not options.keep_codes and values.min() == 0 and np.mean(values == 0) > 0.3 and values.max() > 1:
        raise DataError(
            f"No rating is blank and {percent(np.mean(values == 0))} are 0. If 0 means unrated, add "
            f"{mention('missing_values', 0)}. If it is a rating, add {mention('keep_codes', True)}."
        )
    means = np.bincount(pair_of, values) / np.bincount(pair_of)
    cells = ObservedCells(*np.divmod(pairs, n_items), means, (n_users, n_items))
    return replace(ratings, cells=cells, n_repeats=len(values) - len(pairs))
