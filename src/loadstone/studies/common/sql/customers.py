"""Sums a table of orders into customers, as `schema.reshaping.order_sums` does."""

import datetime
from collections.abc import Sequence

from loadstone.base.words import fold
from loadstone.schema.reshaping.orders import MEASURES, SCORES, Orders
from loadstone.studies.common.sql.cells import Cells
from loadstone.studies.common.sql.query import INPUT
from loadstone.studies.common.sql.steps import Steps, named, select, table
from loadstone.studies.common.sql.syntax import clipped, identifier, joined, number, rounded, string, total, when

CUSTOMERS = "customers_of_input"
UNSUMMED = "unsummed_lines"  # a customer's lines that are in another currency, or whose figures cannot be read


def _lines(orders: Orders, today: datetime.date, details: Sequence[str], gaps: Sequence[str]) -> list[str]:
    """The table `order_lines`, of those that have a customer and are not after today."""
    steps = Steps()
    cells = Cells(steps, INPUT, gaps)
    quantity = cells.number(orders.quantity) if orders.quantity else "1"
    fields = {
        "customer": steps.add(cells.cell(orders.customer.name)),
        "days": cells.days_before(today, orders.date),
        "amount": f"{cells.number(orders.amount)} * {quantity}",
        "quantity": quantity,
        "order_number": f"NULLIF({cells.folded(orders.number)}, '')" if orders.number else "CAST(NULL AS TEXT)",
    }
    if orders.is_order_total:
        fields["line"] = steps.add("ROW_NUMBER() OVER ()")
    faults = [f"({condition})" for condition in cells.misread.values()]
    if orders.currency and orders.currency_code:
        code = orders.currency_code
        faults.append(f"{cells.folded(orders.currency, [code])} NOT IN ('', {string(fold(code))})")
    fields["is_faulty"] = when(joined("OR", faults), "1", "0")
    levels = [(category, own, level) for category, own in orders.shares.items() for level in own]
    for place, (category, own, level) in enumerate(levels):
        fields[f"in{place}"] = when(f"{cells.folded(category, own)} = {string(fold(level))}", "1", "0")
    fields |= {f"detail{place}": steps.add(cells.cell(name)) for place, name in enumerate(details)}
    has_customer = f"NOT {cells.is_gap(cells.folded(orders.customer.name), orders.customer)}"
    condition = f"{has_customer} AND COALESCE({fields['days']}, 0) >= 0"
    tables, last = steps.tables(INPUT, [*fields.values(), condition], "line", is_distinct=False)
    return [*tables, table("order_lines", select(named(fields), f"{last} WHERE {condition}"))]


def _purchases(orders: Orders, n_details: int) -> list[str]:
    """The table `purchases`: the lines with what each adds to spend, and whether it is a purchase or a return."""
    order, paid, is_purchase = "PARTITION BY customer, order_number", "amount", "1"
    if orders.is_order_total:
        once = when(f"line = MIN(line) OVER ({order})", f"MAX(amount) OVER ({order})", "0")
        paid = when("order_number IS NULL", "amount", once)
    if orders.nets_returns:
        net = when("order_number IS NULL", "paid", f"SUM(paid) OVER ({order}, days)")
        is_purchase = when(f"{net} < 0 OR {net} = 0 AND quantity < 0", "0", "1")
    latest = [
        f"FIRST_VALUE({own}) OVER (PARTITION BY customer ORDER BY COALESCE(CAST({own} AS TEXT), '') = '', "
        f"days NULLS LAST, {own} DESC) AS latest{place}"
        for place, own in enumerate(f"detail{place}" for place in range(n_details))
    ]
    return [
        table("payments", select(["*", f"{paid} AS paid"], "order_lines")),
        table("purchases", select(["*", f"{is_purchase} AS is_purchase", *latest], "payments")),
    ]


def _share(part: str) -> str:
    return when("bought > 0", rounded(clipped(f"({part}) / bought", 0, 1), 4))


def customer_tables(orders: Orders, today: datetime.date, needed: Sequence[str], gaps: Sequence[str]) -> list[str]:
    """The common table expressions that end in `CUSTOMERS`, which has the measures and the `needed` columns."""
    details = [name for name in needed if name not in (*orders.measures, orders.customer.name)]
    shares = [name for category in orders.shares for name in orders.share_names(category)]
    days, numbers = when("is_purchase = 1", "days"), when("is_purchase = 1", "order_number")
    sums = {
        "customer": "customer",
        "recency": f"CAST(MIN({days}) AS INTEGER)",
        "tenure": f"CAST(MAX({days}) AS INTEGER)",
        "frequency": f"COUNT(DISTINCT {numbers}) + SUM({when('order_number IS NULL', 'is_purchase', '0')})",
        "spend": rounded("SUM(paid)", 8),
        "bought": rounded("SUM(paid * is_purchase)", 8),
        "faults": "SUM(is_faulty)",
        **{f"share{place}": f"SUM(paid * is_purchase * in{place})" for place in range(len(shares))},
    }
    latest = [f"latest{place}" for place in range(len(details))]
    measures = {name: name for name in (*MEASURES, "tenure")}
    measures["average_basket"] = when("frequency > 0", rounded("bought / frequency", 2))
    measures["return_rate"] = _share("bought - spend")
    measures |= {name: _share(f"share{place}") for place, name in enumerate(shares)}
    for measure, cuts in orders.quintiles.items():
        passed = total(when(f"{measure} > {number(cut)}", "1", "0") for cut in cuts)
        score = f"5 - {passed}" if measure == "recency" else f"1 + {passed}"
        measures[SCORES[measure]] = when(f"frequency > 0 AND {measure} IS NOT NULL", score)
    columns = {orders.customer.name: "customer"} | {name: measures[name] for name in orders.measures}
    columns |= dict(zip(details, latest, strict=True)) | {UNSUMMED: "faults"}
    return [
        *_lines(orders, today, details, gaps),
        *_purchases(orders, len(details)),
        table("sums", select([*named(sums), *latest], f"purchases GROUP BY {', '.join(['customer', *latest])}")),
        table(CUSTOMERS, select([f"{value} AS {identifier(name)}" for name, value in columns.items()], "sums")),
    ]
