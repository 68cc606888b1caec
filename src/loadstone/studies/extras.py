"""What a study may deliver besides its report, rows and model. Each extra is a file, and a value in Python."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import polars as pl

from loadstone.schema.reshaping.where import with_excluded_rows
from loadstone.tables.table import RowResults, Table
from loadstone.tables.writers.frames import write_frame
from loadstone.tables.writers.rows import rows_file_name, rows_for_python, write_rows


class Extra(ABC):
    """A further result of a study. In each method, `table` is the study's input."""

    @abstractmethod
    def value(self, table: Table) -> Any:
        """The extra as Python users get it."""

    @abstractmethod
    def write(self, table: Table, path: Path) -> None: ...

    def file_name(self, table: Table, stem: str) -> str:
        return rows_file_name(table, stem)

    def unfiltered(self, filtered: Table) -> "Extra":
        """The extra for the whole table, when the study saw only the rows that met a filter."""
        return self

    def with_model(self, wrap: Callable[[Any], Any]) -> "Extra":
        """The extra with any model in it wrapped as the study's own is, so that it arranges new rows alike."""
        return self


@dataclass(frozen=True)
class RowsExtra(Extra):
    """A table with a row for each input row."""

    rows: RowResults

    def value(self, table: Table) -> Any:
        return rows_for_python(table, self.rows)

    def write(self, table: Table, path: Path) -> None:
        write_rows(table, self.rows, path)

    def unfiltered(self, filtered: Table) -> "RowsExtra":
        return RowsExtra(filtered.combine(self.rows, with_excluded_rows))


@dataclass(frozen=True)
class TableExtra(Extra):
    """A table with rows of its own."""

    frame: pl.DataFrame

    def value(self, table: Table) -> pl.DataFrame:
        return self.frame

    def write(self, table: Table, path: Path) -> None:
        write_frame(self.frame, table.origin, path.parent, path.stem)


@dataclass(frozen=True)
class TextExtra(Extra):
    text: str

    def value(self, table: Table) -> str:
        return self.text

    def write(self, table: Table, path: Path) -> None:
        path.write_text(self.text, "utf-8")

    def file_name(self, table: Table, stem: str) -> str:
        return f"{stem}.txt"
