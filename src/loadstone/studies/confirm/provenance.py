"""Whether a model that `factors` wrote was found on the rows that now test it."""

import re
from typing import Literal

from loadstone.base.words import printable
from loadstone.numerics.sem.syntax import ModelSpecification
from loadstone.studies.common.surveys import fingerprint
from loadstone.studies.confirm.spec import ConfirmOptions
from loadstone.tables.table import Table

_EXPLORED = re.compile(r"# Found in the answers (\w+)(?: \((first|second) half, split (\w+)\))?")


RowOverlap = Literal["unknown", "same_rows", "halves_moved", "other_rows"]


def factor_titles(text: str, model: ModelSpecification) -> dict[str, str]:
    """What to call each factor: the name in a comment such as `# F1: Trust`, or else its own."""
    found = {name: re.search(rf"^# {re.escape(name)}: +(\S.*)", text, re.MULTILINE) for name in model.factors}
    titles = {name: printable(match[1]).strip() if match else name for name, match in found.items()}
    return titles if len(set(titles.values())) == len(titles) else {name: name for name in titles}


def row_overlap(table: Table, structure: ModelSpecification, options: ConfirmOptions) -> RowOverlap:
    """How these rows stand to those that suggested the model, by the fingerprints in the model's comments."""
    explored, listed = _EXPLORED.search(str(options.model)), re.search(r"# Items: (.*)", str(options.model))
    columns = [table.find(name) for name in listed[1].split(" | ")] if listed else list(structure.items)
    items = [name for name in columns if name and table.columns[name].kind != "text"]
    if not explored or len(items) < len(columns) or fingerprint(table, items) != explored[1]:
        return "unknown"
    half, split = explored[2], explored[3]
    if not half or options.half in (None, half):
        return "same_rows"
    return "other_rows" if fingerprint(table, items, options.seed) == split else "halves_moved"
