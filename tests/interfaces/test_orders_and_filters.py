import numpy as np
import pandas as pd
import pytest
from support import DATA, warning_text

import loadstone as ls

PER = {"per": "customer", "date": "date", "amount": "amount", "k": 2}


@pytest.fixture
def lines():
    random = np.random.default_rng(0)
    order = random.integers(0, 600, 1000)
    return pd.DataFrame(
        {
            "order_id": order,
            "customer": [f"c{number % 90}" for number in order],
            "date": pd.Timestamp("2026-01-01") + pd.to_timedelta(order // 2, "D"),
            "amount": random.gamma(2, 20, 1000).round(2),
            "channel": np.where(order % 7 < 4, "Web", "Shop"),
        }
    )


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


def test_where_takes_labels_patterns_and_notices_a_misspelling(lines):
    def used(table, where, columns):
        return ls.components(table, where=where, columns=columns)

    by_label, by_code = (used(DATA / "bfi.sav", f"gender = {value}", ["A1", "A2"]) for value in ("'Female'", 2))
    assert by_label.summary["rows_used"] == by_code.summary["rows_used"] < 2000
    table = lines.assign(other=lines.amount[::-1].to_numpy())
    assert used(table, "channel like 'WE%'", ["amount", "other"]).summary["rows_used"] == (lines.channel == "Web").sum()
    assert "'Shp'" in warning_text(used(table, "channel <> 'Shp'", ["amount", "other"]), "where_unknown")


@pytest.mark.parametrize("where", ["'web' = channel", "'shop' <> channel", "tier <> 'b' and 'WEB' = \"channel\""])
def test_text_may_come_before_its_column(lines, where):
    table = lines.assign(other=lines.amount[::-1].to_numpy(), tier=["a"] * 999 + ["b"])
    result = ls.components(table, where=where, columns=["amount", "other"])
    assert (
        result.summary["rows_used"] == ((table.channel == "Web") & ((table.tier == "a") | ("tier" not in where))).sum()
    )
    assert "where_unknown" not in result.summary["warnings"]
