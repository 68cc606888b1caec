"""What bears on predicting a column: whether it holds classes, and which rows belong together."""

from loadstone.base.words import fold
from loadstone.schema import vocabulary
from loadstone.schema.columns.roles import Roles


def is_named_as_class(words: str) -> bool:
    """Whether a name, as lower-case words, suggests classes even if they are coded as numbers."""
    return bool(vocabulary.CLASS.search(words))


def repeated_ids(roles: Roles) -> list[str]:
    """The columns that name something which has several rows, the finest first."""
    ids = [
        name for name, facts in roles.facts.items() if facts.is_named_as_id and 20 < facts.distinct < 0.9 * facts.known
    ]
    return sorted(ids, key=lambda name: (-roles.facts[name].distinct, fold(name)))
