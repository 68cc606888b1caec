"""Sizes past which a file is refused, before it can exhaust the machine."""

from loadstone.base.errors import DataError

MOST_COLUMNS = 20_000
MOST_UNPACKED_BYTES = 2 * 1024**3


def check_width(width: int, name: str) -> None:
    if width > MOST_COLUMNS:
        raise DataError(
            f"{name} has {width:,} columns, and the limit is {MOST_COLUMNS:,}. "
            "Check that each case is a row, or keep only the columns that you need."
        )


def check_unpacked_size(size: int, name: str) -> None:
    if size > MOST_UNPACKED_BYTES:
        raise DataError(
            f"{name} unpacks to more than the limit of {MOST_UNPACKED_BYTES / 1024**3:g} GB. "
            "Save the table as a plain CSV or Parquet file."
        )
