"""What the reader of each format hands on: cells that have no meaning yet."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from datetime import datetime, time, timedelta
from pathlib import Path

import polars as pl

from loadstone.base.errors import NoRowsError
from loadstone.base.words import count, fold, listing, quoted
from loadstone.tables.durations import duration_text
from loadstone.tables.table import Column, Format, Note, Origin

LARGEST_EXACT = 10**15  # a float holds any whole number of up to 15 digits


@dataclass(frozen=True)
class Document:
    """The bytes of a file, or of standard input."""

    name: str
    content: bytes
    path: Path | None = None

    def origin(self, format: Format, separator: str = ",") -> Origin:
        return Origin(self.name, format, path=self.path, separator=separator)


@dataclass(frozen=True, kw_only=True)
class RawTable:
    """Cells, before layout (a whole sheet of strings) or after it (named columns of data rows)."""

    cells: pl.DataFrame
    origin: Origin
    row_numbers: pl.Series
    notes: tuple[Note, ...] = ()
    # By column, the spellings that we gave to true numbers: their point is always a decimal point.
    exact_spellings: Mapping[str, set[str]] = field(default_factory=dict)
    metadata: Mapping[str, Column] = field(default_factory=dict)  # what the file itself says of a column
    values: Mapping[str, pl.Series] = field(default_factory=dict)  # to be typed in place of a column's cells
    # For a long file, some of whose `cells` are numbers already: their decimal marks, and all cells as text.
    decimal_marks: Mapping[str, str] = field(default_factory=dict)
    cells_as_text: Callable[[], pl.DataFrame] | None = None
    # On a sheet, each cell that is merged downwards: its column, and its first and last row numbers.
    merged: tuple[tuple[str, int, int], ...] = ()

    @property
    def is_comma_separated(self) -> bool:
        return self.origin.format == "text" and self.origin.separator == ","


def empty_file(name: str) -> NoRowsError:
    return NoRowsError(f"{name} is empty. Check that the export finished, and save it again.")


def no_rows_in(name: str) -> NoRowsError:
    return NoRowsError(f"There are no rows of data in {name}. Check the step that produced it.")


def numbered_from(first: int, height: int) -> pl.Series:
    """Consecutive row numbers."""
    return pl.int_range(first, first + height, dtype=pl.UInt32, eager=True).alias("row")


def is_within(numbers: pl.Series, ranges: Iterable[tuple[float, float]]) -> pl.Series:
    """Whether each number lies in any of the closed ranges. A gap does not."""
    inside = (pl.first().is_between(low, high) for low, high in ranges)
    return numbers.to_frame("number").select(pl.any_horizontal(inside).fill_null(False)).to_series()


def name_rows(numbers: pl.Series | list[int]) -> str:
    """Row numbers in words: 'row 4', or 'rows 4, 9 and 12'."""
    shown = [str(number) for number in numbers[:6]]
    if len(numbers) > len(shown):
        shown.append(f"{len(numbers) - len(shown):,} more")
    return f"{'row' if len(numbers) == 1 else 'rows'} {listing(shown)}"


def cell_text(value: object, exact: set[str]) -> str | None:
    """A Python value as a CSV file would hold it. Fractions and durations are added to `exact`."""
    if value is None or isinstance(value, str):
        return value or None
    if isinstance(value, bool):
        return "TRUE" if value else "FALSE"
    if isinstance(value, float):
        if value.is_integer() and abs(value) < 10 * LARGEST_EXACT:
            return str(int(value))
        exact.add(str(value))
    if isinstance(value, timedelta):
        exact.add(text := duration_text(value))
        return text
    if isinstance(value, datetime) and value.time() == time() and value.tzinfo is None:
        return value.date().isoformat()
    return str(value)


def unique_names(given: Iterable[str | None]) -> tuple[list[str], tuple[Note, ...]]:
    """A name for each column, none blank and no two alike."""
    tidy = [" ".join((name or "").replace("\ufeff", "").split()) for name in given]
    reserved, used = {fold(name) for name in tidy}, set[str]()
    names, made_up = [], []
    for position, name in enumerate(tidy, 1):
        if not name or fold(name) in used:
            name = free_name(name or f"column_{position}", reserved)
            reserved.add(fold(name))
            made_up.append(name)
        used.add(fold(name))
        names.append(name)
    if not made_up:
        return names, ()
    text = f"{count(len(made_up), 'column')} had a blank or repeated name, and became {quoted(made_up)}."
    return names, (Note("columns_renamed", text),)


def free_name(wanted: str, taken: set[str]) -> str:
    """`wanted`, with a number after it if its folded form is in `taken`."""
    name, number = wanted, 1
    while fold(name) in taken:
        number += 1
        name = f"{wanted}_{number}"
    return name
