"""The checks of `factors`, some of which `confirm` and `components` also make."""

from loadstone.base.checks import CheckType
from loadstone.base.mentions import mention

SMOOTHED = CheckType(
    "smoothed",
    "The correlation matrix was not positive definite, and was smoothed.",
    f"Try {mention('correlation', 'pearson')}, {mention('missing', 'listwise')} or fewer items.",
)
NEAR_COPIES = CheckType(
    "near_copies", "Two items correlate over .95.", "Such a pair can form a factor of its own. Keep one of the two."
)
HEYWOOD = CheckType(
    "heywood",
    "The solution is improper: an item has no variance of its own, or in `confirm` a correlation is impossible.",
    "The solution is improper. Try fewer factors, or drop a near-duplicate item.",
)
POOR_FIT = CheckType(
    "poor_fit",
    "The factor model falls short of the usual standards of fit, or its fit cannot be tested.",
    "Compare the neighbouring solutions under “Number of factors”.",
)
THIN_FACTOR = CheckType(
    "thin_factor", "Fewer than three items belong to a factor.", "Such a factor rarely replicates. Try fewer."
)
LOW_RELIABILITY = CheckType(
    "low_reliability",
    "A scale's alpha, or in `confirm` its composite reliability, is under .70.",
    "Scores there are too noisy for judging individuals.",
)
OVERLAPPING_SCALES = CheckType(
    "overlapping_scales",
    "Two scales have an HTMT over .85, or in `confirm` their factors correlate over .90.",
    "They may be one factor.",
)
KMO = CheckType(
    "kmo",
    "The Kaiser-Meyer-Olkin measure of sampling adequacy is under .60.",
    "The items share little. Drop the items with the lowest KMO.",
)
BARTLETT = CheckType(
    "bartlett", "Bartlett's test does not show that the items correlate at all.", "The correlations could be chance."
)
SAMPLE_SIZE = CheckType(
    "sample_size",
    "There are under 100 rows, or under 5 per item.",
    "Under 100 rows, or 5 per item, loadings are unstable.",
)
CENTRED = CheckType(
    "centred",
    "Each respondent's mean was removed, and with it whatever all the items share.",
    "Compare with a run without it.",
)
SINGLE_FACTOR = CheckType(
    "single_factor",
    "There are several factors, but the first component holds over half of the variance.",
    "That may be a general factor, or bias from asking everything in one way.",
)
INTERVALS = CheckType("intervals", "Too few resamples could be analysed to give the loadings intervals.")
CONSTANT_ITEMS = CheckType(
    "constant_items",
    "A column is empty or never varies, and was left out.",
    "If it is an item, check how it was exported.",
)
ITEMS_LEFT_OUT = CheckType(
    "items_left_out",
    "A column could be a rating, but did not match the items and was left out.",
    f"To bring them in, name all the items with {mention('columns')}.",
)
BACKGROUND_COLUMNS = CheckType(
    "background_columns",
    "With no rating items, numbers such as age or income were analysed too.",
    f"If those only describe the respondents, {mention('exclude')} them.",
)
ONE_ANSWER = CheckType(
    "one_answer",
    "Some respondents gave the same answer to every rating item.",
    "They are kept, and marked in the one_answer column.",
)
ASSUMED_ENDS = CheckType(
    "assumed_ends",
    "Items were reversed on a scale whose ends the file does not label.",
    "If the scale has other ends, each scale mean is off by a constant. Factor scores are not affected.",
)
UNCLEAR_DIRECTION = CheckType(
    "unclear_direction",
    "About as many of a factor's items run against it as with it, so either end could be called high.",
    f"Check that this is the end that you mean. If not, name the factor in {mention('reverse')}.",
)
BETTER_TOOL = CheckType("better_tool", "The columns suit `components` better than `factors`, or the reverse.")
GROUPS_DIFFER = CheckType(
    "groups_differ",
    "A group's loadings differ from the reference group's by more than chance.",
    "At .95 or more, the difference is small.",
)
