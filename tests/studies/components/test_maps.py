"""Named points, correspondence analysis, and maps of groups."""

import itertools

import numpy as np
import pandas as pd
import polars as pl
import pytest
from drawing import drawn, texts
from numpy.testing import assert_allclose
from support import DATA, expected, triggered

import loadstone as ls

SMOKE = pl.read_csv(DATA / "smoke.csv").rename({"staff": "level"})


def ratings(n=240):
    """Simulated: eight brands rated on 16 attributes."""
    random = np.random.default_rng(0)
    images, brands = random.normal(size=(8, 2)) @ random.normal(size=(2, 16)), np.arange(n) % 8
    values = np.clip(5 + images[brands] + random.normal(size=(n, 16)), 1, 10).round()
    frame = pd.DataFrame(values, columns=[f"quality {letter}" for letter in "abcdefghijklmnop"])
    return frame.assign(brand=[f"Make {number}" for number in brands])


def shown(result, key):
    return set(texts(drawn(result.findings.charts[key].at_fixed_width())))


def test_states_are_named_without_overlap_and_each_components_ends_are_listed(open_report):
    result = ls.components(DATA / "usarrests.csv", components=2)
    assert set(result.rows["state"]) <= shown(result, "biplot")
    boxes = open_report(result).eval_on_selector_all(
        "[data-chart=biplot] .mark-text.role-mark text:not([stroke])",
        "all => all.map(text => text.getBoundingClientRect()).map(r => [r.left, r.right, r.top, r.bottom])",
    )
    assert len(boxes) == 54
    assert not any(
        a[0] < b[1] and b[0] < a[1] and a[2] < b[3] and b[2] < a[3] for a, b in itertools.combinations(boxes, 2)
    )
    first = result.tables["extremes"].row(0, named=True)
    assert first["Highest"].startswith("Florida (3.0), Nevada")
    assert first["Lowest"].startswith("North Dakota (−3.0)")


def test_the_methods_give_kmo_bartlett_and_the_filling_of_gaps():
    frame = pd.read_csv(DATA / "usarrests.csv")
    text = ls.components(frame).findings.sections[-1].blocks[0].text
    assert "was .65" in text
    assert "χ²(6) = 88.3, p < .001" in text
    frame.loc[:3, "Rape"] = np.nan
    assert "(2% of all) were imputed from a low-rank fit" in ls.components(frame).findings.sections[-1].blocks[0].text


def test_correspondence_analysis_equals_ca(tmp_path, open_report):
    case, result = expected("correspondence")["smoke"], ls.components(SMOKE, method="correspondence", components=3)
    codes, columns = ["PC1", "PC2", "PC3"], result.tables["column_points"]
    assert_allclose(result.rows.select(codes), case["row_coordinates"], atol=1e-8)
    assert_allclose(
        [columns.filter(Column=name).select(codes).row(0) for name in case["columns"]],
        case["column_coordinates"],
        atol=1e-8,
    )
    assert_allclose(result.tables["inertias"]["Inertia"], case["inertias"], atol=1e-8)
    assert result.summary["chi_square"] == pytest.approx(case["chi_square"])
    assert "χ²(12) = 16.4" in triggered(result, "no_association").text
    assert {*case["rows"], *case["columns"]} <= shown(result, "map")
    scored = ls.load(result.save(tmp_path) / "model.loadstone").apply(SMOKE.tail(2))
    assert_allclose(scored.rows.select(codes), case["row_coordinates"][3:], atol=1e-8)
    assert "Greenacre" in open_report(result, 375).inner_text("#methods")


def test_counts_are_pointed_out_and_a_total_is_no_count():
    assert "correspondence" in triggered(ls.components(SMOKE), "looks_like_counts", "note").advice
    assert "looks_like_counts" not in [check.code for check in ls.components(DATA / "usarrests.csv").checks]
    with_total = SMOKE.with_columns(everyone=pl.sum_horizontal(pl.exclude("level")))
    assert ls.components(with_total, method="correspondence").summary["columns_used"] == SMOKE.columns[1:]


@pytest.mark.parametrize(
    ("table", "options", "message"),
    [
        (SMOKE.with_columns(pl.col("heavy").replace(13, -1)), {}, "'heavy' is negative in row"),
        (SMOKE.with_columns(pl.col("heavy").replace(13, None)), {}, "'heavy' is blank in row"),
        (SMOKE.select("level", "none", twice=2 * pl.col("none")), {}, "same proportions"),
        (SMOKE, {"rotation": "varimax"}, "does not apply"),
    ],
)
def test_what_is_no_table_of_counts_is_refused(table, options, message):
    with pytest.raises(ls.LoadstoneError, match=message):
        ls.components(table, method="correspondence", **options)


def test_by_analyses_the_groups_means_and_shows_them_all(tmp_path):
    frame = ratings()
    frame.loc[0, "brand"], frame.loc[1, "quality a"] = None, np.nan
    result, of_means = ls.components(frame, by="brand"), ls.components(frame.groupby("brand").mean().reset_index())
    assert_allclose(result.groups.select("PC1", "PC2"), of_means.rows[["PC1", "PC2"]], atol=1e-9)
    assert result.rows["PC1"][9] == result.groups["PC1"][1]
    assert result.rows["left_out"][0] == "it has no group"
    assert (result.summary["rows_used"], result.summary["groups"]) == (239, 8)
    assert {*frame.columns[:-1], *frame.brand.dropna()} <= shown(result, "biplot")
    folder = result.save(tmp_path)
    assert len(pl.read_csv(folder / "groups.csv")) == 8
    assert ls.load(folder / "model.loadstone").apply(frame).rows.equals(result.rows)
    assert "Make 0" in triggered(ls.components(frame.head(40), by="brand"), "small_groups").text


def test_by_with_correspondence_counts_ticks_or_levels(tmp_path):
    frame = ratings()
    ticks = (frame.drop(columns="brand") > 5).assign(brand=frame.brand)
    result = ls.components(ticks, by="brand", method="correspondence")
    wanted = ls.components(
        ticks.groupby("brand").sum().reset_index(), method="correspondence", columns=list(frame.columns[:-1])
    )
    assert_allclose(result.groups["PC1"], wanted.rows["PC1"], atol=1e-9)
    assert ls.load(result.save(tmp_path) / "model.loadstone").apply(ticks).rows.equals(result.rows)
    people = (
        SMOKE.unpivot(index="level").select(pl.col("level", "variable").repeat_by("value")).explode("level", "variable")
    )
    crossed = ls.components(people, by="level", method="correspondence")
    assert crossed.summary["chi_square"] == pytest.approx(expected("correspondence")["smoke"]["chi_square"])
