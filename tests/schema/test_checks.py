from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
from support import customers, triggered

import loadstone as ls

PER = {"per": "customer", "date": "date", "amount": "amount"}


def test_a_filter_names_text_that_no_row_has():
    result = ls.components(customers()[0], where="channel <> 'Shp'")
    assert triggered(result, "where_unknown").text == "`where` names 'Shp', which no row has."


def test_a_models_period_is_not_carried_over(lines):
    applied = ls.components(lines, where="date < '2026-06-01'", **PER).model.apply(lines)
    assert "only orders where date < '2026-06-01'" in triggered(applied, "where_differs").text


def test_incomplete_orders_are_counted(lines):
    lines.loc[:9, "amount"] = np.nan
    lines.loc[10:12, "date"] = pd.NaT
    lines.loc[20:24, "customer"] = None
    result = ls.components(lines, **PER)
    assert "missing in 10 rows, so spend" in triggered(result, "orders_without_amount").text
    assert "missing in 3 rows, so recency" in triggered(result, "orders_without_date").text
    assert triggered(result, "orders_left_out").text.startswith("5 rows had no customer")


def test_orders_after_the_reference_day_are_left_out(lines):
    later = (lines.date > "2026-09-01").sum()
    result = ls.components(lines, as_of="2026-09-01", **PER)
    assert triggered(result, "orders_left_out").text == f"{later} rows had no customer or came after 2026-09-01."


def test_inspect_says_when_orders_cannot_be_summed(lines):
    text = triggered(ls.inspect(lines.drop(columns="date").rename(columns={"customer": "customer_id"})), "orders").text
    assert "'customer_id' has 90 values in 1,000 rows" in text


def test_a_first_release_model_of_orders_says_that_it_has_no_day():
    folder = Path(__file__).parents[1] / "stored" / "1" / "segment-orders"
    model = ls.load(folder / "model.loadstone")
    assert "this file's last order" in triggered(model.apply(folder / "simulated_input.csv"), "unknown_day").text
    assert "unknown_day" not in model.apply(folder / "simulated_input.csv", as_of="2025-12-31").summary["warnings"]


def test_inspect_names_a_column_that_reads_in_two_ways():
    inspected = ls.inspect(customers(60)[0].with_columns(joined=pl.lit("03/04/2026")))
    assert "'joined'" in triggered(inspected, "ambiguous").text


def test_inspect_says_when_nothing_can_be_analysed():
    check = triggered(ls.inspect(pl.DataFrame({"a": [5] * 9, "b": ["same"] * 9})), "unusable")
    assert (check.text, check.advice) == ("No column can be analysed.", "Check `separator` and `header_row`.")
    check = triggered(ls.inspect(pl.DataFrame({"a": [5.5, 7.5]})), "unusable")
    assert ("only 2 usable rows" in check.text, check.advice) == (True, "")
