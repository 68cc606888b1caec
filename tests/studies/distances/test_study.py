import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose
from scipy.spatial.distance import cdist
from studies.index.simulated import countries
from support import DATA, triggered

import loadstone as ls

ARRESTS = pd.read_csv(DATA / "usarrests.csv")
VALUES = ARRESTS.drop(columns="state").to_numpy(float)
Z = (VALUES - VALUES.mean(axis=0)) / VALUES.std(axis=0, ddof=1)
OFF_DIAGONAL = ~np.eye(50, dtype=bool)
EXPECTED = {
    "euclidean": cdist(Z, Z),
    "manhattan": cdist(Z, Z, "cityblock"),
    "cosine": cdist(Z, Z, "cosine"),
    "kogut-singh": ((VALUES[:, None] - VALUES) ** 2 / VALUES.var(axis=0, ddof=1)).mean(axis=2),
    "mahalanobis": cdist(VALUES, VALUES, "mahalanobis", VI=np.linalg.inv(np.cov(VALUES.T))),
    "gower": (np.abs(VALUES[:, None] - VALUES) / np.ptp(VALUES, axis=0)).mean(axis=2),
}


def distance(result, a, b):
    return result.pairs.filter(**{"from": a, "to": b})["distance"].item()


@pytest.mark.parametrize("metric", EXPECTED)
def test_each_metric_equals_its_definition_and_a_saved_model_repeats_it(metric, tmp_path):
    result = ls.distances(ARRESTS, metric=metric)
    assert_allclose(result.pairs["distance"], EXPECTED[metric][OFF_DIAGONAL], atol=1e-10)
    others = np.where(OFF_DIAGONAL, EXPECTED[metric], np.nan)
    assert result.rows["nearest"].tolist() == ARRESTS.state[np.nanargmin(others, axis=1)].tolist()
    assert_allclose(result.rows["farthest_distance"], np.nanmax(others, axis=1))
    folder = result.save(tmp_path)
    assert pl.read_csv(folder / "pairs.csv").columns == ["from", "to", "distance"]
    few = ls.load(folder / "model.loadstone").apply(ARRESTS.head(3))
    assert distance(few, "Alaska", "Arizona") == pytest.approx(EXPECTED[metric][1, 2])


def test_the_map_of_euclidean_distances_is_that_of_the_principal_components():
    points = pl.DataFrame(ls.distances(ARRESTS).findings.charts["map"].spec["layer"][0]["data"]["values"]).sort("name")
    scores = ls.components(ARRESTS, components=2).rows.sort_values("state")
    assert_allclose(points.select("x", "y").to_numpy(), scores[["PC1", "PC2"]], atol=1e-3)


def test_an_origin_gives_its_own_pairs_and_each_columns_share(open_report):
    table = ARRESTS.assign(code=[f"S{number:02}" for number in range(50)])
    result = ls.distances(table, metric="kogut-singh", origin="s01")
    assert set(result.pairs["from"]) == {"Alaska"}
    assert_allclose(result.rows["distance"], EXPECTED["kogut-singh"][1], atol=1e-10)
    squares = (Z[0] - Z[1]) ** 2
    assert result.tables["origin"].filter(Unit="Alabama")["Share of Rape"].item() == pytest.approx(
        squares[3] / squares.sum()
    )
    assert "Kogut, B." in open_report(result, 375).inner_text("#methods")
    with pytest.raises(ls.OptionError, match="Did you mean 'Alaska'"):
        ls.distances(table, origin="Alasca")


@pytest.mark.parametrize("metric", EXPECTED)
def test_pairs_with_little_in_common_are_blank(metric):
    table = ARRESTS.astype({"Assault": float, "UrbanPop": float})
    table.loc[0, ["Murder", "Assault"]] = table.loc[1, "Rape"] = np.nan
    result = ls.distances(table, metric=metric)
    assert distance(result, "Alabama", "Alaska") is None
    assert result.summary["blank_pairs"] == 2
    assert "Alabama" in triggered(result, "blank_pairs").text
    assert "both units have" in triggered(result, "partial_pairs", "note").text
    if metric == "kogut-singh":
        values = table.drop(columns="state")
        wanted = ((values.loc[0] - values.loc[2]) ** 2 / values.var()).mean()
        assert distance(result, "Alabama", "Arizona") == pytest.approx(wanted)
        assert distance(ls.distances(table, coverage=1), "Alabama", "Arizona") is None


def test_gower_takes_categories_and_the_others_say_that_they_do_not():
    table = ARRESTS.assign(coast=["East", "West"] * 25)
    assert_allclose(ls.distances(table, metric="gower").pairs["distance"][0], (4 * EXPECTED["gower"][0, 1] + 1) / 5)
    assert "coast" in ls.distances(table).summary["columns_left_out"]
    with pytest.raises(ls.DataError, match="gower"):
        ls.distances(table, columns="Murder,coast")


def test_a_panel_is_paired_within_each_period_on_one_scale():
    then = countries(12).assign(year=2019)
    panel = pd.concat([then, then.assign(year=2020, **{name: then[name] * 2 for name in ("trade", "law", "tax")})])
    result = ls.distances(panel)
    assert result.pairs.columns == ["from", "to", "year", "distance"]
    first, second = (result.pairs.filter(year=year)["distance"] for year in (2019, 2020))
    assert len(first) == 12 * 11
    assert_allclose(second, 2 * first)
    assert "in 2020" in result.findings.headline
    assert result.model.apply(panel).pairs.equals(result.pairs)
    assert len(ls.distances(panel, origin="C3").pairs) == 2 * 11


def test_too_many_pairs_are_refused_unless_there_is_an_origin():
    table = countries(2300)
    with pytest.raises(ls.DataError, match=r"5,287,700 pairs.*origin"):
        ls.distances(table)
    assert len(ls.distances(table, origin="C7").pairs) == 2299


def test_a_copy_is_left_out_or_else_counts_twice_and_defeats_mahalanobis():
    table = countries().assign(again=lambda frame: 2 * frame.law)
    assert "again" not in ls.distances(table).summary["columns_used"]
    asked = list(table.select_dtypes("number"))
    assert "'again' and 'law'" in triggered(ls.distances(table, columns=asked), "overlapping_columns", "note").text
    with pytest.raises(ls.DataError, match="redundant"):
        ls.distances(table, columns=asked, metric="mahalanobis")


def test_names_that_repeat_or_are_personal_never_label_a_pair():
    with pytest.raises(ls.DataError, match="Several rows are called 'C1'"):
        ls.distances(countries().replace("C2", "C1"), id="country")
    result = ls.distances(countries().assign(country=lambda frame: frame.country + "@example.com"))
    assert b"@example" not in result.findings.to_json()
    assert result.pairs["from"][0].startswith("row ")
