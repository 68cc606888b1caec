"""Results and their charts work in a notebook."""

import functools
import re

import altair as alt
import pytest
from drawing import drawn, texts
from support import customers

import loadstone as ls
from loadstone.studies.registry import STUDIES

EXAMPLES = {name: (name, {}) for name in STUDIES} | {
    "ward": ("segment", {"method": "ward"}),
    "neighbours": ("predict", {"method": "neighbours"}),
}


@functools.cache
def example(name):
    study, options = EXAMPLES[name]
    return getattr(ls, study)(example=True, **options)


def marks(svg):
    """The colours of each mark that stands for data."""
    groups = (group for group in svg.findall(".//{*}g") if "role-mark" in group.get("class", ""))
    return [(mark.get("fill"), mark.get("stroke")) for group in groups for mark in group]


@pytest.mark.parametrize("name", EXAMPLES)
def test_every_chart_draws_what_the_report_draws(name):
    result = example(name)
    before = result.findings.to_json()
    assert list(result.charts) == list(result.findings.charts)
    for key, original in result.findings.charts.items():
        if name == "ward" and key in example("segment").charts:
            continue
        chart = result.charts[key]
        assert isinstance(chart, alt.Chart | alt.LayerChart)
        svg, expected = drawn(chart.properties(width=333)), marks(drawn(original.at_fixed_width()))
        assert original.title in texts(svg)
        assert len(marks(svg)) == len(expected) + bool(original.frames), key
        assert marks(svg)[: len(expected)] == expected, key
        for parameter in original.spec.get("params", ()):
            (kept,) = (p for p in chart.to_dict()["params"] if p["name"].startswith(parameter["name"]))
            assert kept["value"] == parameter["value"] and kept["bind"]
    assert result.findings.to_json() == before


@pytest.mark.parametrize(
    "pair",
    [
        "segment.map segment.rounds",
        "segment.map ward.map",
        "neighbours.error_by_k segment.silhouettes",
        "predict.roc neighbours.boundary",
        "components.biplot components.three_d",
        "factors.loadings segment.differences",
        "index.weights confirm.latent_means",
    ],
)
def test_combined_charts_keep_their_marks_and_colours(pair):
    first, second = (example(name).charts[key] for name, key in (word.split(".") for word in pair.split()))
    assert marks(drawn(first | second)) == marks(drawn(first)) + marks(drawn(second))


def test_charts_take_the_usual_changes(tmp_path):
    charts = example("segment").charts
    own = alt.Chart(example("segment").tables["segments"]).mark_bar().encode(x="Rows", y="Name")
    sheet = (own | charts["elbow"].properties(width=300, title="Mine")) & charts["drivers"].interactive()
    svg = drawn(sheet.configure_axis(labelFontSize=19))
    assert "Mine" in texts(svg) and svg.find(".//{*}text[@font-size='19px']") is not None
    sheet.save(tmp_path / "sheet.png")
    assert (tmp_path / "sheet.png").read_bytes().startswith(b"\x89PNG")
    assert charts["elbow"].width != 300


def test_an_unknown_chart_lists_the_known_ones():
    with pytest.raises(KeyError, match=r"no chart 'dendrogram'.*elbow"):
        example("segment").charts["dendrogram"]


def test_controls_work_in_a_browser(browser, tmp_path):
    charts = example("segment").charts
    path = tmp_path / "charts.html"
    chart = alt.vconcat(charts["map"], charts["rounds"], example("components").charts["biplot"])
    chart.save(path, inline=True, embed_options={"renderer": "svg"})
    with browser.new_page(offline=True) as page:
        page.goto(path.as_uri())
        page.locator("input[type=range]").fill("0")
        page.locator("svg text", has_text=example("segment").findings.charts["rounds"].frames[0]).wait_for()

        key = page.locator(".role-legend-label text").first
        key.scroll_into_view_if_needed()
        key.click(force=True)
        page.locator("path[opacity='0.07']").first.wait_for()

        page.locator("select").select_option(label="corruption")
        legend = page.locator("svg text", has_text=re.compile(r"^[\d.]+ to [\d.]+$")).first
        assert legend.bounding_box()["x"] > chart.vconcat[2].width


def test_the_reports_links_stay_in_its_frame(browser, tmp_path):
    path = tmp_path / "notebook.html"
    path.write_text(example("index")._repr_html_(), "utf-8")
    with browser.new_page(offline=True) as page:
        page.goto(path.as_uri())
        report = page.frame_locator("iframe")
        report.locator("body[data-drawn]").wait_for()
        assert report.locator("a[href^='#']").count() == 0
        report.locator("nav a").last.click()
        report.locator(":target").wait_for(timeout=5000)
        assert report.locator(".chart svg").count() == len(example("index").charts)


def test_hostile_names_stay_text(browser):
    names = ['"><script>alert(1)</script>', "a.b[0] 'frame' \\", "</iframe><img src=x>", "constructor"]
    frame = customers()[0].drop("customer_id", "channel")
    frame.columns = names
    segments, components = ls.segment(frame), ls.components(frame, components=3)
    for chart in (*segments.charts.values(), *components.charts.values()):
        svg = drawn(chart)
        assert marks(svg) and svg.find(".//{*}script") is None and svg.find(".//{*}img") is None
    assert {"</iframe><img src=x>", "a.b[0] 'frame' ∖"} <= set(texts(drawn(segments.charts["drivers"])))

    faults = []
    with browser.new_page(offline=True) as page:
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on("dialog", lambda dialog: (faults.append("a dialog opened"), dialog.dismiss()))
        page.set_content(segments._repr_html_())
        report = page.frame_locator("iframe")
        report.locator("body[data-drawn]").wait_for()
        assert page.locator("body *").count() == 1
        assert report.locator(".chart svg").count() == len(segments.charts)
        assert report.locator("img").count() == 0
        assert names[2] in report.locator("body").inner_text()

        # Altair's own page, like its output in a notebook, holds the spec inside a script.
        page.set_content(segments.charts["drivers"].to_html(inline=True, embed_options={"renderer": "svg"}))
        page.locator("svg text", has_text=names[2]).wait_for(timeout=5000)
    assert faults == []
