"""How a table of orders is read: who ordered, when, and for how much."""

import datetime
from dataclasses import dataclass, field

from loadstone.schema.columns.dates import DateSpan
from loadstone.tables.table import Column

MEASURES = ("recency", "frequency", "spend")
FURTHER_MEASURES = ("tenure", "average_basket", "return_rate")
SCORES = dict(zip(MEASURES, ("r_score", "f_score", "m_score"), strict=True))


@dataclass(frozen=True, kw_only=True)
class Orders:
    """The columns of a table of orders, and what a model learnt from its first one. The defaults are format 1's."""

    customer: Column
    date: Column
    amount: Column  # the price of one, if there is a quantity
    quantity: Column | None = None
    number: str = ""  # lines that share this column are one order
    is_order_total: bool = False  # the amount is the whole order's, however many of its lines show it
    currency: str = ""  # the column that gives the amount's currency
    nets_returns: bool = False  # an order with a negative amount lowers spend, and is no purchase
    further: tuple[str, ...] = ()  # of `FURTHER_MEASURES`
    shares: dict[str, tuple[str, ...]] = field(default_factory=dict)  # the levels of categories that divide spend
    ignored: tuple[str, ...] = ()  # columns about a line, even if they never vary within a customer
    carried: tuple[str, ...] = ()  # the customers' own categories, which go into the rows of any file that has them
    where: str = ""  # the condition that an order had to meet

    currency_code: str = ""
    day: datetime.date | None = None  # that recency was counted from
    span: DateSpan | None = None  # of the customers' last orders
    quintiles: dict[str, tuple[float, ...]] = field(default_factory=dict)  # by measure

    @property
    def columns(self) -> list[Column]:
        return [self.customer, self.date, self.amount, *filter(None, [self.quantity])]

    @property
    def amount_text(self) -> str:
        """The amount as an option would give it."""
        return f"{self.quantity.name}*{self.amount.name}" if self.quantity else self.amount.name

    def share_names(self, category: str) -> list[str]:
        return [f"{category}: {level}" for level in self.shares.get(category, ())]

    @property
    def measures(self) -> list[str]:
        """Every column that is made for a customer."""
        shares = (name for category in self.shares for name in self.share_names(category))
        return [*MEASURES, *self.further, *shares, *(SCORES.values() if self.nets_returns else ())]

    def sentence(self) -> str:
        """How the measures are made."""
        amount = f"{self.quantity.name!r} times {self.amount.name!r}" if self.quantity else repr(self.amount.name)
        text = f"spend is the sum of {amount}"
        if self.is_order_total:
            text += ", taken once for each order"
        if "return_rate" in self.further:
            text += ", net of returns, which count as no order"
        return f"{text}. Lines with the same {self.number!r} are one order." if self.number else f"{text}."
