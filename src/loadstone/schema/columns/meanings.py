"""Number columns whose meaning is clear from their name, and how a manager would speak of them."""

import re

from loadstone.base.words import name_words
from loadstone.schema.vocabulary import MEANINGS, Meaning


def meaning_of(label: str) -> Meaning | None:
    """The meaning that a column's label shows, if any."""
    words = " ".join(name_words(label)).casefold()
    return next((meaning for meaning in MEANINGS if re.fullmatch(meaning.pattern, words)), None)
