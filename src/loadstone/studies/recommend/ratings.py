"""Ratings or purchases from a long table (who, what, any rating) or a wide one (a row per person)."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import polars as pl

from loadstone.base.errors import DataError, OptionError
from loadstone.base.formatting import percent
from loadstone.base.mentions import mention
from loadstone.base.words import count, fold
from loadstone.blocks.rows import Array
from loadstone.numerics.completion.cells import ObservedCells
from loadstone.numerics.ranking.histories import Histories
from loadstone.prepare.variables import level_text, variable_of
from loadstone.schema.columns.facts import ColumnFacts, describe_columns
from loadstone.schema.columns.missing_codes import missing_codes
from loadstone.schema.columns.roles import CONSTANT, MOSTLY_BLANK, roles_of
from loadstone.schema.detection.purchases import EventColumns, event_columns
from loadstone.schema.detection.ratings import person_column
from loadstone.studies.recommend.spec import RecommendOptions
from loadstone.tables.table import Table, is_case_coded

FEWEST_RATINGS = 30


@dataclass(frozen=True, kw_only=True)
class Ratings:
    """A table's ratings. Users and items are numbered in order of their names, so the file's order changes nothing."""

    users: list[str]
    items: list[str]
    cells: ObservedCells
    times: Array  # of each cell
    layout: EventColumns | None  # if a row is one rating or purchase, not one person
    columns: dict[str, str]  # "user", "item" and "rating", as far as the table has them
    row_users: Array  # of each table row, or -1
    rows_used: int
    n_missing_codes: int  # values that were codes for a gap
    n_returns: int = 0  # rows that undo a purchase
    descriptions: dict[str, str] = field(default_factory=dict)  # of the items that have one
    n_repeats: int = 0  # ratings of a pair that was rated already
    off_scale: Sequence[str] = ()  # number columns of a wide table that are not ratings

    @property
    def is_long(self) -> bool:
        return self.layout is not None

    @property
    def is_rated(self) -> bool:
        """Whether the values say more than that a person had an item."""
        return bool(np.ptp(self.cells.values))

    def label(self, item: int) -> str:
        """An item as a report shows it."""
        return self.descriptions.get(self.items[item], self.items[item])

    @property
    def histories(self) -> Histories:
        return Histories(self.cells, self.times)


def codes_of(values: pl.Series, names: list[str] | tuple[str, ...]) -> Array:
    """Each value's place among the names, or -1. Letter case is set aside unless the names are codes that use it."""
    known = pl.DataFrame({"name": pl.Series(names, dtype=pl.String)})
    key = str if known.select(is_case_coded(pl.col("name"))).item() else fold
    text, exact = level_text(values), {name: place for place, name in enumerate(names)}
    places = {key(name): place for name, place in exact.items()}
    seen = text.drop_nulls().unique().to_list()
    codes = [exact.get(each, places.get(key(each), -1)) for each in seen]
    return text.replace_strict(seen, codes, default=-1, return_dtype=pl.Int64).to_numpy()


def distinct_names(values: pl.Series) -> list[str]:
    """The distinct names, sorted. Reading has already given each one spelling."""
    return sorted(level_text(values).drop_nulls().unique().sort(), key=fold)


def _rating_values(table: Table, facts: dict[str, ColumnFacts], options: RecommendOptions) -> tuple[list[Array], int]:
    """These columns as numbers, and how many of their values were codes for a gap."""
    codes = {} if options.keep_codes else missing_codes(table, facts)
    columns = [
        np.where(table.values(name).is_null(), np.nan, 1.0)
        if column.is_tick_box
        else variable_of(table, name, "number", column, gap_codes=codes.get(name, ())).encode(table)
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


def _descriptions(table: Table, layout: EventColumns, items: list[str], row_items: Array) -> dict[str, str]:
    """Each item's commonest description."""
    if not layout.description:
        return {}
    rows = pl.DataFrame({"item": row_items, "text": table.values(layout.description)}).drop_nulls()
    counted = rows.filter(pl.col("item") >= 0).group_by("item", "text").len().sort("len", "text")
    return {items[item]: text for item, text, _ in counted.rows()}


def _from_long(table: Table, facts: dict[str, ColumnFacts], layout: EventColumns, options: RecommendOptions) -> Ratings:
    """The ratings or purchases of a table with a row for each, in the table's order and with any repeats."""
    values, n_missing_codes = np.ones(len(table)), 0
    if rating := layout.rating:
        if table.columns[rating].kind not in ("number", "boolean"):
            not_numbers = f"The ratings in {rating!r} are not numbers. Name another column with {mention('rating')}."
            raise DataError(table.problems.get(rating, not_numbers))
        (values,), n_missing_codes = _rating_values(table, {rating: facts[rating]}, options)
    who, what, is_return = table.values(layout.user), table.values(layout.item), layout.is_return(table)
    counts = ~np.isnan(values) & ~is_return
    users, items = (
        distinct_names(who.filter(counts)),
        distinct_names(what.filter(counts & who.is_not_null().to_numpy())),
    )
    row_users, row_items = codes_of(who, users), codes_of(what, items)
    rows = np.flatnonzero((row_users >= 0) & (row_items >= 0) & counts)
    return Ratings(
        users=users,
        items=items,
        cells=ObservedCells(row_users[rows], row_items[rows], values[rows], (len(users), len(items))),
        times=layout.times(table)[rows],
        layout=layout,
        columns={"user": layout.user, "item": layout.item} | ({"rating": rating} if rating else {}),
        row_users=row_users,
        rows_used=len(rows),
        n_missing_codes=n_missing_codes,
        n_returns=int(is_return.sum()),
        descriptions=_descriptions(table, layout, items, row_items),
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
    users = distinct_names(who)
    row_users = codes_of(who, users)
    rated = {name: np.flatnonzero(~np.isnan(column) & (row_users >= 0)) for name, column in by_item.items()}
    rows = np.concatenate([np.empty(0, np.int64), *rated.values()])
    items = np.repeat(np.arange(len(rated)), list(map(len, rated.values())))
    values = np.concatenate([np.empty(0), *(column[rated[name]] for name, column in by_item.items())])
    return Ratings(
        users=users,
        items=list(by_item),
        cells=ObservedCells(row_users[rows], items, values, (len(users), len(by_item))),
        times=np.zeros(len(values)),
        layout=None,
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
    given = {"user": options.user, "item": options.item, "rating": options.rating}
    layout = event_columns(table, facts, given, options, needs_rating=options.lists == "rating")
    ratings = _from_long(table, facts, layout, options) if layout else _from_wide(table, facts, options)
    n_users, n_items, values = len(ratings.users), len(ratings.items), ratings.cells.values
    histories = Histories.of_events(ratings.cells, ratings.times)
    n_pairs = len(histories.cells)
    if n_pairs < FEWEST_RATINGS or min(n_users, n_items) < 3:
        noun = "purchase" if layout and not layout.rating else "rating"
        raise DataError(
            f"{table.origin.name} gives {count(n_pairs, noun)} by {count(n_users, 'person', 'people')} "
            f"of {count(n_items, 'item')}. It takes {FEWEST_RATINGS}, and 3 of each. "
            f"Check {mention('user')}, {mention('item')} and {mention('rating')}."
        )
    if options.lists == "rating" and not np.ptp(histories.cells.values):
        raise DataError(
            f"{mention('lists', 'rating')} needs ratings that vary. Leave it out, or give {mention('rating')}."
        )
    is_full = n_pairs == n_users * n_items
    if is_full and not options.keep_codes and values.min() == 0 and np.mean(values == 0) > 0.3 and values.max() > 1:
        raise DataError(
            f"No rating is blank and {percent(np.mean(values == 0))} are 0. If 0 means unrated, add "
            f"{mention('missing_values', 0)}. If it is a rating, add {mention('keep_codes', True)}."
        )
    return replace(ratings, cells=histories.cells, times=histories.times, n_repeats=len(values) - n_pairs)
