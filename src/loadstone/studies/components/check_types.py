"""The checks of `components`. Those that it shares with `factors` are declared there."""

from loadstone.base.checks import CheckType
from loadstone.base.mentions import mention

NO_STRUCTURE = CheckType(
    "no_structure",
    "No component holds more variance than chance would give.",
    "Fewer columns cannot say the same, so keep them all.",
)
DOMINANT_COLUMN = CheckType(
    "dominant_column",
    "One unscaled column has over half of all the variance.",
    f"The first component mostly repeats it. Use {mention('scale', 'z')}.",
)
NO_ASSOCIATION = CheckType(
    "no_association",
    "In a table of counts, the rows' profiles differ by no more than chance might give.",
    "The map may show only noise. Collect more counts, or merge rare rows and columns.",
)
LOOKS_LIKE_COUNTS = CheckType(
    "looks_like_counts",
    "A few named rows hold only whole numbers from 0 up, as a table of counts does.",
    f"If they are counts, such as of brands by attributes, use {mention('method', 'correspondence')}.",
)
SMALL_GROUPS = CheckType(
    "small_groups",
    "A group's figures rest on few rows.",
    f"Its place on the map is uncertain. Leave it out with {mention('where')}.",
)
