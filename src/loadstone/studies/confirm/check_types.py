"""The checks of `confirm`. Those that it shares with `factors` are declared there."""

from loadstone.base.checks import CheckType
from loadstone.base.mentions import mention

WEAK_ITEMS = CheckType("weak_items", "An item's standardised loading is under .40.")
NOT_INVARIANT = CheckType(
    "not_invariant",
    "The scales do not reach scalar or partial invariance, so the groups' means cannot be compared.",
    "Check the translation of the items, or compare fewer groups.",
)
GROUP_HEYWOOD = CheckType(
    "group_heywood", "An item's residual variance is negative in some group.", "That group may be too small."
)
SMALL_GROUPS = CheckType("small_groups", "A group has under 100 rows.", "Real differences in items may go unseen.")
RUNS_BACKWARDS = CheckType(
    "runs_backwards",
    "A factor follows its first item against most of its items.",
    "To turn it round, list first an item that runs the other way.",
)
SAME_ROWS = CheckType(
    "same_rows",
    "The model was, or may have been, found on the rows that now test it.",
    f"On one file and with one {mention('seed')}, explore with {mention('half', 'first')} and confirm with "
    f"{mention('half', 'second')}.",
)
