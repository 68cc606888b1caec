"""The fast path for a large text file: its bare numbers and dates are parsed without being held as text.

The file's two ends are read in the ordinary way, and only nominate columns. Every row must then fit.
"""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial

import polars as pl

from loadstone.base.errors import DataError, OptionError
from loadstone.tables.check_types import LONG_ROWS, POSSIBLE_TOTAL
from loadstone.tables.options import ReadOptions
from loadstone.tables.parsers.casts import GAP_SPELLINGS, cast_numbers
from loadstone.tables.parsers.columns import wanted_kinds
from loadstone.tables.raw import RawTable, numbered_from
from loadstone.tables.readers import limits
from loadstone.tables.readers.delimited import DelimitedText
from loadstone.tables.readers.grid import is_figure
from loadstone.tables.readers.layout import find_table
from loadstone.tables.readers.totals import may_hold_totals
from loadstone.tables.table import Column

END_BYTES = 128 * 1024
FEWEST_END_ROWS = 200
_NOTES_ON_THE_BODY = {POSSIBLE_TOTAL.code, LONG_ROWS.code}


def read_large_text(text: DelimitedText, options: ReadOptions, expected: Mapping[str, Column]) -> RawTable | None:
    """The table, or nothing if the file is short or needs a closer look."""
    if len(text.data) < 8 * END_BYTES:
        return None
    head, tail = text.data[:END_BYTES].rpartition(b"\n")[0], text.data[-END_BYTES:].partition(b"\n")[2]
    ends = replace(text, data=head + b"\n" + tail)
    try:
        sample = find_table(ends.sheet(), options)
        names, skipped = sample.cells.columns, sample.row_numbers[0] - 1
        is_regular = sample.cells.height >= FEWEST_END_ROWS and _text_cells(ends, names, skipped).equals(sample.cells)
        if not is_regular or any(note.leads or note.code in _NOTES_ON_THE_BODY for note in sample.notes):
            return None
        wanted = wanted_kinds(names, options, expected)
        as_text = {name for name, column in wanted.items() if column.kind not in ("number", "date")}
        # Under a name that is no figure, a repeated header cannot pass for data.
        candidates = [cells for cells in sample.cells if cells.name not in as_text and not is_figure(cells.name)]
        parsed = _parse(text, candidates, options, names=names, skipped=skipped)
    except (pl.exceptions.PolarsError, DataError, OptionError):
        return None
    if parsed is None:
        return None
    cells, marks = parsed
    if not (options.keep_totals or options.plain_layout) and may_hold_totals(cells, text.origin.separator):
        return None
    rows = numbered_from(skipped + 1, cells.height)
    limits.check_cell_length(cells, rows, text.origin.name)
    return replace(
        sample,
        cells=cells,
        row_numbers=rows,
        decimal_marks=marks,
        cells_as_text=partial(_text_cells, text, names, skipped),
    )


def _text_cells(text: DelimitedText, names: list[str], skipped: int) -> pl.DataFrame:
    cells = text.scan([pl.String] * len(names), skip_rows=skipped).collect()
    cells.columns = names
    return cells


def _parse(
    text: DelimitedText, candidates: list[pl.Series], options: ReadOptions, *, names: list[str], skipped: int
) -> tuple[pl.DataFrame, dict[str, str]] | None:
    """The rows, and the decimal mark of each column of fractions."""
    mark, numbers = _bare_numbers(candidates, options)
    # With decimal commas Polars would still take 1.234 for a fraction.
    is_direct = mark == "." or (text.origin.separator != "," and b"." not in text.data)
    dtypes: list[type[pl.DataType]] = [pl.String] * len(names)
    casts, unfit, typed = [], [], []
    marks, gaps = {}, dict[str, str]()
    for cells in candidates:
        position = names.index(cells.name)
        column, is_gap = pl.col(str(position)), cells.is_in(GAP_SPELLINGS)
        values, spellings = cells.filter(~is_gap), cells.filter(is_gap).unique()
        if values.is_empty() or len(spellings) > 1:
            continue
        if cells.name in numbers and values.str.contains("^-?[0-9]+$").all():
            casts.append(column.cast(pl.Int64))
            unfit.append(column.str.starts_with("0") & (column != "0"))
        elif numbers.get(cells.name):
            marks[cells.name] = mark
            if is_direct:
                dtypes[position] = pl.Float64
            else:
                casts.append(column.str.replace(",", ".", literal=True).cast(pl.Float64))
                unfit.append(column.str.contains(".", literal=True))
        elif not options.missing_values and values.str.contains("^[0-9]{4}-[0-9]{2}-[0-9]{2}$").all():
            casts.append(column.str.to_date("%Y-%m-%d", cache=False))
            unfit.append(column.str.len_bytes() != 10)
        else:
            continue
        typed.append(str(position))
        gaps |= {str(position): spelling for spelling in spellings}
    if not typed:
        return None
    scan = text.scan(dtypes, skip_rows=skipped, null_values=gaps or None, decimal_comma=mark == "," and is_direct)
    unfit.append(pl.all_horizontal(pl.col(typed).is_null()))  # perhaps a blank row
    frame = scan.with_columns(*casts, unfit=pl.any_horizontal(unfit)).collect(engine="streaming")
    if frame.drop_in_place("unfit").any():
        return None
    frame.columns = names
    return frame, marks


def _bare_numbers(columns: list[pl.Series], options: ReadOptions) -> tuple[str, dict[str, str]]:
    """A decimal mark, and the columns that `cast_numbers` accepts, each with that mark if it proves it."""
    numbers: dict[str, str] = {}
    for mark in options.decimal or ".,":
        numbers = {name: shown for name, (_, shown) in cast_numbers(columns, mark, is_certain=False).items()}
        if any(numbers.values()):
            return mark, numbers
    return ".", numbers
