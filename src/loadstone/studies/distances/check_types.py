"""The checks of `distances`."""

from loadstone.base.checks import CheckType
from loadstone.base.mentions import mention

BLANK_PAIRS = CheckType(
    "blank_pairs",
    "Some pairs have too few columns in common, so their distance is blank.",
    f"Exclude the columns with most gaps, or lower {mention('coverage')}.",
)
PARTIAL_PAIRS = CheckType(
    "partial_pairs",
    "Some distances rest on only the columns that both units have.",
    f"To leave those blank, give {mention('coverage', 1)}.",
)
OVERLAPPING_COLUMNS = CheckType(
    "overlapping_columns",
    "Two columns are nearly copies of each other, so what they measure counts twice in a distance.",
    f"Exclude one, or use {mention('metric', 'mahalanobis')}.",
)
