"""Cautions about how the model was written: where it came from, and which way its factors run."""

import re
from collections.abc import Iterator

from loadstone.base.checks import Check
from loadstone.base.mentions import mention
from loadstone.numerics.confirmatory.solution import ConfirmatorySolution
from loadstone.numerics.confirmatory.syntax import ModelSpecification
from loadstone.studies.common.surveys import fingerprint
from loadstone.studies.confirm.spec import ConfirmOptions
from loadstone.tables.table import Table

_EXPLORED = re.compile(r"# Found in the answers (\w+)(?: \((first|second) half, split (\w+)\))?")
_SPLIT = f"On one file and with one {mention('seed')}, explore with {mention('half', 'first')} and confirm with {mention('half', 'second')}."


def circularity(table: Table, structure: ModelSpecification, options: ConfirmOptions) -> Check:
    explored, listed = _EXPLORED.search(str(options.model)), re.search(r"# Items: (.*)", str(options.model))
    found = [table.find(name) for name in listed[1].split(" | ")] if listed else list(structure.items)
    items = [name for name in found if name and table.columns[name].kind != "text"]
    if not explored or len(items) < len(found) or fingerprint(table, items) != explored[1]:
        return Check("same_rows", "note", "If any of these rows suggested the model, its fit is flattered.", _SPLIT)
    if not explored[2] or options.half in (None, explored[2]):
        text = "The model was found on these same rows"
    elif fingerprint(table, items, options.seed) != explored[3]:
        text = (
            "The seed or the other columns have changed, and with them the halves: some of these rows found the model"
        )
    else:
        return Check("same_rows", "passed", "The model was found on other rows than these.")
    return Check(
        "same_rows", "warning", f"{text}, so this is not a real confirmation and the fit is flattered.", _SPLIT
    )


def direction_checks(found: ConfirmatorySolution) -> Iterator[Check]:
    structure = found.fitted.model.layout.structure
    for factor, name in enumerate(structure.factors):
        items = structure.items_of(factor)
        against = [structure.items[i] for i in items if found.factors.pattern[i, factor] < 0]
        if len(against) > len(items) / 2:
            yield Check(
                "runs_backwards",
                "warning",
                f"{name!r} follows its first item, {structure.items[items[0]]!r}, against {len(against)} of its "
                f"{len(items)} items, so its scores may mean the opposite of its name.",
                f"To turn it round, list {against[0]!r} first.",
            )
