"""Rows of strings with their numbers on the sheet, and what a cell looks like."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import polars as pl

from loadstone.tables.parsers.levels import GAPS, GAPS_AMONG_VALUES

Row = tuple[str | None, ...]

SAMPLE_ROWS = 60
YEAR = re.compile(r"(19|20)\d\d")
_FIGURE = re.compile(r"[^\w<>]{0,4}\d[\d\s.,'’/:-]*([eE][-+]?\d+)?[^\w+]{0,3}")
_GAPS = frozenset({*GAPS, *GAPS_AMONG_VALUES, ":", "…"})


@dataclass(frozen=True)
class Grid:
    """Some rows of a sheet. Blank rows are left out, and show as steps in `numbers`."""

    cells: pl.DataFrame
    numbers: pl.Series

    def __len__(self) -> int:
        return self.cells.height

    def __getitem__(self, span: slice) -> "Grid":
        return Grid(self.cells[span], self.numbers[span])

    def without(self, positions: pl.Series | Sequence[int]) -> "Grid":
        if not len(positions):
            return self
        keep = pl.repeat(True, len(self), eager=True).scatter(positions, False)
        return Grid(self.cells.filter(keep), self.numbers.filter(keep))

    def after_blank_rows(self) -> list[int]:
        """Positions of the rows that a blank one sets apart. There are none on a double-spaced sheet."""
        if not len(self) or self.numbers[-1] - self.numbers[0] < len(self):
            return []
        positions = (self.numbers.diff() > 1).arg_true()
        return positions.to_list() if len(positions) <= len(self) / 2 else []

    def sample(self) -> list[Row]:
        """Rows from all over the grid."""
        return self.cells.gather_every(max(1, len(self) // SAMPLE_ROWS)).rows()

    def rows_like(self, wanted: Sequence[str]) -> pl.Series:
        """Positions of the rows that spell `wanted`. Narrows column by column, so most cells are never seen."""
        positions = pl.int_range(len(self), dtype=pl.UInt32, eager=True)
        for column, text in zip(self.cells, wanted, strict=True):
            if positions.is_empty():
                break
            candidates = column if len(positions) == len(column) else column.gather(positions)
            if text or candidates.null_count() < len(candidates):
                positions = positions.filter(candidates.str.strip_chars(" \t\r\xa0\ufeff").fill_null("") == text)
        return positions


def has_text(column: pl.Series) -> pl.Series:
    return column.str.contains(r"\S").fill_null(False)


def stripped(row: Row) -> list[str]:
    return [(cell or "").strip() for cell in row]


def filled(row: Row) -> list[str]:
    """The cells of a row that are not blank, stripped."""
    return [text for cell in row if cell and (text := cell.strip())]


def is_figure(cell: str) -> bool:
    """Whether a cell looks like a number or a date, in any spelling."""
    return _FIGURE.fullmatch(cell) is not None


def is_gap(cell: str) -> bool:
    return cell.lower() in _GAPS


def is_word(cell: str) -> bool:
    return not is_gap(cell) and not is_figure(cell)


def figure_columns(rows: Sequence[Row]) -> list[int]:
    """Positions of the columns that hold mostly figures. Rows of one cell have no say, unless all are."""
    columns = zip(*([row for row in rows if len(filled(row)) > 1] or rows), strict=True)
    values = ([cell for cell in filled(column) if not is_gap(cell)] for column in columns)
    return [i for i, cells in enumerate(values) if sum(map(is_figure, cells)) > 0.7 * len(cells)]
