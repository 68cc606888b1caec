"""Decides what each text column holds, from counts of what its cells could mean."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import polars as pl

from loadstone.tables.parsers.dates import ORDERS
from loadstone.tables.parsers.levels import is_clear_boolean
from loadstone.tables.parsers.numbers import CODE, CODE_WITH_E, LETTERED_CODE, VERSION_NUMBER, WITH_UNIT
from loadstone.tables.table import Kind

MOST_STRAYS = 0.1  # the share of a column's values that may be words, with the rest still numbers or dates
_REGIONS = (
    *("emea", "emeia", "apac", "apj", "japac", "asiapac", "latam", "lac", "mea", "mena", "anz", "row", "cee", "dach"),
    *("eu", "euw", "eune", "eur", "afr", "oce", "europe", "asia", "asia pacific", "africa", "oceania", "latin america"),
)


@dataclass(frozen=True, kw_only=True)
class ReadingCounts:
    """How many cells of one column could be read in each way, gaps aside."""

    nones: int = 0  # "None" and the like, which are gaps unless the column is text
    values: int = 0
    numbers: int = 0
    codes: int = 0
    bare_digits: int = 0
    digit_widths: Sequence[int] = ()  # the lengths that those have
    lettered_codes: int = 0  # different ones, such as C570867
    versions: int = 0  # such as 1.10
    point_only: int = 0
    comma_only: int = 0
    either_mark: int = 0  # such as 1,234: a different number under each mark
    either_with_comma: int = 0
    dates: int = 0
    dmy: int = 0
    mdy: int = 0
    ymd: int = 0
    plain: int = 0
    either_order: int = 0
    yes: int = 0
    no: int = 0
    clear_booleans: int = 0
    place_codes: int = 0  # such as US
    regions: int = 0  # such as EMEA or Europe
    capitals: int = 0  # short codes in capitals, and regions
    percentages: int = 0
    units: Sequence[str] = ()
    different_numbers: int = 0
    different_words: int = 0

    def shown_mark(self) -> str:
        """The decimal mark, if some values allow only one and none contradict it."""
        if bool(self.point_only) == bool(self.comma_only):
            return ""
        return "." if self.point_only else ","

    def possible_orders(self) -> list[str]:
        """The orders that read the most dates. Two-digit years come first only if nothing else fits."""
        most = max(self.dmy, self.mdy, self.ymd)
        best = [order for order in ORDERS if most and getattr(self, order) == most]
        return [order for order in best if order != "ymd"] or best

    def mixes_orders(self) -> bool:
        """Whether too many dates fit only another order for them to be slips."""
        return self.dates - self.plain - max(self.dmy, self.mdy, self.ymd) > MOST_STRAYS * self.dates

    def are_places(self) -> bool:
        """Whether the values are places, among which NA is Namibia or North America."""
        return (self.capitals if self.regions else self.place_codes) >= self.values / 2

    def kind(self) -> Kind:
        if not self.values + self.nones:
            return "empty"
        answers = self.yes + self.no
        if answers == self.values > self.numbers and (self.clear_booleans or (self.yes and self.no)):
            return "boolean"
        # Many amounts beside a few words, such as "refused", are amounts however often the words come.
        is_amounts = self.different_numbers >= max(20, 10 * self.different_words) and self.numbers > self.values / 5
        if (self._nearly_all(self.numbers) or is_amounts) and not self._are_codes():
            return "number"
        return "date" if self._nearly_all(self.dates) else "text"

    def _are_codes(self) -> bool:
        """Whether the numbers are labels. One cell with a letter, among numbers of any length, is only a slip."""
        has_one_width = len(self.digit_widths) == 1 and self.digit_widths[0] > 2
        has_letters = self.lettered_codes >= (1 if has_one_width else 2)
        return bool(self.codes) or (has_letters and self.bare_digits == self.numbers)

    def _nearly_all(self, fitting: int) -> bool:
        strays = self.values - fitting
        return fitting > 0 and (strays <= MOST_STRAYS * self.values or (strays == 1 and fitting >= 4))


def is_either_mark() -> pl.Expr:
    """Whether a level is a different number under each decimal mark."""
    return pl.col("point") != pl.col("comma")


def is_either_order() -> pl.Expr:
    """Whether a level is a different date with the day first and with the month first."""
    return pl.col("dmy") != pl.col("mdy")


def count_readings(levels: pl.DataFrame, width: int) -> list[ReadingCounts]:
    """The counts of each of the `width` columns that `levels` describes."""
    point, comma, text = pl.col("point").is_not_null(), pl.col("comma").is_not_null(), pl.col("text")
    is_lettered = ~point & ~comma & text.str.contains(LETTERED_CODE) & ~text.str.contains(WITH_UNIT)
    conditions = {
        "values": pl.lit(True),
        "numbers": point | comma,
        "codes": text.str.contains(CODE),
        "bare_digits": text.str.contains(f"^[0-9]+$|{CODE_WITH_E}"),
        "lettered_codes": is_lettered | text.str.contains(CODE_WITH_E),
        "versions": text.str.contains(VERSION_NUMBER),
        "point_only": point & ~comma,
        "comma_only": comma & ~point,
        "either_mark": is_either_mark(),
        "either_with_comma": is_either_mark() & text.str.contains(",", literal=True),
        "dates": pl.any_horizontal(pl.col(*ORDERS, "plain").is_not_null()),
        **{order: pl.col(order).is_not_null() for order in (*ORDERS, "plain")},
        "either_order": is_either_order(),
        "yes": pl.col("answer"),
        "no": ~pl.col("answer"),
        "clear_booleans": is_clear_boolean(),
        "place_codes": text.str.contains("^[A-Z]{2}$"),
        "regions": pl.col("key").is_in(_REGIONS),
        "capitals": text.str.contains("^[A-Z]{2,5}$") | pl.col("key").is_in(_REGIONS),
        "percentages": pl.col("unit") == "%",
    }
    counts = {name: pl.col("rows") * (met & ~pl.col("no_value")) for name, met in conditions.items()}
    is_none = pl.col("key").is_in(["none", "nil", "missing"]) & ~pl.col("gap")
    totals = (
        levels.lazy()
        .select("column", "unit", width=text.str.len_bytes(), nones=pl.col("rows") * is_none, **counts)
        .group_by("column")
        .agg(
            pl.col("nones", *counts.keys() - {"lettered_codes"}).sum(),
            lettered_codes=(pl.col("lettered_codes") > 0).sum(),
            digit_widths=pl.col("width").filter(pl.col("bare_digits") > 0).unique(),
            units=pl.col("unit").drop_nulls().unique().sort(),
            different_numbers=(pl.col("numbers") > 0).sum(),
            different_words=(pl.col("values") > pl.col("numbers")).sum(),
        )
        .collect()
    )
    by_position = {row.pop("column"): ReadingCounts(**row) for row in totals.iter_rows(named=True)}
    return [by_position.get(position, ReadingCounts()) for position in range(width)]


def unanimous(choices: Iterable[str]) -> str:
    """The one choice that is not blank, if all such are the same, or else an empty string."""
    made = set(choices) - {""}
    return made.pop() if len(made) == 1 else ""
