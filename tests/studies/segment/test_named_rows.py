"""A segment report on rows that have names."""

import numpy as np
import pandas as pd
import polars as pl
from drawing import drawn, texts
from support import DATA, customers

import loadstone as ls


def shown(result, key):
    return texts(drawn(result.findings.charts[key].at_fixed_width()))


def test_members_are_listed_and_the_tree_names_every_leaf_and_branch():
    result = ls.segment(pl.read_csv(DATA / "un98.csv").head(90), method="ward", k=3)
    rows, leaves = result.rows.drop_nulls("segment"), shown(result, "dendrogram")
    assert {name[:23] for name in rows["country"]} <= {leaf[:23] for leaf in leaves}
    for segment, name, _, members in result.tables["members"].rows():
        assert set(members.split(", ")) == set(rows.filter(segment=segment)["country"])
        assert any(text.startswith(f"{segment} ") and name[:20] in text for text in leaves)
    assert "Ward, J. H." in " ".join(result.findings.sections[-1].blocks[-1].items)
    assert "above" not in result.findings.sections[-1].blocks[0].text


def test_rows_with_a_personal_id_are_not_listed():
    frame = customers(80)[0].with_columns(pl.col("customer_id") + "@example.com")
    result = ls.segment(frame, method="ward", k=3)
    assert "members" not in result.tables
    assert b"@example" not in result.findings.to_json()


def test_two_columns_are_the_map_and_otherwise_the_axes_say_which_way_is_high():
    frame = pl.read_csv(DATA / "usarrests.csv")
    two = ls.segment(frame, columns="Murder,UrbanPop", k=3, method="kmeans")
    points = two.findings.charts["map"].spec["layer"][0]["layer"][0]["data"]["values"]
    assert {(point["x"], point["y"]) for point in points} == set(frame.select("Murder", "UrbanPop").rows())
    assert {"murder", "urban pop", "Texas"} <= set(shown(two, "map"))
    opposed = ls.segment(frame.select("state", "Assault", "Rape", calm=30 - pl.col("Murder")), k=3, method="kmeans")
    assert any("higher assault" in text and "lower calm" in text for text in shown(opposed, "map"))


def test_a_panel_shows_who_moved():
    random = np.random.default_rng(0)
    panel = pd.DataFrame(
        [(f"Land {i}", year) for i in range(20) for year in (2019, 2020, 2021)], columns=["country", "year"]
    )
    is_rich = (panel.index >= 30) | ((panel.country == "Land 3") & (panel.year > 2019))
    panel[["income", "schooling", "health"]] = 20 + 10 * is_rich.to_numpy()[:, None] + random.normal(size=(60, 3))
    result = ls.segment(panel, k=2, method="kmeans")
    assert result.tables["movers"].rows() == [("Land 3", 2, 1, "2 (2019) → 1 (2020)")]
    assert [row[1:] for row in result.tables["transitions"].rows()] == [(10, 0), (1, 9)]
    assert result.tables["members"]["Rows"].to_list() == [11, 9]
