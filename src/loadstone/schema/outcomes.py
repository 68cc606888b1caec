"""What bears on predicting a column: whether it holds classes, and which rows belong together."""

import re

from loadstone.base.words import fold
from loadstone.schema.roles import Roles

_CLASS_NAME = re.compile(
    r"(^| )(class|type|category|segment|cluster|group|label|target|outcome|status|species|code|y)$"
)


def is_named_as_class(words: str) -> bool:
    return bool(_CLASS_NAME.search(words))


def repeated_ids(roles: Roles) -> list[str]:
    """The columns that name something which has several rows, the finest first."""
    ids = [name for name, c in roles.clues.items() if c.is_named_as_id and 20 < c.distinct < 0.9 * c.known]
    return sorted(ids, key=lambda name: (-roles.clues[name].distinct, fold(name)))
