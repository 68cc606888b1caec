"""The `summary` of a study's findings."""

from typing import Any

from loadstone.base.checks import Check
from loadstone.prepare.prepared import Prepared


def summary_of(
    checks: list[Check], read: int, used: int, columns: list[str], figures: dict[str, Any]
) -> dict[str, Any]:
    """A study's own figures, and those that every study has."""
    warnings = list(dict.fromkeys(check.code for check in checks if check.status == "warning"))
    return {**figures, "rows_read": read, "rows_used": used, "columns_used": columns, "warnings": warnings}


def prepared_summary(prepared: Prepared, checks: list[Check], **figures: Any) -> dict[str, Any]:
    names = [variable.name for variable in prepared.variables]
    guessed = {name: why for name, why in prepared.roles.left_out.items() if name in prepared.roles.guessed}
    return summary_of(checks, prepared.table.rows_read, prepared.n_rows, names, figures | {"columns_left_out": guessed})
