"""What happens between reading a table and studying it: `--where`, and one row per customer."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from loadstone.base.errors import DataError, OptionError
from loadstone.base.mentions import mention
from loadstone.base.words import fold
from loadstone.prepare.recipe import require_named
from loadstone.prepare.variables import latest_date, parse_as_of
from loadstone.schema.orders import MEASURES, Orders
from loadstone.schema.where import columns_in, rows_where, with_excluded_reasons
from loadstone.studies.outcome import FittedModel, Outcome
from loadstone.studies.spec import ApplyOptions, RunOptions, Study, StudyOptions
from loadstone.tables.table import Column, Note, Table


@dataclass(frozen=True)
class PerCustomer:
    """A model of customers, which takes orders and sums them up first."""

    orders: Orders
    model: FittedModel

    @property
    def id(self) -> str | None:
        return self.model.id

    @property
    def columns(self) -> list[Column]:
        return [*self.model.columns, *self.orders.columns]

    def apply(self, table: Table, options: ApplyOptions) -> Outcome:
        return replace(self.model.apply(table, options), model=self)

    def _counted(self, table: Table) -> Table:
        """Spend and frequency mean the same only if the same kinds of order count. A period is not carried over."""
        names = columns_in(self.orders.where)
        chooses_sample = {fold(self.orders.date.name), fold(self.orders.customer.name)} & set(map(fold, names))
        if all(map(table.find, names)) and not chooses_sample:
            return rows_where(table, self.orders.where)
        text = f"The model counted only orders where {self.orders.where}, and here every order counts."
        return replace(
            table, notes=(*table.notes, Note("where_differs", text, True, f"To narrow them, give {mention('where')}."))
        )

    def customers(self, table: Table, options: ApplyOptions) -> Table:
        if all(map(table.find, MEASURES)) and not table.find(self.orders.date.name):
            return table  # it has been summed up already
        require_named(table, [column.name for column in self.orders.columns])
        table = self._counted(table) if self.orders.where and not options.where else table
        return _customers(table, self.orders, options.as_of, [column.name for column in self.model.columns])


def _customers(table: Table, orders: Orders, as_of: str | None, also: list[str] | None = None) -> Table:
    dates = table.value_counts(table.find(orders.date.name) or "")
    if dates.is_empty():
        raise DataError(f"{orders.date.name!r} is blank in every order, so there is no recency. Fill it in.")
    return orders.per_customer(table, parse_as_of(as_of) or latest_date(dates), also)


def _shaped(
    table: Table, options: RunOptions, summarise: Callable[[Table], Table] | None, work: Callable[[Table], Outcome]
) -> tuple[Table, Outcome]:
    """The table whose rows the results belong to, and the outcome."""
    used = rows_where(table, options.where) if options.where else table
    if summarise and (customers := summarise(used)) is not used:
        return customers, work(customers)
    outcome = work(used)
    if used is table:
        return table, outcome
    extras = {name: extra.unfiltered(used) for name, extra in outcome.extras.items()}
    return table, replace(outcome, results=used.combine(outcome.results, with_excluded_reasons), extras=extras)


def run_study(study: Study, table: Table, options: StudyOptions) -> tuple[Table, Outcome]:
    run = study.part("study").run
    if not (options.per or options.date or options.amount):
        return _shaped(table, options, None, lambda used: run(used, options))
    if not (options.per and options.date and options.amount):
        raise OptionError(
            f"{mention('per')}, {mention('date')} and {mention('amount')} go together: who ordered, when, and for how much. Give all three.",
            "per",
        )
    orders = Orders.of(table, options.per, options.date, options.amount)
    named, as_of = replace(options, id=options.id or orders.customer.name), getattr(options, "as_of", None)
    customers, outcome = _shaped(
        table, options, lambda used: _customers(used, orders, as_of), lambda used: run(used, named)
    )
    return customers, replace(outcome, model=PerCustomer(replace(orders, where=options.where or ""), outcome.model))


def apply_model(model: FittedModel, table: Table, options: ApplyOptions) -> tuple[Table, Outcome]:
    summarise = (lambda used: model.customers(used, options)) if isinstance(model, PerCustomer) else None
    return _shaped(table, options, summarise, lambda used: model.apply(used, options))
