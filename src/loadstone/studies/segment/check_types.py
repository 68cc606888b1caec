"""The checks of `segment`."""

from loadstone.base.checks import CheckType
from loadstone.base.mentions import mention

UNSTABLE_SEGMENTS = CheckType(
    "unstable_segments",
    "A segment does not come back when the rows are resampled.",
    "Do not build a plan on those boundaries alone.",
)
SEGMENTS_MISS_GROUPS = CheckType(
    "segments_miss_groups",
    "There are distinct groups, and the segments cut across them.",
    f"Try another {mention('method')}, or leave out the columns that only add noise.",
)
SMALL_SEGMENTS = CheckType(
    "small_segments",
    "A segment has under 2% of the rows, or fewer than five.",
    f"Look at those rows one by one, or try a smaller {mention('k')}.",
)
ONE_COLUMN = CheckType(
    "one_column",
    "One column alone gives the segments.",
    "The other columns add little. Exclude it to see what else there is.",
)
MANY_COLUMNS = CheckType(
    "many_columns",
    "The columns vary in so many directions that distances mean little.",
    f"Choose the columns that matter with {mention('columns')}, or use {mention('pca')} with a small count.",
)
DROWNED_COLUMNS = CheckType(
    "drowned_columns",
    "Unscaled columns had almost no say beside those in larger units.",
    f"Use {mention('scale', 'z')}.",
)
NOISE_COLUMNS = CheckType(
    "noise_columns",
    "The segments hardly differ on some of the columns that formed them.",
    f"To keep them in view without their adding noise, use {mention('describe')}.",
)
PATCHY_VALUE = CheckType(
    "patchy_value",
    "A column that values or orders the segments is blank for over a fifth of one.",
    "Totals and order that rest on it may be wrong. Fill it in.",
)
TIED_HEIGHTS = CheckType(
    "tied_heights", "A tree was cut between merges of equal height.", f"Try another {mention('k')}."
)
TREE_RULE = CheckType("tree_rule", "New rows are scored by a rule that only approximates the tree.")
SEGMENTS_CHANGED = CheckType(
    "segments_changed",
    "After a refit, a segment has many other members than before.",
    "Read the cards to see whether the names still fit.",
)
SEGMENT_SHIFT = CheckType(
    "segment_shift",
    "Among new rows, a segment is much larger or smaller than in training.",
    f"If the rows have really changed, refit with {mention('like')} this model.",
)


CLOSE_CALL = CheckType(
    "close_call",
    "The verdict is near its bar, and another sample could change it.",
    "Do not rest a decision on the headline alone.",
)
RESPONSE_STYLE = CheckType(
    "response_style",
    "The segments differ mainly in how highly people rate everything.",
    f"If that is a habit of answering and not the point, add {mention('centre_respondents', True)}.",
)
