import altair
import numpy as np
import polars as pl
import pytest
from support import DATA, customers

import loadstone as ls
from loadstone.findings.charts import PALETTE


@pytest.fixture(scope="module")
def example():
    return ls.segment(example=True)


@pytest.mark.parametrize("width", [1280, 375])
def test_every_chart_draws(example, open_report, width):
    assert open_report(example, width).locator(".card").count() == 4


@pytest.mark.parametrize("file", ["creditcard.csv", "un98.csv"])
def test_real_tables_and_their_scoring_draw(open_report, file):
    result = ls.segment(DATA / file)
    for each in (result, result.model.apply(DATA / file)):
        assert open_report(each).locator(".card").count() == result.summary["segments"]


def test_charts_are_valid_vega_lite(example):
    for chart in example.findings.charts.values():
        assert altair.Chart.from_dict(chart.spec).to_dict()


def test_a_segment_keeps_its_colour(example, open_report):
    page = open_report(example)
    for key in ("map", "silhouettes", "rounds"):
        fills = page.eval_on_selector_all(
            f"[data-chart={key}] .role-mark path", "all => all.map(p => p.getAttribute('fill'))"
        )
        assert set(fills) - {"white", None} == set(PALETTE[:4])


def test_the_animation_steps(example, open_report):
    page = open_report(example)
    page.click(".fold:has(.player) > summary")
    before = page.inner_html("[data-chart=rounds] svg")
    page.locator(".player input").fill("0")
    page.click("[data-act=next]")
    assert page.inner_text(".player output").startswith("Round 1")
    page.wait_for_function(
        "before => document.querySelector('[data-chart=rounds] svg').innerHTML != before", arg=before
    )


def test_users_text_stays_text_and_unanalysed_columns_stay_out(open_report):
    frame, kinds = customers()
    hostile = ["</script><script>alert(1)</script>", '<img src=x onerror="alert(1)">', "a.b[0] 'c' \\ \"d\" {{7*7}}"]
    frame = frame.rename({"age": hostile[0], "income": hostile[2], "spend": "image", "visits": "constructor"})
    frame = frame.with_columns(channel=np.array(hostile)[kinds], surname=pl.format("Secret{}", pl.int_range(300)))
    result = ls.segment(frame)
    page = open_report(result)
    page.locator("[data-chart=map] .role-mark path").nth(5).hover(force=True)
    assert hostile[0] in page.inner_text("#vg-tooltip-element")
    assert page.locator("img").count() == 0
    assert "Secret" not in result.to_html() + result.findings.to_json().decode()
