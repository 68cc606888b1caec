import io
import re
import zipfile
from datetime import datetime
from xml.etree import ElementTree

import docx
import msgspec
import openpyxl
import polars as pl
import pytest
from PIL import Image

import loadstone as ls
from loadstone.findings.charts import bars, heat_map
from loadstone.findings.model import Chart, Findings, Section, Text, report_table
from loadstone.render import excel
from loadstone.render.excel_cells import as_shown
from loadstone.render.pictures import Picture, still_caption
from loadstone.render.word import write_word
from loadstone.tables.writers.typed import typed_columns

AWKWARD = ["=1+1", "{=A1}", "https://example.org", "<r>&</r>", "<b>&amp;", "a\x00\x1b[31m\uffffb", "😀" * 20_000]


def findings_of(*blocks):
    return Findings("any", "A study", "a.csv", "=Answer", [], [], {}, [], [Section("s", "Evidence", list(blocks))], [])


def workbook_of(path, findings, data):
    table = ls.read_table(data)
    excel.write_excel(findings, typed_columns(table, pl.DataFrame({"score": [-0.5] * len(table)})), path / "a.xlsx")
    return openpyxl.load_workbook(path / "a.xlsx")


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    result = ls.components(example=True, format="docx,XLSX,svg,png,sav")
    return result, result.save(tmp_path_factory.mktemp("formats") / "out")


def test_word_has_the_answer_and_every_table_and_figure(saved):
    findings, document = saved[0].findings, docx.Document(saved[1] / "report.docx")
    styled = [(paragraph.style.name, paragraph.text) for paragraph in document.paragraphs]
    assert styled[1] == ("Title", findings.headline)
    assert [text for style, text in styled if style == "Heading 1"] == [
        section.title for section in findings.main_sections + findings.folded_sections
    ]
    assert all(("Normal", block.text) in styled for block in findings.blocks() if isinstance(block, Text))
    assert len(document.inline_shapes) == len(findings.charts)
    numbers = document.element.xpath("//w:fldSimple[contains(@w:instr, 'Table')]//w:t/text()")
    assert numbers == [str(number + 1) for number in range(len(findings.tables))]
    table = findings.tables["eigenvalues"]
    assert [table.columns, *table.shown] in [[[c.text for c in row.cells] for row in t.rows] for t in document.tables]


def test_a_wide_word_table_is_cut_to_fit_the_page(tmp_path):
    columns = [("Name", str), *((f"column_{i}", str) for i in range(30))]
    table = report_table("wide", "Wide", columns, [["row", *range(30)]], stressed=[(0, 30)])
    write_word(findings_of(table), {}, tmp_path / "a.docx")
    document = docx.Document(tmp_path / "a.docx")
    assert [cell.text for t in document.tables for cell in t.rows[1].cells[1:]] == table.shown[0][1:]
    assert document.element.xpath("//w:tbl//w:r[w:rPr/w:b]/w:t/text()") == ["29"]
    for part in document.tables:
        assert part.cell(1, 0).text == "row"
        assert sum(column.width.pt for column in part.columns) < 452
        assert part._tbl.xpath("w:tr[1]//w:tblHeader")
        assert not part._tbl.xpath(".//w:insideV")


def test_the_workbook_has_the_rows_and_a_sheet_per_table(saved):
    result, book = saved[0], openpyxl.load_workbook(saved[1] / "results.xlsx")
    assert book["Summary"]["A2"].value == result.findings.headline
    header, *rows = book["Rows"].values
    assert list(header) == result.rows.columns
    assert [row[header.index("PC1")] for row in rows] == pytest.approx(result.rows["PC1"].to_list())
    assert book["Rows"].freeze_panes == "A2"
    assert book["Rows"].auto_filter.ref.endswith(str(len(rows) + 1))
    sheets = dict(zip(result.findings.tables, book.worksheets[2:], strict=True))
    share = sheets["eigenvalues"]["C4"]
    assert share.value == pytest.approx(result.findings.tables["eigenvalues"].rows[0][2])
    assert share.number_format == "0.0%"


def test_rows_keep_their_types_and_go_on_over_further_sheets(tmp_path, monkeypatch):
    monkeypatch.setattr(excel, "MOST_ROWS", 40)
    lines = [f"{i:03};-{i},5;2024-03-01;{i}%;Agree" for i in range(7, 57)] + ["057;ask Bo;1850-01-01;1%;Disagree"]
    (tmp_path / "a.csv").write_text("\n".join(["id;x;day;share;q", *lines]))
    book = workbook_of(tmp_path, findings_of(), tmp_path / "a.csv")
    first, second = list(book["Rows"].values), list(book["Rows 2"].values)
    assert first[1] == ("007", -7.5, datetime(2024, 3, 1), pytest.approx(0.07), "Agree", -0.5)
    assert (len(first), len(second), second[0]) == (41, 12, first[0])
    assert second[-1][:3] == ("057", "ask Bo", "1850-01-01")


@pytest.mark.parametrize(
    ("shown", "expected"),
    [("−.40", "#.00"), ("1,164", "#,##0"), ("<1%", "0.0%"), ("$5.50", '"$"0.00'), ("6.17e-06", "0.00E+00"),
     ("12 kr", '0" kr"'), ("< .001", "#.000")],
)  # fmt: skip
def test_number_formats_follow_the_report(shown, expected):
    assert as_shown(0.5, shown) == (0.5, expected)


def test_text_stays_text(tmp_path):
    table = report_table("t", "'a/b:[c]*?" + "😀" * 40, [("=name", str)], [[text] for text in AWKWARD], note=AWKWARD[3])
    chart = Chart("c", AWKWARD[5], AWKWARD[5], bars(AWKWARD, range(7), AWKWARD[5], "d"))
    twin, reserved = msgspec.structs.replace(table, key="u"), msgspec.structs.replace(table, key="v", title="History")
    findings, picture = findings_of(table, twin, reserved, chart, *map(Text, AWKWARD)), Picture(chart)
    expected = [*AWKWARD[:5], "a  [31m b"]

    assert set(AWKWARD[:5]) <= set(ElementTree.fromstring(picture.svg).itertext())
    assert "href" not in picture.svg

    write_word(findings, {"c": picture}, tmp_path / "a.docx")
    assert [cell.text for cell in docx.Document(tmp_path / "a.docx").tables[0].columns[0].cells][1:7] == expected

    book = workbook_of(tmp_path, findings, pl.DataFrame({"=name": AWKWARD, "x": range(7)}))
    *cells, longest = [cell.value for cell in book["Rows"]["A"][1:]]
    assert cells == expected
    assert 65_000 < len(longest.encode("utf-16-le")) <= 2 * 32_767
    assert all(len(name.encode("utf-16-le")) <= 62 and name != "History" for name in book.sheetnames)
    with zipfile.ZipFile(tmp_path / "a.xlsx") as archive:
        assert not any(re.search(b'<f[ >]|"External"', archive.read(name)) for name in archive.namelist())


def test_every_chart_is_saved_as_a_picture(saved):
    for key, chart in saved[0].findings.charts.items():
        picture = ElementTree.parse(saved[1] / "charts" / f"{key}.svg").getroot()
        assert float(picture.get("width")) >= max(400, chart.least_width)
        assert (saved[1] / "charts" / f"{key}.png").read_bytes().startswith(b"\x89PNG")


def test_a_right_to_left_name_keeps_clear_of_the_line_above():
    def first_line(name):
        spec = heat_map(["age"], [f"1\n{name}"], [[1]], [["30"]], limit=2, legend=None)
        picture = Image.open(io.BytesIO(Picture(Chart("c", "", "", spec)).png)).convert("L")
        left, _, right, _ = picture.crop((0, 0, picture.width, 45)).point(lambda shade: shade < 128).getbbox()
        return right - left

    assert first_line("العملاء الأوفياء") == first_line("לקוחות חדשים") == first_line("Savers") < 25


def test_a_still_caption_names_its_frame_and_invites_no_click():
    chart = Chart("c", "", "Rows. Drag to turn it; near ones are larger. Point at one.", {}, frames=["k = 1", "k = 2"])
    assert still_caption(chart) == "Rows. Near ones are larger. Shown: k = 2."
