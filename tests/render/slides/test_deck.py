import io
import re
import zipfile
from xml.etree import ElementTree

import openpyxl
import pptx
import pytest
from msgspec.structs import replace
from openxml_audit import OpenXmlValidator, ValidationSeverity
from pptx.enum.shapes import MSO_SHAPE_TYPE
from pptx.opc.constants import CONTENT_TYPE
from pptx.util import Pt

import loadstone as ls
from loadstone.base.checks import Check
from loadstone.findings.charts import bars, chart, data, heat_map, number
from loadstone.findings.model import Card, Cards, Chart, Findings, Section, Text, Trait, report_table
from loadstone.render.pictures import Picture
from loadstone.render.slides.deck import write_slides
from loadstone.render.slides.template import Template
from loadstone.render.slides.titles import sentences

AWKWARD = ["=1+1", "{=A1}", "https://example.org", "<r>&</r>", "<b>&amp;", "a\x00\x1b\uffffb", "العملاء"]
BARS = Chart("c", "Sizes", "By size.", bars(["north", "south"], [2, 1], "Size", "d"))


def findings_of(*sections, **details):
    return replace(Findings("any", "A study", "a.csv", "The answer", [], [], {}, [], list(sections), []), **details)


@pytest.fixture
def slides_of(tmp_path):
    def write(findings, template=None):
        write_slides(findings, Picture, Template(template), tmp_path / "a.pptx")
        return list(pptx.Presentation(tmp_path / "a.pptx").slides)

    return write


def titles(slides):
    return [slide.shapes.title.text for slide in slides]


def text_of(slide):
    return " ".join(slide.element.xpath("//a:t/text()"))


def faults(path):
    errors = OpenXmlValidator().validate(path).errors
    return [error.description for error in errors if error.severity == ValidationSeverity.ERROR]


def assert_within(slides, width, height):
    for shape in (shape for slide in slides for shape in slide.shapes):
        assert 0 <= shape.left <= shape.left + shape.width <= width
        assert 0 <= shape.top <= shape.top + shape.height <= height


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    result = ls.segment(example=True, k=4, method="kmeans", format="pptx,docx,xlsx")
    return result.findings, result.save(tmp_path_factory.mktemp("slides") / "out")


@pytest.fixture
def client_template(tmp_path):
    """A 4:3 template with a slide of its own."""
    deck = pptx.Presentation()
    deck.slides.add_slide(deck.slide_layouts[1]).shapes.title.text = "Last year's secret"
    deck.slide_layouts[1].name = "The client's layout"
    deck.save(tmp_path / "client.pptx")
    kinds = CONTENT_TYPE.PML_PRESENTATION_MAIN.encode(), CONTENT_TYPE.PML_TEMPLATE_MAIN.encode()
    with zipfile.ZipFile(tmp_path / "client.pptx") as given, zipfile.ZipFile(tmp_path / "client.potx", "w") as made:
        for name in given.namelist():
            made.writestr(name, given.read(name).replace(*kinds))
    return tmp_path / "client.potx"


def test_a_study_gives_about_ten_slides_with_editable_charts(saved):
    findings, deck = saved[0], pptx.Presentation(saved[1] / "slides.pptx")
    slides = list(deck.slides)
    assert 8 <= len(slides) <= 13
    assert titles(slides)[0] == findings.headline
    cards = next(block for block in findings.blocks() if isinstance(block, Cards)).cards
    assert all(any(card.title in text_of(slide) for slide in slides) for card in cards)
    drawn = [
        [value for series in shape.chart.plots[0].series for value in series.values if value is not None]
        for slide in slides
        for shape in slide.shapes
        if shape.has_chart
    ]
    points = findings.charts["map"].spec["layer"][0]["data"]["values"]
    assert any(sorted(values[: len(points)]) == sorted(point["y"] for point in points) for values in drawn)
    assert_within(slides, deck.slide_width, deck.slide_height)
    assert all(shape.text_frame.text for slide in slides for shape in slide.placeholders)


@pytest.mark.parametrize("name", ["slides.pptx", "report.docx", "results.xlsx"])
def test_office_files_follow_their_schema(saved, name):
    assert faults(saved[1] / name) == []


def test_libreoffice_opens_the_deck_and_the_report(saved, libreoffice):
    findings, folder = saved
    pages = re.findall(rb"/Type ?/Page\b", libreoffice(folder / "slides.pptx", "pdf").read_bytes())
    assert len(pages) == len(pptx.Presentation(folder / "slides.pptx").slides)
    text = "".join(ElementTree.parse(libreoffice(folder / "report.docx", "fodt")).getroot().itertext())
    assert all(title in text for title in (findings.headline, *(section.title for section in findings.sections)))


def test_each_main_section_has_a_slide_before_any_has_two(slides_of):
    def section(name, charts, folded=False):
        return Section(name, name, [replace(BARS, finding=f"{name}{i}.") for i in range(charts)], folded=folded)

    evidence = section("z", 9, folded=True)
    crowded = findings_of(evidence, section("a", 9), section("b", 1), section("c", 2))
    assert titles(slides_of(crowded))[1:] == ["a0", "a1", "a2", "a3", "a4", "b0", "c0", "c1"]
    assert titles(slides_of(findings_of(evidence, section("a", 4))))[1:] == ["a0", "a1", "a2", "a3", "z0", "z1"]


def test_titles_state_findings(slides_of):
    errors = replace(BARS, title="Errors", spec=bars(["ours", "guess"], [1, 2], "Error", "d"))
    tied = replace(BARS, spec=bars(["a", "b"], [1, 1], "Size", "d"))
    sections = [
        Section("a", "A", [BARS, errors, tied], finding="The north is larger."),
        Section("b", "B", [Text("It finds 3 factors. More follows."), tied]),
        Section("c", "C", [Text("Any method finds some."), BARS]),
        Section("d", "D", [replace(tied, caption="Dots are rows. The axes carry 55% of it.")]),
    ]
    assert titles(slides_of(findings_of(*sections)))[1:] == [
        "The north is larger",
        "Errors: “ours” is lowest",
        "Sizes",
        "It finds 3 factors",
        "Sizes: “north” is highest",
        "The axes carry 55% of it",
    ]


def test_a_name_does_not_end_a_sentence():
    expected = ["St. Louis leads, with 3.", "“Old. Rich” is next.", "So it is."]
    assert sentences(" ".join(expected)) == expected


def test_heat_maps_are_tables_and_other_charts_pictures(slides_of, tmp_path):
    rows = [f"item {i}" for i in range(60)]
    heat = heat_map(rows, ["F1"], [[i / 59] for i in range(60)], [[str(i)] for i in range(60)], limit=1, legend=None)
    area = chart(100, data=data(x=[1, 2], y=[1, 2]), mark="area", encoding={"x": number("x"), "y": number("y")})
    upright = {"mark": "bar", "encoding": {"x": {"field": "x", "type": "ordinal"}}}
    level = {"data": data(y=[1.5]), "mark": "rule"}
    lift = chart(100, data=area["data"], encoding={"y": number("y")}, layer=[upright, level])
    charts = [Chart(str(i), "Title", "", spec) for i, spec in enumerate((heat, area, lift))]
    _, first, second, third = slides_of(findings_of(Section("s", "S", charts)))
    (table,) = (shape.table for shape in first.shapes if shape.has_table)
    last = table.cell(len(table.rows) - 1, 1)
    assert (last.text, str(last.fill.fore_color.rgb)) == ("59", "B2182B")
    assert f"The {len(table.rows) - 1} rows with the deepest colours, of 60." in text_of(first)
    assert MSO_SHAPE_TYPE.PICTURE in [shape.shape_type for shape in second.shapes]
    (plots,) = (shape.chart.plots for shape in third.shapes if shape.has_chart)
    assert [plot.series[0].values for plot in plots] == [(1, 2), (1.5, 1.5)]
    assert faults(tmp_path / "a.pptx") == []


def test_no_series_is_shorter_than_a_later_one(slides_of):
    layers = [{"data": data(x=range(n), y=range(n)), "mark": "line"} for n in (2, 3, 1)]
    spec = chart(100, encoding={"x": number("x"), "y": number("y")}, layer=layers)
    _, slide = slides_of(findings_of(Section("s", "S", [Chart("c", "Lines", "", spec)])))
    (plot,) = (shape.chart.plots[0] for shape in slide.shapes if shape.has_chart)
    assert [series.values for series in plot.series] == [(0, 1, None), (0, 1, 2), (0,)]


def test_text_stays_text(slides_of, tmp_path):
    table = report_table("t", AWKWARD[5], [("=name", str)], [[text] for text in AWKWARD])
    blocks = [Chart("c", AWKWARD[5], AWKWARD[4], bars(AWKWARD, range(7), "=A1", "d")), table]
    _, answer, first, second = slides_of(findings_of(Section("s", "S", blocks), lead=AWKWARD, headline=AWKWARD[5]))
    expected = [*AWKWARD[:5], "a b", AWKWARD[6]]
    assert all(text in text_of(slide) for text in expected for slide in (answer, second))
    (drawn,) = (shape.chart for shape in first.shapes if shape.has_chart)
    assert list(drawn.plots[0].categories) == expected
    sheet = openpyxl.load_workbook(io.BytesIO(drawn.part.chart_workbook.xlsx_part.blob)).active
    assert list(sheet.values) == [(None, "=A1"), *zip(expected, range(7), strict=True)]
    assert {cell.data_type for cell in (*sheet["A"][1:], sheet["B1"])} == {"s"}
    assert faults(tmp_path / "a.pptx") == []


def test_long_text_is_cut_to_fit_and_kept_in_the_notes(slides_of):
    long = "A rather long remark " * 400
    card = Card("1", long, long, "#E69F00", 0.2, [Trait("x" * 90, "1", "2", 0)] * 30, [Text(long, "Rule")], long)
    warnings = [Check("c", "warning", f"Doubt {i}: {long[:300]}") for i in range(20)]
    sections = [Section("s", "S", [Cards([replace(card, badge=str(i)) for i in range(7)], "Segment", "All", long)])]
    slides = slides_of(findings_of(*sections, headline=long, lead=[long], checks=warnings))
    assert_within(slides, Pt(960), Pt(540))
    assert titles(slides)[0].endswith(("A…", "rather…", "long…", "remark…"))
    assert all(len(text_of(slide)) < 6000 for slide in slides)
    assert slides[1].notes_slide.notes_text_frame.text == long
    shown = " ".join(map(text_of, slides))
    assert all(f"Doubt {i}:" in shown for i in range(20))
    assert all(f"{i}. A rather" in shown for i in range(7))


def test_a_template_lends_its_layouts_and_loses_its_slides(command, client_template, tmp_path):
    assert command("index", "--example", "--template", client_template.name, "--out", "out").exit_code == 0
    assert 'template = "../client.potx"' in (tmp_path / "out" / "study.toml").read_text("utf-8")
    path = tmp_path / "out" / "slides.pptx"
    deck = pptx.Presentation(path)
    assert deck.slide_width == Pt(720)
    assert {slide.slide_layout.name for slide in deck.slides} == {"Title Slide", "The client's layout"}
    assert_within(deck.slides, deck.slide_width, deck.slide_height)
    assert not any(slide.element.xpath("//a:latin") for slide in deck.slides)
    with zipfile.ZipFile(path) as archive:
        assert not any(b"secret" in archive.read(name) or "thumbnail" in name for name in archive.namelist())
    assert faults(path) == []


def test_placeholders_that_share_an_index_are_told_apart(slides_of, tmp_path):
    deck = pptx.Presentation()
    for shape in list(deck.slide_layouts[0].placeholders)[:2]:
        shape.element.ph.attrib.pop("idx", None)
    deck.save(tmp_path / "shared.pptx")
    (cover,) = slides_of(findings_of(), tmp_path / "shared.pptx")
    assert [shape.text for shape in cover.shapes] == ["The answer", "A study: a.csv"]


def with_layouts(path, name):
    deck = pptx.Presentation()
    for layout in [layout for layout in deck.slide_layouts if layout.name != name]:
        deck.slide_layouts.remove(layout)
    deck.save(path)
    return path


def test_a_template_needs_only_a_layout_with_a_title(slides_of, tmp_path):
    slides = slides_of(findings_of(lead=["It is so."]), with_layouts(tmp_path / "plain.pptx", "Title Only"))
    assert "It is so." in text_of(slides[1])
    with pytest.raises(ls.OptionError, match="no layout with a title"):
        Template(with_layouts(tmp_path / "blank.pptx", "Blank"))


@pytest.mark.parametrize(
    ("name", "message"),
    [("absent.potx", "Cannot read"), ("report.html", "cannot be a"), ("report.docx", "cannot be a")],
)
def test_a_bad_template_is_refused_before_any_work(saved, name, message):
    with pytest.raises(ls.OptionError, match=message):
        ls.segment("absent.csv", template=saved[1] / name)
