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
