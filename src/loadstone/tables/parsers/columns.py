"""Named cells become typed columns, in the same form whatever their source."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import polars as pl

from loadstone.base.errors import OptionError
from loadstone.base.mentions import mention
from loadstone.tables.options import ReadOptions
from loadstone.tables.parsers.casts import PROBE_ROWS, cast_moments, cast_numbers, is_identifier
from loadstone.tables.parsers.formatted import FormattedTextParser, Typed
from loadstone.tables.parsers.serial_dates import holds_date_numbers
from loadstone.tables.raw import LARGEST_EXACT, Raw, is_within
from loadstone.tables.table import Column, Kind, Note, Settled, Table, deferred, find_name, require_names


def type_columns(raw: Raw, options: ReadOptions, expected: Mapping[str, Column]) -> Table:
    names, typed = raw.cells.columns, Typed()
    forced = _forced_kinds(names, options)
    wanted = wanted_kinds(names, options, expected)
    texts, dated = [], set()
    for given in raw.cells:
        cells = raw.values.get(given.name, given)
        kind = _own_kind(cells)
        if holds_date_numbers(cells, wanted.get(cells.name)):
            dated.add(cells.name)
        if kind and cells.name not in dated and wanted.get(cells.name, Column("", kind)).kind == kind:
            typed.data[cells.name] = _widened(cells)
            typed.columns[cells.name] = Column(cells.name, kind, decimal=raw.marks.get(cells.name, ""))
        else:
            texts.append(as_text(cells))

    slow = dated | {name for name, column in wanted.items() if isinstance(column, Settled)}

    def unread(kind: Kind | None = None) -> list[pl.Series]:
        left = (cells for cells in texts if cells.name not in typed.data and (kind is None or cells.name not in slow))
        return [c for c in left if kind is None or c.name not in wanted or wanted[c.name].kind == kind]

    marks_seen = list(raw.marks.values())
    for mark in _marks_to_try(raw, options):
        sure = options.decimal == mark or (raw.is_comma_separated and mark == ".")
        for name, (values, shown) in cast_numbers(unread("number"), mark, sure).items():
            typed.data[name], typed.columns[name] = values, Column(name, "number", decimal=shown)
            marks_seen.append("" if raw.exact.get(name) else shown)  # our own spelling is no evidence
    for cells in unread("date") if not options.missing_values else ():
        if (moments := cast_moments(cells)) is not None:
            typed.data[cells.name], typed.columns[cells.name] = moments, Column(cells.name, "date")
    for cells in unread("text") if not options.missing_values else ():
        if is_identifier(cells):
            typed.data[cells.name], typed.columns[cells.name] = (
                cells,
                Column(cells.name, "text", na_is_gap=True),
            )
    if rest := unread():
        FormattedTextParser(raw, options, wanted, frozenset(forced), typed, frozenset(dated)).read(rest, marks_seen)

    for name in raw.described.keys() | wanted.keys():
        _describe(typed, name, raw.described.get(name), wanted.get(name), name in forced)
    columns = {name: typed.columns[name] for name in names}
    data = pl.DataFrame([typed.data[name].alias(name) for name in names])
    data = _settled(data, _gap_numbers(options))
    origin = replace(raw.origin, decimal=_file_mark(raw, options, columns))
    notes = [*raw.notes, *typed.notes]
    if any(column.decimal == "," for column in columns.values()):
        notes.append(Note("decimal_comma", "Numbers were read with a decimal comma: 1,5 is one and a half."))
    as_given = deferred(raw.spelt) if raw.spelt else raw.cells
    return Table(data, as_given, columns, raw.row_numbers, origin, tuple(notes), typed.problems)


def _describe(typed: Typed, name: str, own: Column | None, known: Column | None, is_forced: bool) -> None:
    """Adds what the file says of a column, and applies the missing codes that a saved model knows."""
    column, values = typed.columns[name], typed.data[name]
    if own:
        column = replace(column, label=own.label)
    if own and own.kind == "number" and not column.value_labels:
        if column.kind in ("number", "empty"):
            column = replace(own, name=name, kind=column.kind, is_nominal=own.is_nominal and not is_forced)
        elif column.kind == "text" and own.value_labels:  # codes that were asked for as categories
            values = values.replace({f"{code:.15g}": word for code, word in own.value_labels})
    if known and known.missing_ranges and column.kind == "number":
        values = values.set(is_within(values, known.missing_ranges), None)
    typed.columns[name], typed.data[name] = column, values


def wanted_kinds(names: list[str], options: ReadOptions, expected: Mapping[str, Column]) -> dict[str, Column]:
    """The columns that a saved model or an option says how to read."""
    return _expected_kinds(names, expected) | _forced_kinds(names, options)


def _forced_kinds(names: list[str], options: ReadOptions) -> dict[str, Column]:
    numeric = require_names(options.numeric, names, "numeric")
    categorical = require_names(options.categorical, names, "categorical")
    if both := [name for name in numeric if name in categorical]:
        raise OptionError(
            f"{both[0]!r} is in both {mention('numeric')} and {mention('categorical')}. Choose one.", "numeric"
        )
    return {n: Column(n, "number") for n in numeric} | {n: Column(n, "text") for n in categorical}


def _expected_kinds(names: list[str], expected: Mapping[str, Column]) -> dict[str, Column]:
    present = set(names)
    return {
        match: column
        for name, column in expected.items()
        if column.kind != "empty" and (match := name if name in present else find_name(name, names))
    }


def _own_kind(cells: pl.Series) -> Kind | None:
    """The kind of a column whose type can be taken as it is."""
    dtype = cells.dtype
    if dtype == pl.String or cells.null_count() == len(cells):
        return None
    if dtype.is_float():
        return "number" if cells.alias("").is_finite().any() else None
    if dtype.is_numeric():
        is_whole = dtype.is_integer() or getattr(dtype, "scale", None) == 0
        extremes: list[Any] = [cells.min(), cells.max()]
        return None if is_whole and max(map(abs, extremes)) >= LARGEST_EXACT else "number"
    return "boolean" if dtype == pl.Boolean else "date" if dtype in (pl.Date, pl.Datetime) else None


def _widened(cells: pl.Series) -> pl.Series:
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
        return cells.dt.to_string("polars")
    if cells.dtype.is_nested() or cells.dtype == pl.Object:
        return pl.Series(cells.name, [None if v is None else str(v) for v in cells.to_list()], pl.String)
    if cells.dtype.is_float():
        return cells.fill_nan(None).cast(pl.String)
    return cells.cast(pl.String)


def _marks_to_try(raw: Raw, options: ReadOptions) -> list[str]:
    if options.decimal:
        return [options.decimal]
    return ["."] if raw.origin.separator == "," else [".", ","]


def _gap_numbers(options: ReadOptions) -> list[float]:
    codes = pl.Series(options.missing_values, dtype=pl.String).str.strip_chars()
    return codes.cast(pl.Float64, strict=False).drop_nulls().to_list()


def _settled(data: pl.DataFrame, gap_numbers: list[float]) -> pl.DataFrame:
    """Null for every gap, integers for whole numbers, and dates where no value has a time of day."""
    numbers, moments = pl.col(pl.Float64), pl.col(pl.Datetime)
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
        is_whole.all() & (numbers.count() > 0), (moments == moments.dt.truncate("1d")).all()
    )
    narrower = {f.name: pl.Int64 if data[f.name].dtype == pl.Float64 else pl.Date for f in flags if f.item()}
    data = pl.DataFrame([c.cast(narrower[c.name]) if c.name in narrower else c for c in data])
    data.columns = names
    return data


def _file_mark(raw: Raw, options: ReadOptions, columns: Mapping[str, Column]) -> str:
    """The decimal mark that results should be written with."""
    if raw.origin.format != "text":
        return "."
    marks = [column.decimal for column in columns.values() if column.decimal]
    # Files have semicolons because their spreadsheet keeps the comma for decimals.
    usual = "," if raw.origin.separator == ";" else "."
    return options.decimal or max((usual, ".", ","), key=marks.count)
