import datetime

import numpy as np
import pandas as pd
import polars as pl
import pytest
from support import warning_text

import loadstone as ls

PER = {"per": "customer", "date": "date", "amount": "amount", "k": 2}


def test_lines_of_one_order_count_once(lines):
    rows = ls.segment(lines, **PER).rows
    assert dict(zip(rows["customer"], rows["frequency"], strict=True)) == dict(
        lines.groupby("customer").order_id.nunique()
    )


def test_apply_counts_the_same_kinds_of_order_but_not_the_same_period(lines, tmp_path):
    fitted = ls.segment(lines, where="channel = 'web'", **PER)
    fitted.save(tmp_path / "web")
    applied = ls.load(tmp_path / "web/model.loadstone").apply(lines)
    assert list(applied.rows["spend"]) == list(fitted.rows["spend"])
    ls.segment(lines, where="date < '2026-06-01'", **PER).save(tmp_path / "early")
    later = ls.load(tmp_path / "early/model.loadstone").apply(lines)
    assert later.rows["spend"].sum() == pytest.approx(lines.amount.sum())
    assert "every order counts" in warning_text(later, "where_differs")


def test_blank_amounts_are_warned_of(lines):
    lines.loc[:9, "amount"] = np.nan
    assert "10 rows" in warning_text(ls.segment(lines, **PER), "orders_without_amount")


def orders(seed=0):
    random = np.random.default_rng(seed)
    who = random.integers(150, size=900)
    return pd.DataFrame(
        {
            "order_id": range(900),
            "Customer ID": [f"{number:04}" for number in who],
            "ordered": pd.Timestamp("2026-01-01") + pd.to_timedelta(random.integers(300, size=900), "D"),
            "total": random.lognormal(3, 0.7, 900).round(2),
            "region": np.array(["North", "South"])[who % 2],
            "product": random.choice(list("abc"), 900),
        }
    )


ORDER_COLUMNS = {"per": "Customer ID", "date": "ordered", "amount": "total"}


def test_orders_become_customers_unasked_and_options_keep_them():
    assert ls.segment(orders()).rows.equals(ls.segment(orders(), **ORDER_COLUMNS).rows)
    assert ls.segment(orders(), id="none").summary["rows_used"] == 900
    assert ls.segment(orders(), per="none").summary["rows_used"] == 900


def test_orders_become_customers_and_apply_does_the_same(command):
    frame = orders()
    frame.to_csv("orders.csv", index=False)
    by_customer = frame.groupby("Customer ID", sort=False)
    result = ls.segment("orders.csv", **ORDER_COLUMNS)
    assert result.summary["columns_used"] == ["recency", "frequency", "spend"]
    assert "region" in result.tables["describing"]["Column"]
    assert result.rows["recency"].to_list() == (frame.ordered.max() - by_customer.ordered.max()).dt.days.tolist()
    assert result.rows["frequency"].to_list() == by_customer.size().tolist()
    assert result.rows["spend"].to_list() == pytest.approx(by_customer.total.sum().tolist())
    assert command("apply", result.save("a") / "model.loadstone", "orders.csv", "--out", "b").exit_code == 0
    assert pl.read_csv("b/rows.csv", infer_schema=False).equals(pl.read_csv("a/rows.csv", infer_schema=False))
    assert (
        ls.segment(orders(1), like="b/model.loadstone", **ORDER_COLUMNS).summary["segments"]
        == result.summary["segments"]
    )


def test_dates_can_be_filtered_before_orders_are_summed():
    frame = orders()
    result = ls.segment(frame, where="ordered >= '2026-06-01'", **ORDER_COLUMNS)
    assert result.rows["frequency"].sum() == (frame.ordered >= datetime.datetime(2026, 6, 1)).sum()
