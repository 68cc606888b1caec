"""Describing columns, rules and ideas."""

import numpy as np
import pytest
from support import DATA, customers

import loadstone as ls


def test_described_columns_appear_without_forming_segments():
    frame, kinds = customers()
    result = ls.segment(
        frame.with_columns(nps=kinds * 3.0),
        describe="nps,channel",
        value="spend",
        order_by="spend",
        names="Bronze,Silver,Gold",
    )
    assert result.summary["columns_used"] == ["age", "income", "spend", "visits"]
    assert result.rows["segment_name"].to_list() == np.array(["Silver", "Bronze", "Gold"])[kinds].tolist()
    assert result.tables["profiles"].filter(Column="nps", Figure="mean").row(0)[2:5] == (3, 0, 6)
    assert result.tables["value"]["Share of value"][2] == pytest.approx(
        frame["spend"].filter(kinds == 2).sum() / frame["spend"].sum()
    )


def test_a_rule_does_by_hand_what_it_claims():
    result = ls.segment(DATA / "usarrests.csv", k=3)
    rows = result.rows.rename({"Murder": "murder", "Assault": "assault", "UrbanPop": "urban pop", "Rape": "rape"})
    left = np.ones(len(rows), bool)
    for segment, text, catches, right, agreement in result.tables["rules"].rows():
        met = left.copy()
        for condition in [] if text == "everyone else" else text.replace(" and ", ", ").split(", "):
            name, _, cut = condition.replace(" at most ", " over ").partition(" over ")
            met &= (rows[name].to_numpy() > float(cut)) == (" over " in condition)
        inside = rows["segment"].to_numpy() == segment
        assert [catches, right, agreement] == pytest.approx(
            [met[inside].mean(), inside[met].mean(), (met == inside).mean()]
        )
        left &= ~met
    assert not left.any()


def test_ideas_come_only_where_columns_are_clearly_about_buying():
    assert "gone quiet" in ls.segment(example=True).to_html()
    assert "Idea to test" not in ls.segment(DATA / "iris.csv").to_html()
