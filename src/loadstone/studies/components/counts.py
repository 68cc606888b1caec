"""Which columns are counts, and their checks."""

from dataclasses import replace

import numpy as np

from loadstone.base.errors import DataError
from loadstone.base.mentions import mention
from loadstone.base.words import quoted
from loadstone.blocks.rows import Array
from loadstone.prepare.variables import Variable
from loadstone.schema.columns.roles import CONSTANT, Roles, roles_of
from loadstone.studies.components.spec import RESULTS, ComponentOptions
from loadstone.tables.table import Table


def _total_column(table: Table, names: list[str]) -> list[str]:
    values = np.nan_to_num(np.column_stack([table.values(name).to_numpy().astype(float) for name in names]))
    is_total = np.isclose(2 * values, values.sum(axis=1, keepdims=True)).all(axis=0)
    return [name for name, flag in zip(names, is_total, strict=True) if flag and len(names) > 2]


def count_roles(table: Table, options: ComponentOptions) -> Roles:
    """The roles of a table of counts. A count that is the same in every row is one too, and a row's total is not."""
    roles = roles_of(table, options, RESULTS)
    texts = [name for name, own in roles.facts.items() if own.kind == "text" and own.is_unique and own.is_harmless]
    if roles.id is None and not options.id and len(texts) == 1:  # too few rows to be known for an ID
        roles = roles_of(table, replace(options, id=texts[0]), RESULTS)
    level = [n for n, why in roles.left_out.items() if why == CONSTANT and roles.facts[n].kind == "number"]
    level = [name for name in level if 0 < roles.facts[name].high <= max(roles.facts[n].high or 0 for n in roles.used)]
    used = {name: roles.used.get(name, "number") for name in roles.facts if name in roles.used or name in level}
    roles = replace(roles, used=used, left_out={name: why for name, why in roles.left_out.items() if name not in used})
    others = [name for name, role in used.items() if role != "number"]
    if len(used) - len(others) < 2 or (others and options.columns):
        unlike = f", unlike {quoted(others)}" if others else ""
        raise DataError(
            f"Correspondence analysis takes two or more columns of counts{unlike}. "
            f"To count categories or ticks in each group, give {mention('by')}."
        )
    roles = roles.without(dict.fromkeys(others, "it is not a count"))
    totals = [] if options.columns else _total_column(table, list(roles.used))
    return roles.without(dict.fromkeys(totals, "it is the total of the others"))


def without_counts(table: Table, variables: list[Variable], may_drop: bool) -> dict[str, Array]:
    """A mask of the rows that hold nothing, under its reason. Raises on a value that is no count."""
    counts = np.column_stack([variable.encode(table) for variable in variables])
    blank = np.isnan(counts) & ~np.isnan(counts).all(axis=1, keepdims=True) & (not may_drop)
    for faulty, problem, advice in (
        (counts < 0, "negative", f"Correct it, or use {mention('method', 'pca')}."),
        (blank, "blank", f"Write 0 if nothing was counted, or leave such rows out with {mention('fill', 'drop')}."),
    ):
        if faulty.any():
            row, column = np.argwhere(faulty)[0].tolist()
            raise DataError(
                f"The count in {variables[column].name!r} is {problem} in row {table.row_numbers[row]}. {advice}"
            )
    return {"all its counts are 0": counts.sum(axis=1) == 0}
