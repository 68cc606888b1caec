import altair
import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose
from support import DATA, answers, expected, frame_of, warning_text

import loadstone as ls


@pytest.mark.parametrize("name", list(expected("pca")))
def test_it_matches_prcomp(name):
    case = expected("pca")[name]
    result = ls.components(frame_of(case), components=4, scale="z" if case["scaled"] else "none")
    assert_allclose(result.tables["eigenvalues"]["Eigenvalue"], case["eigenvalues"], rtol=1e-8)
    assert_allclose(
        result.rows[["PC1", "PC2", "PC3", "PC4"]][:5], np.array(case["scores_first5"])[:, :4], rtol=1e-7, atol=1e-8
    )


@pytest.mark.parametrize("name", ["bfi_5", "holzinger_3", "un98_2"])
def test_rotated_scores_match_psych(name):
    case = expected("principal")[name]
    result = ls.components(frame_of(case), components=case["k"], rotation="varimax")
    assert_allclose(result.rows.filter(regex="^PC")[:5], case["scores_first5"], atol=1e-5)


@pytest.mark.parametrize("name", list(expected("mixed")))
def test_categories_match_factominer(name):
    case = expected("mixed")[name]
    result = ls.components(frame_of(case), components=3)
    assert_allclose(result.tables["eigenvalues"]["Eigenvalue"], case["famd"]["eigenvalues"], atol=1e-9)
    assert_allclose(result.rows[["PC1", "PC2", "PC3"]][:5].abs(), np.abs(case["famd"]["scores_first5"]), atol=1e-9)


def test_the_count_follows_parallel_analysis_or_a_share():
    assert ls.components(DATA / "wine.csv", exclude="cultivar").summary["components"] == 3
    result = ls.components(DATA / "wine.csv", exclude="cultivar", variance=80)
    assert (result.summary["components"], result.summary["components_for"]) == (5, {"80%": 5, "90%": 8, "95%": 10})


def test_gaps_and_categories_do_not_invent_components():
    def noise(seed):
        return answers(loading=0, gaps=0.3, seed=seed).assign(
            c=np.random.default_rng(seed + 99).choice(list("abcd"), 400)
        )

    assert sum("no_structure" not in ls.components(noise(seed)).summary["warnings"] for seed in range(20)) <= 3


def test_every_country_is_scored_and_alone_the_same(tmp_path):
    frame = pl.read_csv(DATA / "un98.csv")
    result = ls.components(frame, components=2, rotation="oblimin")
    assert result.rows["PC1"].null_count() == 0
    alone = ls.load(result.save(tmp_path) / "model.loadstone").apply(frame[1].select(frame.columns[::-1])).rows
    assert alone["PC2"].item() == pytest.approx(result.rows["PC2"][1])


def test_all_components_rebuild_the_table(command):
    assert (
        command(
            "components", DATA / "credit.csv", "--components", "12", "--denoise", "--log", "Income", "--out", "a"
        ).exit_code
        == 0
    )
    given = pd.read_csv(DATA / "credit.csv", skipinitialspace=True)
    pd.testing.assert_frame_equal(pd.read_csv("a/denoised.csv"), given, check_dtype=False, atol=1e-8)


def test_denoising_moves_rows_towards_the_signal():
    random = np.random.default_rng(0)
    signal = random.normal(size=(300, 2)) @ random.normal(size=(2, 12)) + 100
    noisy = signal + 0.3 * random.normal(size=signal.shape)
    rebuilt = ls.components(pl.DataFrame(noisy), components=2, denoise=True, scale="none").denoised.to_numpy()
    assert np.std(rebuilt - signal) < 0.6 * np.std(noisy - signal)


def test_skew_and_wild_values_are_pointed_out():
    result = ls.components(DATA / "creditcard.csv")
    assert "expenditure" in warning_text(result, "skew") + warning_text(result, "wild_values")


def test_more_columns_than_rows():
    values = np.random.default_rng(0).normal(size=(20, 300))
    standard = (values - values.mean(axis=0)) / values.std(axis=0, ddof=1)
    eigenvalues = ls.components(pl.DataFrame(values)).tables["eigenvalues"]["Eigenvalue"]
    assert_allclose(eigenvalues, np.linalg.svd(standard, compute_uv=False)[:19] ** 2 / 19)


def test_the_report_can_be_coloured_and_turned(open_report):
    result = ls.components(DATA / "iris.csv", exclude="Species", colour="species")
    for chart in result.findings.charts.values():
        assert altair.Chart.from_dict(chart.spec).to_dict()
    page = open_report(result)
    biplot, view = page.locator("[data-chart=biplot]"), page.locator("[data-chart=three_d] svg")
    assert "setosa" in biplot.locator("svg").text_content()
    biplot.locator("select").select_option(label="Petal.Width")
    page.wait_for_function("!document.querySelector('[data-chart=biplot] svg').textContent.includes('setosa')")
    before = view.inner_html()
    view.drag_to(view, source_position={"x": 100, "y": 100}, target_position={"x": 200, "y": 150}, steps=4)
    assert view.inner_html() != before
    assert "setosa" not in ls.components(DATA / "iris.csv", exclude="Species").to_html()


def test_the_example_draws_on_a_phone(open_report):
    assert open_report(ls.components(example=True), 375).locator(".card").count() == 3


def test_unequal_variances_are_not_mistaken_for_structure():
    tables = (answers(loading=0, seed=seed) * np.arange(1, 9) ** 2 for seed in range(10))
    assert sum("no_structure" in ls.components(table, scale="none").summary["warnings"] for table in tables) >= 8
