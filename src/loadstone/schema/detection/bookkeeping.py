"""Recognises the columns that a survey platform adds to the answers."""

from loadstone.schema import vocabulary
from loadstone.schema.columns.facts import ColumnFacts

_FEWEST = 4  # any one of these names could be a real measure
_QUESTION_WORDS = 4


def bookkeeping_columns(facts: dict[str, ColumnFacts]) -> dict[str, str]:
    """Each such column, with the reason for leaving it out."""
    names = [name for name, column in facts.items() if vocabulary.BOOKKEEPING.fullmatch(column.words)]
    if len(names) < _FEWEST:
        n_questions = sum(len(column.words.split()) >= _QUESTION_WORDS for column in facts.values())
        first = next(iter(facts))
        names = [first] if n_questions >= len(facts) / 2 and vocabulary.FORM_TIME.fullmatch(facts[first].words) else []
    return {name: "it is the survey platform's own record" for name in names if facts[name].distinct > 1}
