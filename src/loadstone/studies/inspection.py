"""`inspect`: how a file was read, and what a study would make of each column."""

from dataclasses import dataclass

import polars as pl

from loadstone.base.checks import Check
from loadstone.base.errors import DataError
from loadstone.base.formatting import percent
from loadstone.base.mentions import mention
from loadstone.base.words import count, listing, shortened
from loadstone.findings.model import ReportTable, report_table
from loadstone.prepare.variables import level_text
from loadstone.schema.check_types import AMBIGUOUS, ORDERS, UNUSABLE
from loadstone.schema.columns.roles import Roles, assign_roles
from loadstone.schema.detection.correlation_matrix import looks_like_matrix
from loadstone.schema.detection.orders import orders_warning
from loadstone.studies.common.check_types import MANY_GAPS, REPEATED_ROWS
from loadstone.studies.common.data_checks import MANY_GAPS_SHARE, code_checks, note_checks, shape_checks
from loadstone.studies.common.preparation import prepare_training
from loadstone.studies.spec import InspectOptions, StudyOptions
from loadstone.tables.table import Column, Table

_KINDS = {"boolean": "yes/no"}


@dataclass(frozen=True, kw_only=True)
class Inspection:
    """How a table was read: its columns, the decisions that were taken, and any warnings."""

    headline: str
    columns: ReportTable
    notes: list[str]
    checks: list[Check]  # what looks suspicious, each with the option that overrides it
    roles: Roles


def _range_text(column: Column, values: pl.Series) -> str:
    ends = values.sort()[[0, -1]]
    if column.kind == "number":
        labels = dict(column.value_labels)
        text = " to ".join(f"{end:.10g} ({labels[end]})" if end in labels else f"{end:.10g}" for end in ends)
    else:
        text = " to ".join(map(str, ends))
    if column.unit == "%":
        return f"{text} (from percentages)"
    return f"{text} ({column.unit})" if column.unit else text


def _levels_text(values: pl.Series, distinct: int) -> str:
    counts = level_text(values).alias("level").value_counts().sort("count", "level", descending=[True, False])
    shown = [shortened(level, 18) for level in counts["level"][:3]]
    if distinct > 3:
        shown.append("…")
    return f"{distinct:,} different: {', '.join(shown)}"


def _values_text(table: Table, name: str, roles: Roles) -> str:
    """A column's range, or its commonest levels."""
    column, values = table.columns[name], table.values(name).drop_nulls()
    if not len(values):
        return ""
    if column.kind in ("number", "date"):
        return _range_text(column, values)
    return _levels_text(values, roles.facts[name].distinct)


def _role_text(roles: Roles, name: str) -> str:
    if name == roles.id:
        return "ID"
    if name == roles.weight:
        return "weight"
    return roles.used.get(name) or f"left out: {roles.left_out[name]}"


def _columns_table(table: Table, roles: Roles) -> ReportTable:
    headings = [("Column", str), ("Type", str), ("Role", str), ("Gaps", "{:,}".format), ("Values", str), ("Label", str)]
    rows = [
        [
            name,
            _KINDS.get(column.kind, column.kind),
            _role_text(roles, name),
            table.values(name).null_count(),
            _values_text(table, name, roles),
            column.label,
        ]
        for name, column in table.columns.items()
    ]
    if not any(column.label for column in table.columns.values()):
        headings, rows = headings[:-1], [row[:-1] for row in rows]
    return report_table("columns", "Columns", headings, rows)


def _row_warnings(table: Table, roles: Roles) -> list[Check]:
    """Warnings of many gaps, of rows that look like orders, and of repeated rows."""
    checks = []
    patchy = [
        f"{name} ({percent(1 - facts.known / facts.rows)})"
        for name, facts in roles.facts.items()
        if 0 < facts.known < (1 - MANY_GAPS_SHARE) * facts.rows and not facts.is_tick_box
    ]
    if patchy:
        checks.append(MANY_GAPS.warning(f"Many values are missing in {listing(patchy)}.", ""))
    if orders := orders_warning(table, roles):
        checks.append(ORDERS.warning(orders))
    # Where every column has few values, rows repeat by chance.
    if any(facts.distinct > 50 for facts in roles.facts.values()) and (copies := len(table) - table.data.n_unique()):
        checks.append(REPEATED_ROWS.warning(f"Exact copies of other rows: {copies:,}."))
    return checks


def _value_warnings(table: Table, roles: Roles, options: StudyOptions) -> list[Check]:
    """Warnings of missing codes, skew and wild values, or of why the rows cannot be prepared."""
    try:
        prepared = prepare_training(table, roles, options, complete_only=False)
    except DataError as error:
        return [UNUSABLE.warning(error.message, "")]
    shapes = shape_checks(prepared, f"Segments and predictions tame them; see {mention('clip')} and {mention('log')}.")
    return [*code_checks(prepared), *(check for check in shapes if check.status == "warning")]


def _warnings(table: Table, roles: Roles, options: StudyOptions) -> list[Check]:
    ambiguities = [AMBIGUOUS.warning(problem) for problem in table.problems.values()]
    if not roles.used:
        return [*ambiguities, UNUSABLE.warning("No column can be analysed.")]
    checks = [*note_checks(table.notes), *ambiguities]
    if looks_like_matrix(table):
        return checks
    return [*checks, *_row_warnings(table, roles), *_value_warnings(table, roles, options)]


def inspect_table(table: Table, given: InspectOptions) -> Inspection:
    """What a study with these options would make of the table."""
    options = StudyOptions(**vars(given))
    ambiguous = dict.fromkeys(table.problems, "it is ambiguous")
    roles = assign_roles(
        table, options, numeric=options.numeric, categorical=options.categorical, reserved=ambiguous, may_be_empty=True
    )
    return Inspection(
        headline=f"{table.origin.name}: {count(len(table), 'row')} and {count(len(table.columns), 'column')}",
        columns=_columns_table(table, roles),
        notes=[f"{note.text} {note.advice}".strip() for note in table.notes if not note.warning],
        checks=_warnings(table, roles, options),
        roles=roles,
    )
