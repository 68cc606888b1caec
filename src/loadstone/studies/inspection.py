"""`inspect`: how a file was read, and what a study would make of each column."""

from dataclasses import dataclass

from loadstone.base.checks import Check
from loadstone.base.errors import DataError
from loadstone.base.formatting import percent
from loadstone.base.mentions import mention
from loadstone.base.words import count, listing, shortened
from loadstone.findings.model import ReportTable, report_table
from loadstone.prepare.variables import level_text
from loadstone.schema.correlation_matrix import looks_like_matrix
from loadstone.schema.order_detection import repeating_customer
from loadstone.schema.roles import Roles, assign_roles
from loadstone.studies.common.data_report import MANY_GAPS, code_checks, shape_checks
from loadstone.studies.common.preparation import prepare_training
from loadstone.studies.spec import InspectOptions, StudyOptions
from loadstone.tables.table import Table

_KINDS = {"boolean": "yes/no"}


@dataclass(frozen=True)
class Inspection:
    headline: str
    columns: ReportTable
    notes: list[str]
    checks: list[Check]  # what looks suspicious, each with the option that overrides it
    roles: Roles


def _values(table: Table, name: str, roles: Roles) -> str:
    column, values, clues = table.columns[name], table.values(name).drop_nulls(), roles.clues[name]
    if not len(values):
        return ""
    if column.kind in ("number", "date"):
        labels = dict(column.value_labels)
        ends = (
            f"{end:.10g}" + f" ({labels.get(end)})" * (end in labels) if column.kind == "number" else str(end)
            for end in values.sort()[[0, -1]]
        )
        return " to ".join(ends) + {"": "", "%": " (from percentages)"}.get(column.unit, f" ({column.unit})")
    commonest = (
        level_text(values).alias("level").value_counts().sort("count", "level", descending=[True, False])["level"]
    )
    return (
        f"{clues.distinct:,} different: "
        + ", ".join(shortened(level, 18) for level in commonest[:3])
        + ", …" * (clues.distinct > 3)
    )


def _suspicions(table: Table, roles: Roles, options: StudyOptions) -> list[Check]:
    checks = [Check(note.code, "warning", note.text, note.advice) for note in table.notes if note.warning]
    checks += [Check("ambiguous", "warning", problem) for problem in table.problems.values()]
    if looks_like_matrix(table):
        return checks
    if patchy := [
        f"{n} ({percent(1 - c.known / c.rows)})"
        for n, c in roles.clues.items()
        if 0 < c.known < (1 - MANY_GAPS) * c.rows and not c.is_tick_box
    ]:
        checks.append(Check("many_gaps", "warning", f"Many values are missing in {listing(patchy)}."))
    if orders := repeating_customer(table, roles):
        checks.append(Check("orders", "warning", orders))
    if copies := len(table) - table.data.n_unique():
        checks += [Check("repeated_rows", "warning", f"Exact copies of other rows: {copies:,}.")] * any(
            c.distinct > 50 for c in roles.clues.values()
        )
    try:
        prepared = prepare_training(table, roles, options, complete_only=False)
    except DataError as error:
        return [*checks, Check("unusable", "warning", error.message)]
    shapes = shape_checks(prepared, f"Segments and predictions tame them; see {mention('clip')} and {mention('log')}.")
    return [*checks, *code_checks(prepared), *(check for check in shapes if check.status == "warning")]


def inspect_table(table: Table, given: InspectOptions) -> Inspection:
    options = StudyOptions(**vars(given))
    unsettled = dict.fromkeys(table.problems, "it is ambiguous")
    roles = assign_roles(
        table, options, numeric=options.numeric, categorical=options.categorical, reserved=unsettled, may_be_empty=True
    )

    def role(name: str) -> str:
        return (
            "ID"
            if name == roles.id
            else "weight"
            if name == roles.weight
            else roles.used.get(name) or f"left out: {roles.left_out[name]}"
        )

    has_labels = any(column.label for column in table.columns.values())
    rows = (
        (
            name,
            _KINDS.get(column.kind, column.kind),
            role(name),
            table.values(name).null_count(),
            _values(table, name, roles),
            *[column.label] * has_labels,
        )
        for name, column in table.columns.items()
    )
    headings = [
        ("Column", str),
        ("Type", str),
        ("Role", str),
        ("Gaps", "{:,}".format),
        ("Values", str),
        *[("Label", str)] * has_labels,
    ]
    none_usable = [
        Check(
            "unusable",
            "warning",
            "No column can be analysed.",
            f"Check {mention('separator')} and {mention('header_row')}.",
        )
    ]
    return Inspection(
        f"{table.origin.name}: {count(len(table), 'row')} and {count(len(table.columns), 'column')}",
        report_table("columns", "Columns", headings, rows),
        [f"{note.text} {note.advice}".strip() for note in table.notes if not note.warning],
        _suspicions(table, roles, options)
        if roles.used
        else [*(Check("ambiguous", "warning", p) for p in table.problems.values()), *none_usable],
        roles,
    )
