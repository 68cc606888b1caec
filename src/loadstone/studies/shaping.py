"""Runs a study or a model on the reshaped table, and lines its results up with the input's rows."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from loadstone.base.errors import OptionError
from loadstone.base.mentions import mention
from loadstone.schema.reshaping.orders import Orders
from loadstone.schema.reshaping.where import rows_where, with_excluded_reasons
from loadstone.studies.outcome import FittedModel, Outcome
from loadstone.studies.spec import ApplyOptions, RunOptions, Study, StudyOptions
from loadstone.tables.table import Column, Table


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

    def customers(self, table: Table, options: ApplyOptions) -> Table:
        keep = [column.name for column in self.model.columns]
        return self.orders.replay(table, as_of=options.as_of, keep=keep, is_filtered=bool(options.where))


def _run_reshaped(
    table: Table, options: RunOptions, summarise: Callable[[Table], Table] | None, work: Callable[[Table], Outcome]
) -> tuple[Table, Outcome]:
    """`work` on the filtered rows, or on the customers that `summarise` makes of them."""
    used = rows_where(table, options.where) if options.where else table
    if summarise and (customers := summarise(used)) is not used:
        return customers, work(customers)
    outcome = work(used)
    if used is table:
        return table, outcome
    extras = {name: extra.unfiltered(used) for name, extra in outcome.extras.items()}
    return table, replace(outcome, results=used.combine(outcome.results, with_excluded_reasons), extras=extras)


def run_study(study: Study, table: Table, options: StudyOptions) -> tuple[Table, Outcome]:
    """Run a study. Returns the table whose rows the results belong to, and the outcome."""
    run = study.part("study").run
    if not (options.per or options.date or options.amount):
        return _run_reshaped(table, options, None, lambda used: run(used, options))
    if not (options.per and options.date and options.amount):
        raise OptionError(
            f"{mention('per')}, {mention('date')} and {mention('amount')} go together: "
            "who ordered, when, and for how much. Give all three.",
            "per",
        )
    orders = Orders.of(table, options.per, options.date, options.amount)
    named, as_of = replace(options, id=options.id or orders.customer.name), getattr(options, "as_of", None)
    customers, outcome = _run_reshaped(
        table, options, lambda used: orders.per_customer(used, as_of), lambda used: run(used, named)
    )
    return customers, replace(outcome, model=PerCustomer(replace(orders, where=options.where or ""), outcome.model))


def apply_model(model: FittedModel, table: Table, options: ApplyOptions) -> tuple[Table, Outcome]:
    """Score new rows. Returns the table whose rows the results belong to, and the outcome."""
    summarise = (lambda used: model.customers(used, options)) if isinstance(model, PerCustomer) else None
    return _run_reshaped(table, options, summarise, lambda used: model.apply(used, options))
