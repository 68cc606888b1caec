"""The columns and types of one piece of a table, as it was read on its own."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import polars as pl

from loadstone.base.errors import DataError
from loadstone.base.words import fold, quoted
from loadstone.tables.table import Column, Note, Origin, Table

FEW_LEVELS = 30
_PROBE_ROWS = 2000


@dataclass(frozen=True, kw_only=True)
class PieceSchema:
    """How one piece was read, without its rows. Columns are keyed by their folded names."""

    file: Path
    origin: Origin
    n_rows: int
    first_row: int
    columns: dict[str, Column]
    value_types: dict[str, pl.DataType]  # Null for a column without values
    cell_types: dict[str, pl.DataType]
    digit_columns: set[str]  # the text columns that hold only digits, as 007 does
    levels: dict[str, set[str]]  # of the text columns that have few
    problems: dict[str, str]
    notes: tuple[Note, ...]

    @classmethod
    def of(cls, file: Path, table: Table) -> Self:
        is_text = table.origin.format == "text"  # its cells are not worth making for their type
        cell_types = dict.fromkeys(table.columns, pl.String()) if is_text else table.cells.schema
        texts = {fold(name): table.values(name) for name, column in table.columns.items() if column.kind == "text"}
        return cls(
            file=file,
            origin=table.origin,
            n_rows=len(table),
            first_row=table.row_numbers[0],
            columns={fold(name): column for name, column in table.columns.items()},
            value_types={fold(values.name): values.dtype if values.count() else pl.Null() for values in table.data},
            cell_types={fold(name): dtype for name, dtype in cell_types.items()},
            digit_columns={key for key, text in texts.items() if text.head(_PROBE_ROWS).str.contains("^[0-9]+$").all()},
            levels={
                key: set(text.drop_nulls().unique().head(2 * FEW_LEVELS))
                for key, text in texts.items()
                if text.head(_PROBE_ROWS).n_unique() <= FEW_LEVELS
            },
            problems={fold(name): problem for name, problem in table.problems.items()},
            notes=table.notes,
        )


def with_values(schemas: Sequence[PieceSchema], key: str) -> list[PieceSchema]:
    """The pieces in which a column is not empty."""
    return [schema for schema in schemas if schema.columns[key].kind != "empty"]


def require_same_columns(schemas: Sequence[PieceSchema]) -> None:
    """Raises an error that names the first piece whose columns are not those that most have."""
    usual = Counter(frozenset(schema.columns) for schema in schemas).most_common(1)[0][0]
    odd = next((schema for schema in schemas if schema.columns.keys() != usual), None)
    if odd is None:
        return
    reference = next(schema for schema in schemas if schema.columns.keys() == usual)
    faults = []
    if lacking := [column.name for key, column in reference.columns.items() if key not in odd.columns]:
        faults.append(f"lacks {quoted(lacking, most=4)}")
    if added := [column.name for key, column in odd.columns.items() if key not in usual]:
        faults.append(f"adds {quoted(added, most=4)}")
    raise DataError(
        f"{odd.origin.name} does not match {reference.origin.name}: it {' and '.join(faults)}. "
        "Export it again with the same columns, or move it away."
    )
