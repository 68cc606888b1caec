"""The columns that new rows must have for a saved model."""

from loadstone.base.errors import DataError
from loadstone.base.words import quoted, suggestion
from loadstone.tables.table import Table


def _hint(table: Table, names: list[str], absent: str) -> str:
    """A sentence on the table's other columns, one of which may be the absent one under another name."""
    taken = set(map(table.find, names))
    spare = [name for name in table.columns if name not in taken]
    if not spare:
        return ""
    near = suggestion(absent, spare)
    return f" For {absent!r}: {near}" if near.startswith("Did") else f" It has {quoted(spare)}."


def require_columns(table: Table, names: list[str]) -> None:
    """Raise unless the table has each of these columns, and could read it."""
    if absent := [name for name in names if table.find(name) is None]:
        raise DataError(
            f"The model needs {quoted(absent)}, which {table.origin.name} lacks. "
            f"Add or rename the columns.{_hint(table, names, absent[0])}"
        )
    if table.problems:
        for name in names:
            if problem := table.problems.get(table.find(name) or ""):
                raise DataError(problem)
