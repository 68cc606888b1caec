"""The checks on filters, orders and the columns that `inspect` shows."""

from loadstone.base.checks import CheckType
from loadstone.base.mentions import mention

WHERE_UNKNOWN = CheckType(
    "where_unknown", "The filter compares a column with text that no row has.", "Check its spelling."
)
WHERE_REMOVES_NONE = CheckType("where_removes_none", "The filter removes no row.", "Check that it says what you meant.")
WHERE_DIFFERS = CheckType(
    "where_differs",
    "The model was built on filtered orders, and that filter was not applied to the new ones.",
    f"To narrow them, give {mention('where')}.",
)
SERIES_ABSENT = CheckType(
    "series_absent",
    "A long table has no rows for some of the model's series, so they count as gaps.",
    "If it should have them, check their spelling.",
)
ORDERS_WITHOUT_AMOUNT = CheckType(
    "orders_without_amount", "Some orders have no amount, so spend may be too low.", "Fill it in, if you can."
)
ORDERS_WITHOUT_DATE = CheckType(
    "orders_without_date", "Some orders have no date, so recency may be too long.", "Fill it in, if you can."
)
ORDERS_LEFT_OUT = CheckType(
    "orders_left_out",
    "Some orders have no customer, or come after the day that recency is counted from.",
    "They were not counted.",
)
UNKNOWN_DAY = CheckType(
    "unknown_day",
    "A model of orders from the first release does not hold the day that it counted recency from.",
    f"Unless this is a whole export, give the day with {mention('as_of')}. A refitted model holds its day.",
)
ORDERS = CheckType("orders", "The rows look like orders or a long table, and it is not clear how to reshape them.")
AMBIGUOUS = CheckType("ambiguous", "A column cannot be used until it is corrected or an option says how to read it.")
UNUSABLE = CheckType(
    "unusable",
    "No column can be analysed, or the rows cannot be prepared as they are.",
    f"Check {mention('separator')} and {mention('header_row')}.",
)
