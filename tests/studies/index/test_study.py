from pathlib import Path

import altair
import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose
from studies.index.simulated import countries
from support import DATA, expected, frame_of, warning_text

import loadstone as ls

LOWER = ["tfr", "infantMortality", "illiteracyMale", "illiteracyFemale"]


@pytest.fixture(scope="module")
def un98():
    return ls.index(DATA / "un98.csv", lower_is_better=LOWER)


def test_the_index_is_the_first_component_on_0_to_100():
    case = expected("pca")["un98_scaled"]
    frame = frame_of(case)
    result = ls.index(frame, lower_is_better=LOWER, log="none", clip=0)
    scores = ((frame - frame.mean()) / frame.std()) @ np.array(case["vectors"])[:, 0]
    scores *= np.sign(scores.corr(frame["lifeMale"]))
    assert_allclose(result.rows["index"], 100 * (scores - scores.min()) / np.ptp(scores), atol=1e-6)
    assert result.rows["rank"].tolist() == scores.rank(ascending=False).tolist()
    assert result.summary["variance_explained"] == pytest.approx(case["proportion"][0])


def test_every_country_with_enough_data_is_ranked_and_no_indicator_dominates(un98):
    frame, rows = pd.read_csv(DATA / "un98.csv"), un98.rows.to_pandas()
    assert rows["rank"].notna().tolist() == (frame.iloc[:, 2:].count(axis=1) >= 6).tolist()
    assert set(rows["left_out"].dropna()) == {"too little data to rank"}
    assert un98.tables["weights"]["Weight"].max() < 0.15
    ranks = rows.set_index("country")["rank"]
    assert ranks["Norway"] < 20 < 150 < ranks["Sierra.Leone"]
    assert "'economicActivityMale'" in warning_text(un98, "pulls_against")


def test_ranges_cover_leaving_out_an_indicator_and_widen_with_gaps(un98):
    frame = frame_of(expected("pca")["un98_scaled"])
    full = ls.index(frame, lower_is_better=LOWER).rows
    for column in ("GDPperCapita", "economicActivityFemale"):
        assert (
            ls.index(frame.drop(columns=column), lower_is_better=LOWER)
            .rows["rank"]
            .between(full.rank_best, full.rank_worst)
            .all()
        )
    widths = un98.tables["rank_ranges"]
    assert widths["Widest"][3] > 0 == ls.index(frame, lower_is_better=LOWER).tables["rank_ranges"]["Widest"][3]


def test_equal_weights_and_several_components():
    frame = pl.read_csv(DATA / "usarrests.csv")
    options = {"lower_is_better": "Murder,Assault,Rape", "log": "none"}
    values = frame.drop("state").to_numpy()
    wanted = (values - values.mean(axis=0)) / values.std(axis=0) @ [-1, -1, 1, -1]
    assert np.corrcoef(ls.index(frame, components="equal", **options).rows["index"], wanted)[0, 1] == pytest.approx(1)
    scores = ls.components(frame, components=2, rotation="varimax")
    variances = (scores.tables["loadings"][:, 1:].to_numpy() ** 2).sum(axis=0)
    wanted = scores.rows.select("PC1", "PC2").to_numpy() @ (variances * [-1, 1])
    # Urban population has the second component to itself, and outvotes the little crime that loads on it.
    assert np.corrcoef(ls.index(frame, components=2, lower_is_better="Murder", log="none").rows["index"], wanted)[
        0, 1
    ] == pytest.approx(1)


def test_next_year_is_on_the_same_scale_and_can_pass_100(un98, tmp_path):
    model, frame = ls.load(un98.save(tmp_path) / "model.loadstone"), pl.read_csv(DATA / "un98.csv")
    assert model.apply(frame).rows.equals(un98.rows)
    assert model.apply(frame[0]).rows["index"].item() == pytest.approx(un98.rows["index"][0])
    leader = frame.filter(un98.rows["rank"] == 1).with_columns(pl.col("GDPperCapita") * 1.5, pl.col("lifeMale") + 5)
    assert model.apply(leader).rows["index"].item() > 100


def test_the_reports_draw(un98, open_report):
    assert "Unranked" in open_report(un98, 375).inner_text("#league")
    example = ls.index(example=True)
    assert "one_dimension" in example.summary["warnings"]
    for chart in example.findings.charts.values():
        assert altair.Chart.from_dict(chart.spec).to_dict()


def test_years_codes_and_totals_are_not_indicators():
    table = countries()
    extras = table.assign(Total=table.trade + table.law + table.tax, ccode=np.arange(40) ** 2, year=[2020, 2021] * 20)
    result = ls.index(extras)
    assert_allclose(result.rows["index"], ls.index(table).rows["index"])
    assert "'Total'" in warning_text(result, "summary_column")


def test_a_panel_is_analysed_whole_or_for_one_year():
    panel = pd.concat([countries().assign(year=year) for year in (2020, 2021)])
    assert ls.index(panel).summary["columns_used"] == ls.index(countries()).summary["columns_used"]
    assert ls.index(panel, where="year = 2021").summary["rows_used"] == 40


def test_a_column_of_ranks_is_an_indicator_once_it_has_a_direction():
    table = countries()
    table["ease"] = table.law.rank(ascending=False).astype(int)
    assert "'ease'" in warning_text(ls.index(table), "rank_column")
    assert "4 indicators" in ls.index(table, lower_is_better="ease").findings.lead[0]


def test_ranges_hold_the_ranks_under_equal_weights(un98):
    equal = ls.index(DATA / "un98.csv", lower_is_better=LOWER, components="equal").rows["rank"]
    assert equal.is_between(un98.rows["rank_best"], un98.rows["rank_worst"]).all()


@pytest.mark.parametrize("components", [1, 3])
def test_a_declared_direction_is_obeyed(components, tmp_path):
    frame = pl.read_csv(DATA / "asem.csv", infer_schema_length=None)
    result = ls.index(frame, lower_is_better="CO2,Tariff,Poverty", higher_is_better="Renew", components=components)
    model = ls.load(result.save(tmp_path) / "model.loadstone")
    for name, sign in (("CO2", -1), ("Renew", 1)):
        change = model.apply(frame.with_columns(pl.col(name) * 1.1)).rows["index"] - result.rows["index"]
        assert (sign * change.filter(frame[name] > 0) > 0).all()
        assert name not in result.summary["pulls_against"]


def test_capping_makes_no_ties():
    result = ls.index(Path(__file__).with_name("simulated_giants.csv"))
    assert result.rows.head(3).select("rank", "rank_best", "rank_worst").rows() == [(1, 1, 1), (2, 2, 2), (3, 3, 3)]
    assert "lowered to" in result.tables["columns"]["Treatment"][0]


def test_a_panel_has_one_scale_and_ranks_within_each_period(open_report):
    then = countries().assign(wave="wave 9")
    now = then.assign(wave="wave 10", trade=then.trade + 5)
    last = ls.index(then).rows["rank"].idxmax()
    now.loc[last, ["trade", "law", "tax"]] = [72, 66, 66]
    panel = pd.concat([now, then], ignore_index=True)
    result = ls.index(panel)
    rows = result.rows
    assert (rows["index"][:40].to_numpy() > rows["index"][40:].to_numpy()).all()
    assert rows["rank"].tolist() == rows.groupby("wave")["index"].rank(ascending=False).tolist()
    assert rows["rank_worst"].max() == 40
    assert result.model.apply(panel).rows.equals(rows)
    assert result.findings.headline == f"C{last} leads in wave 10, out of 40 ranked"
    assert result.tables["movers"].row(0)[:6] == (f"C{last}", "wave 9", "wave 10", 40, 1, 39)
    assert f"C{last} (from 40 to 1) rose most" in open_report(result).inner_text("#time")
