"""Named cells become typed columns, in the same form whatever their source."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import polars as pl

from loadstone.base.errors import OptionError
from loadstone.base.mentions import mention
from loadstone.tables.durations import SECONDS, as_seconds, duration_text
from loadstone.tables.options import ReadOptions
from loadstone.tables.parsers.casts import PROBE_ROWS, cast_datetimes, cast_numbers, is_identifier
from loadstone.tables.parsers.formatted import FormattedTextParser, ParsedColumns
from loadstone.tables.parsers.serial_dates import holds_date_numbers
from loadstone.tables.raw import LARGEST_EXACT, RawTable, is_within
from loadstone.tables.table import Column, Kind, Note, ReconciledColumn, Table, deferred, find_name, require_names


def type_columns(raw: RawTable, options: ReadOptions, expected: Mapping[str, Column]) -> Table:
    """The table that these cells make. Each column is typed in the quickest way that fits it."""
    names, parsed = raw.cells.columns, ParsedColumns()
    forced = _forced_kinds(names, options)
    wanted = wanted_kinds(names, options, expected)
    texts, date_numbers = [], set()
    for given in raw.cells:
        cells, name = raw.values.get(given.name, given), given.name
        kind = _native_kind(cells)
        if holds_date_numbers(cells, wanted.get(name)):
            date_numbers.add(name)
        if kind and name not in date_numbers and (name not in wanted or wanted[name].kind == kind):
            unit = SECONDS if cells.dtype == pl.Duration else ""
            parsed.add(Column(name, kind, unit=unit, decimal=raw.decimal_marks.get(name, "")), _widened(cells))
        else:
            texts.append(as_text(cells))

    reconciled = {name for name, column in wanted.items() if isinstance(column, ReconciledColumn)}
    castable = [cells for cells in texts if cells.name not in date_numbers and cells.name not in reconciled]
    marks_seen = _cast_plain_text(castable, parsed, raw=raw, options=options, wanted=wanted)
    if formatted := [cells for cells in texts if cells.name not in parsed.data]:
        parser = FormattedTextParser(
            raw=raw,
            options=options,
            wanted=wanted,
            forced=frozenset(forced),
            date_numbers=frozenset(date_numbers),
            parsed=parsed,
        )
        parser.read(formatted, marks_seen)

    for name in raw.metadata.keys() | wanted.keys():
        _apply_metadata(parsed, name, in_file=raw.metadata.get(name), wanted=wanted.get(name), is_forced=name in forced)
    columns = {name: parsed.columns[name] for name in names}
    data = pl.DataFrame([parsed.data[name].alias(name) for name in names])
    notes = [*raw.notes, *parsed.notes]
    if any(column.decimal == "," for column in columns.values()):
        notes.append(Note("decimal_comma", "Numbers were read with a decimal comma: 1,5 is one and a half."))
    data, as_given = _normalised(data, _gap_numbers(options)), raw.cells
    if raw.origin.counts_from_1904:  # outside their workbook, these serials would mean other days
        as_given = as_given.with_columns(as_text(data[name]).fill_null(as_given[name]) for name in date_numbers)
    return Table(
        data=data,
        cells=deferred(raw.cells_as_text) if raw.cells_as_text else as_given,
        columns=columns,
        row_numbers=raw.row_numbers,
        origin=replace(raw.origin, decimal=_file_mark(raw, options, columns)),
        notes=tuple(notes),
        problems=parsed.problems,
    )


def _cast_plain_text(
    texts: list[pl.Series], parsed: ParsedColumns, *, raw: RawTable, options: ReadOptions, wanted: Mapping[str, Column]
) -> list[str]:
    """Adds the columns that need no cleaning to `parsed`. Returns the decimal marks that the file has shown."""

    def candidates(kind: Kind) -> list[pl.Series]:
        unread = (cells for cells in texts if cells.name not in parsed.data)
        return [cells for cells in unread if cells.name not in wanted or wanted[cells.name].kind == kind]

    marks_seen = list(raw.decimal_marks.values())
    for mark in _marks_to_try(raw, options):
        is_certain = options.decimal == mark or (raw.is_comma_separated and mark == ".")
        for name, (values, shown) in cast_numbers(candidates("number"), mark, is_certain=is_certain).items():
            parsed.add(Column(name, "number", decimal=shown), values)
            if not raw.exact_spellings.get(name):  # our own spelling is no evidence
                marks_seen.append(shown)
    if not options.missing_values:
        for cells in candidates("date"):
            if (datetimes := cast_datetimes(cells)) is not None:
                parsed.add(Column(cells.name, "date"), datetimes)
        for cells in candidates("text"):
            if is_identifier(cells):
                parsed.add(Column(cells.name, "text", na_is_gap=True), cells)
    return marks_seen


def _apply_metadata(
    parsed: ParsedColumns, name: str, *, in_file: Column | None, wanted: Column | None, is_forced: bool
) -> None:
    """Adds what the file says of a column, and applies the missing codes that a saved model knows."""
    column, values = parsed.columns[name], parsed.data[name]
    if in_file:
        column = replace(column, label=in_file.label, spss_format=in_file.spss_format)
    if in_file and in_file.kind == "number" and not column.value_labels:
        if column.kind in ("number", "empty"):
            column = replace(in_file, name=name, kind=column.kind, is_nominal=in_file.is_nominal and not is_forced)
        elif column.kind == "text" and in_file.value_labels:  # codes that were asked for as categories
            values = values.replace({f"{code:.15g}": word for code, word in in_file.value_labels})
    if wanted and wanted.missing_ranges and column.kind == "number":
        values = values.set(is_within(values, wanted.missing_ranges), None)
    parsed.add(column, values)


def wanted_kinds(names: list[str], options: ReadOptions, expected: Mapping[str, Column]) -> dict[str, Column]:
    """The columns that a saved model or an option says how to read."""
    return _expected_kinds(names, expected) | _forced_kinds(names, options)


def _forced_kinds(names: list[str], options: ReadOptions) -> dict[str, Column]:
    numeric = require_names(options.numeric, names, "numeric")
    categorical = require_names(options.categorical, names, "categorical")
    if both := [name for name in numeric if name in categorical]:
        message = f"{both[0]!r} is in both {mention('numeric')} and {mention('categorical')}. Choose one."
        raise OptionError(message, "numeric")
    return {n: Column(n, "number") for n in numeric} | {n: Column(n, "text") for n in categorical}


def _expected_kinds(names: list[str], expected: Mapping[str, Column]) -> dict[str, Column]:
    present = set(names)
    return {
        match: column
        for name, column in expected.items()
        if column.kind != "empty" and (match := name if name in present else find_name(name, names))
    }


def _native_kind(cells: pl.Series) -> Kind | None:
    """The kind of a column whose type can be taken as it is."""
    dtype = cells.dtype
    if dtype == pl.String or cells.null_count() == len(cells):
        return None
    if dtype == pl.Duration:
        return "number"
    if dtype.is_float():
        return "number" if cells.alias("").is_finite().any() else None
    if dtype.is_numeric():
        is_whole = dtype.is_integer() or getattr(dtype, "scale", None) == 0
        extremes: list[Any] = [cells.min(), cells.max()]
        return None if is_whole and max(map(abs, extremes)) >= LARGEST_EXACT else "number"
    if dtype == pl.Boolean:
        return "boolean"
    return "date" if dtype in (pl.Date, pl.Datetime) else None


def _widened(cells: pl.Series) -> pl.Series:
    """Numbers as 64-bit, durations as seconds, and datetimes as microseconds in UTC."""
    if cells.dtype == pl.Duration:
        return as_seconds(cells)
    if isinstance(cells.dtype, pl.Datetime):
        in_utc = cells.dt.convert_time_zone("UTC") if cells.dtype.time_zone else cells
        return in_utc.dt.replace_time_zone(None).dt.cast_time_unit("us")
    if cells.dtype.is_integer():
        return cells.cast(pl.Int64)
    return cells.cast(pl.Float64) if cells.dtype.is_numeric() else cells


def as_text(cells: pl.Series) -> pl.Series:
    """Any column as strings."""
    if cells.dtype == pl.String:
        return cells
    if cells.dtype == pl.Binary:
        return cells.bin.encode("hex")
    if cells.dtype == pl.Duration:
        return pl.Series(cells.name, [None if v is None else duration_text(v) for v in cells.to_list()], pl.String)
    if cells.dtype.is_nested() or cells.dtype == pl.Object:
        return pl.Series(cells.name, [None if v is None else str(v) for v in cells.to_list()], pl.String)
    if cells.dtype.is_float():
        return cells.fill_nan(None).cast(pl.String)
    return cells.cast(pl.String)


def _marks_to_try(raw: RawTable, options: ReadOptions) -> list[str]:
    if options.decimal:
        return [options.decimal]
    return ["."] if raw.origin.separator == "," else [".", ","]


def _gap_numbers(options: ReadOptions) -> list[float]:
    codes = pl.Series(options.missing_values, dtype=pl.String).str.strip_chars()
    return codes.cast(pl.Float64, strict=False).drop_nulls().to_list()


def _normalised(data: pl.DataFrame, gap_numbers: list[float]) -> pl.DataFrame:
    """The data with null for every gap, integers for whole numbers, and dates where no value has a time of day."""
    numbers, datetimes = pl.col(pl.Float64), pl.col(pl.Datetime)
    names = data.columns
    data.columns = [str(position) for position in range(data.width)]  # Polars reads ^a$ and * as patterns
    if gap_numbers:
        data = data.with_columns(pl.col(pl.Int64).cast(pl.Float64))
        data = data.with_columns(pl.when(~numbers.is_in(gap_numbers)).then(numbers).name.keep())
    # A sum is finite only if every value is, and is quicker to find.
    unbounded = pl.col([flag.name for flag in data.select(~numbers.sum().is_finite()) if flag.item()])
    data = data.with_columns(pl.when(unbounded.is_finite()).then(unbounded).name.keep())
    is_whole = (numbers == numbers.floor()) & (numbers.abs() < LARGEST_EXACT)
    fractional = [flag.name for flag in data.head(PROBE_ROWS).select(is_whole.all()) if not flag.item()]
    flags = data.drop(fractional).select(
        is_whole.all() & (numbers.count() > 0), (datetimes == datetimes.dt.truncate("1d")).all()
    )
    narrower = {f.name: pl.Int64 if data[f.name].dtype == pl.Float64 else pl.Date for f in flags if f.item()}
    data = pl.DataFrame([c.cast(narrower[c.name]) if c.name in narrower else c for c in data])
    data.columns = names
    return data


def _file_mark(raw: RawTable, options: ReadOptions, columns: Mapping[str, Column]) -> str:
    """The decimal mark that results should be written with."""
    if raw.origin.format != "text":
        return "."
    marks = [column.decimal for column in columns.values() if column.decimal]
    # Files have semicolons because their spreadsheet keeps the comma for decimals.
    usual = "," if raw.origin.separator == ";" else "."
    return options.decimal or max((usual, ".", ","), key=marks.count)
