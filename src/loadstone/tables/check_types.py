"""The checks on how a file was read."""

from loadstone.base.checks import CheckType
from loadstone.base.mentions import mention

# Advice for the notes on rows that were skipped.
KEEP_TOTALS = f"If that is data, add {mention('keep_totals', True)}."
KEEP_ROWS = f"To read the rows as they stand, add {mention('plain_layout', True)}."

UNREADABLE_CHARACTERS = CheckType(
    "unreadable_characters",
    "Some characters are not valid in the encoding that the text was read in.",
    f"If letters look wrong, name the right encoding with {mention('encoding')}.",
)
NO_HEADER = CheckType(
    "no_header",
    "The first row looks like data, so the columns were given numbered names.",
    f"If that is wrong, give the row of column names with {mention('header_row')} (0 for none).",
)
UNITS_ROW = CheckType(
    "units_row",
    "The row under the column names seems to hold units, and was not read as data.",
    f"If it is data, add {mention('plain_layout', True)}.",
)
LONG_ROWS = CheckType(
    "long_rows",
    "Some rows have more cells than there are column names.",
    "A separator inside a value may have shifted the cells after it: check those rows.",
)
POSSIBLE_TOTAL = CheckType(
    "possible_total",
    "The last row is labelled like a total, but was kept because it is not the sum or mean of the rest.",
    "Delete the row if it is not data.",
)
STACKED_TABLES = CheckType(
    "stacked_tables",
    "The sheet holds several tables with different columns, and only one was read.",
    f"To read another, give the row of its column names with {mention('header_row')}.",
)
STRAY_CELL = CheckType(
    "stray_cell",
    "A lone cell far below the table in a workbook was skipped.",
    "If it is data, move it up to the table.",
)
STRAY_VALUES = CheckType(
    "stray_values",
    "A column of numbers, dates or yes and no has other values too, which became gaps.",
    f"Correct the cells, list them in {mention('missing_values')}, or name the column in {mention('categorical')}.",
)
MIXED_UNITS = CheckType(
    "mixed_units",
    "A column that was declared numeric mixes units, or percentages and plain numbers.",
    "Nothing was converted, except that 45% is 0.45. Put the column in one unit.",
)
UNKNOWN_SCALE = CheckType(
    "unknown_scale",
    "A column looks like a rating, but its words fit no known scale, so it was read as categories.",
    f"List its words from lowest to highest in {mention('rating_scale')}, "
    f"and any non-answers in {mention('missing_values')}.",
)
