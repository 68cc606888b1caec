"""What to call the rows in a report, where that is known."""

from dataclasses import dataclass

from loadstone.prepare.prepared import Prepared
from loadstone.schema import vocabulary
from loadstone.schema.columns.facts import words_of


@dataclass(frozen=True)
class RowNoun:
    singular: str
    plural: str

    def count(self, n: float) -> str:
        return f"{n:,.0f} {self.singular if n == 1 else self.plural}"


ROWS = RowNoun("row", "rows")


def row_noun(prepared: Prepared, *, is_survey: bool = False) -> RowNoun:
    meaning, facts = prepared.table.meaning, prepared.roles.facts
    if meaning.periods:
        return ROWS
    keys = [name for name, column in facts.items() if column.is_unique and column.is_named_as_id]
    if meaning.describing or any(vocabulary.BUYER.search(words_of(name)) for name in keys):
        return RowNoun("customer", "customers")
    if prepared.roles.id in facts and facts[prepared.roles.id].holds_countries:
        return RowNoun("country", "countries")
    if is_survey or any(vocabulary.RESPONDENT.search(column.words) for column in facts.values() if column.is_unique):
        return RowNoun("respondent", "respondents")
    return ROWS
