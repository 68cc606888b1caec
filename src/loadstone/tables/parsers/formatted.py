"""Reads the text columns that a plain cast cannot: money, dates, yes/no and categories."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import polars as pl

from loadstone.base.errors import DataError
from loadstone.base.mentions import mention
from loadstone.base.words import count, quoted
from loadstone.tables.options import ReadOptions
from loadstone.tables.parsers.dates import ORDERS
from loadstone.tables.parsers.inference import Tally, agreed, is_either_mark, is_either_order, tally
from loadstone.tables.parsers.levels import WHOLE, describe_levels
from loadstone.tables.parsers.ratings import code_ratings
from loadstone.tables.parsers.serial_dates import with_date_numbers
from loadstone.tables.raw import Raw, name_rows
from loadstone.tables.table import Column, Kind, Note, Settled, is_case_coded

DTYPES: dict[Kind, pl.DataType] = {
    "number": pl.Float64(),
    "date": pl.Datetime("us"),
    "boolean": pl.Boolean(),
    "text": pl.String(),
    "empty": pl.String(),
}
_PLURALS = {"number": "numbers", "date": "dates", "boolean": "yes or no"}
_ORDER_WORDS = {"dmy": "day, month, year", "mdy": "month, day, year", "ymd": "year, month, day"}


@dataclass
class Typed:
    """The columns that have been read so far."""

    data: dict[str, pl.Series] = field(default_factory=dict)
    columns: dict[str, Column] = field(default_factory=dict)
    notes: list[Note] = field(default_factory=list)
    problems: dict[str, str] = field(default_factory=dict)


@dataclass
class FormattedTextParser:
    """Adds columns to `typed`. `wanted` holds the kinds that options or a saved model ask for."""

    raw: Raw
    options: ReadOptions
    wanted: Mapping[str, Column]
    forced: frozenset[str]
    typed: Typed
    date_numbers: frozenset[str]

    def read(self, columns: Sequence[pl.Series], marks_seen: Sequence[str]) -> None:
        levels = describe_levels(columns, self.options.missing_values, self.raw.exact)
        names = [cells.name for cells in columns]
        levels, ratings, notes = code_ratings(levels, names, self.wanted, self.options.rating_scale)
        levels = with_date_numbers(levels, [i for i, name in enumerate(names) if name in self.date_numbers])
        self.typed.notes += notes
        tallies = tally(levels, len(columns))
        kinds = ["number" if n in ratings else self._kind(n, counts) for n, counts in zip(names, tallies, strict=True)]
        numbers = [counts for counts, kind in zip(tallies, kinds, strict=True) if kind == "number"]
        dates = [t.possible_orders() for t, kind in zip(tallies, kinds, strict=True) if kind == "date"]
        file_mark = agreed([*marks_seen, *(counts.shown_mark() for counts in numbers)])
        file_order = agreed(orders[0] for orders in dates if len(orders) == 1)

        decided = []
        for position, (cells, counts, kind) in enumerate(zip(columns, tallies, kinds, strict=True)):
            own, column = levels.lazy().filter(pl.col("column") == position), Column(cells.name, kind)
            if kind == "number":
                column = self._settle_number(cells, counts, own, file_mark)
                column = replace(column, value_labels=ratings.get(cells.name, ()))
            elif kind == "date":
                column = self._settle_date(cells, counts, own, file_order)
            if column.kind == "text":
                known = self.wanted.get(cells.name) if cells.name not in self.forced else None
                among_words = counts.place_codes < counts.values / 2
                column = replace(column, na_is_gap=known.na_is_gap if known else among_words)
            decided.append(column)
        meanings = _meanings(levels, decided).partition_by("column", as_dict=True)
        for position, (cells, column) in enumerate(zip(columns, decided, strict=True)):
            self.typed.columns[cells.name] = column
            self.typed.data[cells.name] = self._values(cells, column, meanings.get((position,)))

    def _kind(self, name: str, counts: Tally) -> Kind:
        return self.wanted[name].kind if name in self.wanted else counts.kind()

    def _settle_number(self, cells: pl.Series, counts: Tally, own: pl.LazyFrame, file_mark: str) -> Column:
        name, units = cells.name, counts.units
        known = self.wanted.get(name, Column(name, "number"))
        mark = self.options.decimal or counts.shown_mark()
        if (counts.point_only if mark == "," else counts.comma_only) > counts.numbers / 2 and self.options.decimal:
            unread = own.filter(pl.col("comma" if mark == "," else "point").is_null() & ~pl.col("no_value"))
            return self._leave_as_text(
                cells, unread, f"does not fit {mention('decimal', mark)} so leave that option out."
            )
        if not mark and counts.either_mark:
            is_plain = not counts.either_with_comma and not units and self.raw.is_comma_separated
            is_price = list(units) in (["$"], ["£"]) and counts.either_with_comma == counts.either_mark
            if isinstance(known, Settled) and known.decimal:
                mark = known.decimal
            elif not counts.point_only:  # a column that uses both marks cannot be settled from outside
                mark = "." if is_plain else file_mark or known.decimal or ("." if is_price else "")
            if not mark and not counts.either_with_comma and self.raw.origin.separator == ",":
                mark = "."
            if not mark:
                choice = f"could be a decimal or thousands. Give the decimal mark: {mention('decimal', '.')} or {mention('decimal', ',')}"
                return self._leave_as_text(cells, own.filter(is_either_mark()), choice)
        if len(units) > 1 or 0 < counts.percentages < counts.numbers:
            found = quoted(units) if len(units) > 1 else "percentages and plain numbers"
            if name not in self.forced:
                self.typed.problems[name] = (
                    f"Column {name!r} mixes {found}, so its values cannot be compared. Put it in one unit, or to "
                    f"take the figures as they stand, name it in {mention('numeric')}."
                )
                return Column(name, "text")
            advice = "Nothing was converted, except that 45% is 0.45. Put the column in one unit."
            self.typed.notes.append(Note("mixed_units", f"{name!r} mixes {found}.", True, advice, name))
        return Column(name, "number", unit=agreed(units), decimal=mark)

    def _settle_date(self, cells: pl.Series, counts: Tally, own: pl.LazyFrame, file_order: str) -> Column:
        name, possible = cells.name, counts.possible_orders()
        if name in self.date_numbers:
            text, advice = (
                f"Numbers in {name!r} were read as dates.",
                f"If they are not, name the column in {mention('numeric')}.",
            )
            self.typed.notes.append(Note("date_numbers", text, advice=advice, column=name))
        if not possible:
            return Column(name, "date")
        known = self.wanted.get(name, Column(name, "date"))
        hinted = (known.date_order, file_order) if isinstance(known, Settled) else (file_order, known.date_order)
        hints = [hint for hint in hinted if hint in possible]
        if known.date_order == "ymd" and counts.ymd >= max(counts.dmy, counts.mdy):
            hints = possible = ["ymd"]
        order = possible[0] if len(possible) == 1 else next(iter(hints), "")
        if self.options.date_order and getattr(counts, self.options.date_order):
            order = self.options.date_order
        elif counts.mixes_orders():
            unread = own.filter(pl.col(possible[0]).is_null() & pl.any_horizontal(pl.col(ORDERS).is_not_null()))
            complaint = (
                f"has day and month in another order than other rows. Correct it, or give {mention('date_order')}."
            )
            return self._leave_as_text(cells, unread, complaint)
        if not order and counts.either_order:
            choice = f"could be day first or month first. Say which with {mention('date_order', 'dmy')} or mdy."
            return self._leave_as_text(cells, own.filter(is_either_order()), choice)
        if order:
            text = f"Dates in {name!r} were read as {_ORDER_WORDS[order]}."
            self.typed.notes.append(Note("date_order", text, column=name))
        return Column(name, "date", date_order=order)

    def _leave_as_text(self, cells: pl.Series, doubtful: pl.LazyFrame, complaint: str) -> Column:
        first = cells.is_in(doubtful.select("raw").collect().to_series().implode()).arg_true()[0]
        where = f"{cells[first].strip()!r} in column {cells.name!r} (row {self.raw.row_numbers[first]:,})"
        self.typed.problems[cells.name] = f"{where} {complaint}"
        return Column(cells.name, "text")

    def _values(self, cells: pl.Series, column: Column, meanings: pl.DataFrame | None) -> pl.Series:
        if meanings is None or column.kind == "empty":
            return pl.repeat(None, len(cells), dtype=DTYPES[column.kind], eager=True)
        spellings, values = meanings["raw"], meanings[column.kind]
        if column.kind == "text":
            changed = spellings.ne_missing(values)
            return cells.replace(spellings.filter(changed), values.filter(changed)) if changed.any() else cells
        if meanings["stray"].any():
            self._report_strays(cells, column, spellings.filter(meanings["stray"]), meanings)
        return cells.replace_strict(spellings, values, default=None)

    def _report_strays(self, cells: pl.Series, column: Column, strays: pl.Series, meanings: pl.DataFrame) -> None:
        name, is_stray = column.name, cells.is_in(strays.implode()).fill_null(False)
        rows, examples = self.raw.row_numbers.filter(is_stray), quoted(strays.sort().head(3))
        fitting = meanings.filter(pl.col(column.kind).is_not_null())["rows"].sum()
        is_amiss = not fitting or (name in self.wanted and name not in self.forced and len(rows) > fitting)
        if is_amiss and not isinstance(self.wanted.get(name), Settled):
            raise DataError(
                f"Column {name!r} of {self.raw.origin.name} should hold {_PLURALS[column.kind]}, but has "
                f"{examples} ({name_rows(rows)}). Check that it is the right column and that the reading "
                "options fit, or correct those cells."
            )
        text = (
            f"{name!r} holds {_PLURALS[column.kind]}, but {count(len(rows), 'other value')} such as "
            f"{examples} had to be left as gaps ({name_rows(rows)})."
        )
        advice = f"Correct the cells, list them in {mention('missing_values')}, or name the column in {mention('categorical')}."
        self.typed.notes.append(Note("stray_values", text, True, advice, name))


def _meanings(levels: pl.DataFrame, decided: Sequence[Column]) -> pl.DataFrame:
    """The value of each spelling, in the column named after the kind that was decided."""
    choices = pl.DataFrame(
        [(c.kind, c.decimal, c.date_order, c.na_is_gap) for c in decided],
        schema=["kind", "decimal", "order", "na_is_gap"],
        orient="row",
    )
    kind, decimal, order = pl.col("kind"), pl.col("decimal"), pl.col("order")
    number = pl.when(decimal == ".").then("point").when(decimal == ",").then("comma")
    in_order = [pl.when((order == name) | (order == "")).then(name) for name in ORDERS]
    values = {
        "number": number.otherwise(pl.coalesce("point", "comma")),
        "date": pl.coalesce("plain", *in_order),
        "boolean": pl.col("answer"),
    }
    has_value = ~pl.col("no_value")
    levels = levels.hstack(choices[levels["column"]]).with_columns(
        pl.when((kind == name) & has_value).then(value).alias(name) for name, value in values.items()
    )
    is_text = levels["kind"] == "text"
    stray = has_value & pl.all_horizontal(pl.col(*values).is_null())
    kept = ["column", "raw", "rows", "text", *values]
    parts = [
        levels.filter(~is_text).select(*kept, stray=stray),
        _one_spelling(levels.filter(is_text)).select(kept),
    ]
    return pl.concat(parts, how="diagonal", rechunk=True)


def _one_spelling(levels: pl.DataFrame) -> pl.DataFrame:
    """Each level in its commonest spelling. The code 3.0 is the code 3."""
    is_gap = pl.col("gap") | (pl.col("na_is_gap") & (pl.col("key") == "na"))
    whole = pl.col("text", "key").str.replace(WHOLE, "$1")
    levels = levels.with_columns(whole).with_columns(text=pl.when(~is_gap).then("text"))
    # Among many values that never repeat, as in IDs, letter case tells two of them apart.
    is_id = (((pl.col("rows").max() == 1) & (pl.len() > 50)) | is_case_coded(pl.col("text").head(2000))).over("column")
    shared = levels.select(pl.col("key").hash().xor(pl.col("column").cast(pl.UInt64)).is_duplicated() & ~is_id)
    rivals = levels.filter(shared.to_series()).with_columns(votes=pl.col("rows").sum().over("column", "text"))
    commonest = pl.col("text").sort_by("votes", "text", descending=[True, False]).first()
    winners = rivals.with_columns(commonest.over("column", "key")).drop("votes")
    return pl.concat([levels.filter(~shared.to_series()), winners])
