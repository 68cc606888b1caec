"""The fast path for text columns that need no cleaning."""

from collections.abc import Sequence

import polars as pl

from loadstone.tables.parsers.dates import DATE
from loadstone.tables.parsers.levels import GAPS, GAPS_AMONG_VALUES
from loadstone.tables.parsers.numbers import CODE_WITH_E, NUMBER, is_named_as_version
from loadstone.tables.raw import LARGEST_EXACT

PROBE_ROWS = 100
STACK_CELLS = 500_000  # short columns are cast together, since each call has a fixed cost
GAP_SPELLINGS = sorted({s for gap in GAPS + GAPS_AMONG_VALUES for s in (gap, gap.upper(), gap.title())})
_THOUSANDS = r"^[-+]?[1-9][0-9]{0,2}[.,][0-9]{3}$"


def cast_numbers(columns: Sequence[pl.Series], mark: str, *, is_certain: bool) -> dict[str, tuple[pl.Series, str]]:
    """The columns of bare numbers written with `mark`, each with the mark if it proves it.

    Unless the mark `is_certain`, a column whose fractions could all be thousands is left out.
    """
    columns = [column for column in columns if not is_named_as_version(column.name)]
    if columns and len(columns[0]) > 10 * PROBE_ROWS:
        promising = _cast([column.head(PROBE_ROWS) for column in columns], mark, is_certain=True, allow_empty=True)
        columns = [column for column in columns if column.name in promising]
    step = max(1, STACK_CELLS // len(columns[0])) if columns else 1
    numbers: dict[str, tuple[pl.Series, str]] = {}
    for start in range(0, len(columns), step):
        numbers |= _cast(columns[start : start + step], mark, is_certain=is_certain)
    return numbers


def _cast(
    columns: Sequence[pl.Series], mark: str, *, is_certain: bool, allow_empty: bool = False
) -> dict[str, tuple[pl.Series, str]]:
    height, stacked = len(columns[0]), pl.concat(columns).alias("text")
    text, value = pl.col("text"), pl.col("value")
    pointed = text if mark == "." else text.str.replace(".", "x", literal=True).str.replace(",", ".", literal=True)
    cells = stacked.to_frame().lazy().with_columns(value=pointed.cast(pl.Float64, strict=False)).collect()

    def columns_with(frame: pl.DataFrame, condition: pl.Expr) -> set[int]:
        return set(frame.lazy().select((pl.arg_where(condition) // height).unique()).collect().to_series())

    # Text between "00" and "0:" starts with a zero and another digit.
    padded = text.str.starts_with("0") & (text >= "00") & (text < "0:")
    doubtful = padded | (value.is_finite() & (value.abs() >= LARGEST_EXACT))
    if cells["value"].null_count() > stacked.null_count():
        doubtful |= value.is_null() & ~text.is_in(GAP_SPELLINGS)
    refused = columns_with(cells, doubtful)
    proof = text.str.contains(mark, literal=True) & value.is_finite() & ~text.str.contains(_THOUSANDS)
    is_long = len(columns) == 1 and height > PROBE_ROWS
    proven = columns_with(cells.head(PROBE_ROWS), proof) if is_long else set()
    if not proven:
        marked = columns_with(cells, text.str.contains(mark, literal=True) & value.is_not_null())
        proven = columns_with(cells, proof) if marked else set()
        refused |= set() if is_certain else marked - proven
    if not is_long or not proven:
        refused |= columns_with(cells, text.str.contains(rf"{CODE_WITH_E}|^\+[0-9]{{10}}"))
    filled = columns_with(cells, value.is_finite()) if not is_long or not proven else proven
    return {
        column.name: (cells["value"].slice(position * height, height), mark if position in proven else "")
        for position, column in enumerate(columns)
        if position not in refused and (allow_empty or position in filled)
    }


def is_identifier(column: pl.Series) -> bool:
    """Whether a long column is tidy text that never repeats, so that it has no levels to read."""
    if len(column) <= 10 * PROBE_ROWS or not column.head(10 * PROBE_ROWS).is_unique().all():
        return False
    # A letter and a digit, or a leading zero: no spelling of a gap fits.
    shape = r"^(?:[0-9][-0-9]*[A-Za-z][-0-9A-Za-z]*|[A-Za-z][-_A-Za-z]*[0-9][-_0-9A-Za-z]*|0[0-9]+)$"
    if not column.str.contains(shape).all():
        return False
    sample = column.gather_every(len(column) // (10 * PROBE_ROWS))
    values = sample.str.contains(f"(?:{NUMBER})|(?i:{DATE})") & ~sample.str.contains("^0[0-9]+$")
    return values.sum() < sample.count() / 2 and column.hash().n_unique() == len(column)


def cast_datetimes(column: pl.Series) -> pl.Series | None:
    """A long column of ISO timestamps as datetimes, or else None. They are too varied to read level by level."""
    first = column.head(PROBE_ROWS).drop_nulls().first() if len(column) > 10 * PROBE_ROWS else None
    if not isinstance(first, str) or len(first) < 19 or first[4] + first[7] + first[13] != "--:":
        return None
    separator, zone = "T" if first[10] == "T" else " ", "Z" if first[-1] == "Z" else ""
    layout = f"%Y-%m-%d{separator}%H:%M:%S%.f{zone}"
    datetimes = column.str.to_datetime(layout, time_unit="us", strict=False, cache=False)
    return datetimes.dt.replace_time_zone(None) if datetimes.null_count() == column.null_count() else None
