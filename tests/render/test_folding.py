from types import SimpleNamespace

import docx
import pytest
from msgspec.structs import replace

from loadstone.base.checks import Check
from loadstone.findings.charts import bars
from loadstone.findings.model import Bullets, Card, Cards, Chart, CheckList, Findings, Section, Text, Trait
from loadstone.render.html import render_html
from loadstone.render.pictures import Picture
from loadstone.render.word import write_word

WARNINGS = [Check(f"c{i}", "warning", f"Doubt {i}.") for i in range(5)]


def findings_of(folded):
    card = Card("1", "Savers", "40%", "#E69F00", 0.4, [Trait("Age", "61", "40", 0.5)], [Text("Mostly north", "Region")])
    chart = Chart("c", "Sizes", "By size.", bars(["a", "b"], [1, 2], "Size", "d"))
    sections = [
        Section("why", "Why", [chart], folded=folded),
        Section("who", "Who", [Cards([card], "Segment", "All")]),
        Section("checks", "Checks", [CheckList()], folded=folded),
    ]
    return Findings("any", "A study", "a.csv", "The answer", [], [], {}, WARNINGS, sections, [])


@pytest.fixture
def page(open_report):
    findings = findings_of(folded=True)
    return open_report(SimpleNamespace(findings=findings, to_html=lambda: render_html(findings)))


def test_folded_sections_come_last_hide_no_warning_and_open_in_print(page):
    assert page.locator("h2").all_inner_texts() == ["Who", "Evidence and method"]
    assert not page.locator(".chart").is_visible()
    assert page.locator(".warning:visible").count() == len(WARNINGS)
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    assert page.locator("details:not([open])").count() == 0
    page.evaluate("dispatchEvent(new Event('afterprint'))")
    assert page.locator("details[open]").count() == 0


def test_a_link_opens_its_section_and_the_chart_fills_it(page):
    page.set_viewport_size({"width": 900, "height": 900})
    for _ in range(2):  # the second time, the address does not change
        page.click("nav >> text=Why")
        page.wait_for_function("Math.abs(why.querySelector('svg').clientWidth - 818) < 10")
        assert page.locator(".chart").is_visible()
        page.click("#why > summary")
    page.reload()
    assert page.locator("#why figure").is_visible()


@pytest.mark.parametrize(
    ("folded", "headings", "cautions"),
    [(True, ["Who", "Appendix: Evidence and method", "Why", "Checks"], 10), (False, ["Why", "Who", "Checks"], 8)],
)
def test_word_has_an_appendix_only_for_folded_sections(tmp_path, folded, headings, cautions):
    findings = findings_of(folded)
    write_word(findings, {"c": Picture(findings.charts["c"])}, tmp_path / "a.docx")
    document = docx.Document(tmp_path / "a.docx")
    assert [p.text for p in document.paragraphs if p.style.name in ("Heading 1", "Appendix Title")] == headings
    assert document.styles["Appendix Title"].paragraph_format.page_break_before
    assert sum(p.text.startswith("Caution.") for p in document.paragraphs) == cautions
    assert document.element.xpath("//w:pBdr/w:left/@w:color") == ["E69F00"] * 2
    assert ("Evidence and method" in render_html(findings)) == folded


def test_a_line_that_opens_a_list_stays_with_it_in_word(tmp_path):
    section = Section("s", "S", [Text("It is so."), Text("References:"), Bullets(["One"])])
    write_word(replace(findings_of(False), sections=[section]), {}, tmp_path / "a.docx")
    kept = [p.text for p in docx.Document(tmp_path / "a.docx").paragraphs if p.paragraph_format.keep_with_next]
    assert kept == ["References:"]
