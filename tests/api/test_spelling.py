"""Each interface names options its own way, and none shows a placeholder."""

import html
import re
import zipfile

import polars as pl
import pytest
from support import customers

import loadstone as ls
from loadstone.api.commands import COMMANDS, STUDY_COMMANDS
from loadstone.base.mentions import as_flag, as_keyword, as_words, mention, mentions_in
from loadstone.findings.model import Chart, Findings, Section

# As it is, or escaped by `repr` or JSON, or with its marks blanked out by `printable`.
PLACEHOLDER = re.compile(r"[\ufdd0\ufdd1]|\\ufdd[01]|(?<= )[a-z_]+=(?:null|true) ")


def assert_spelled(*texts):
    for text in texts:
        assert not PLACEHOLDER.findall(text)


def text_of(path):
    """All the text in a file. A report's chart library is left out."""
    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            names = [name for name in archive.namelist() if name.endswith((".xml", ".json"))]
            return " ".join(archive.read(name).decode() for name in names)
    return without_scripts(path.read_text("utf-8"))


def without_scripts(page):
    return page.partition("<script>")[0]


@pytest.fixture
def awkward_file(tmp_path):
    """A table with dates that can be read in two ways, and a likely code for a missing value."""
    row = pl.int_range(pl.len())
    frame = customers()[0].with_columns(
        joined=pl.format("0{}/0{}/2024", row % 9 + 1, row % 7 + 1),
        age=pl.when(row % 25 == 0).then(-999).otherwise("age"),
    )
    frame.write_csv(tmp_path / "awkward.csv")
    return tmp_path / "awkward.csv"


@pytest.mark.parametrize("name", [*(name for name in COMMANDS if name != "read_table"), "run", "app"])
def test_help(command, name):
    shown = command(name, "--help")
    assert shown.exit_code == 0
    assert_spelled(shown.output)


@pytest.mark.parametrize("study", STUDY_COMMANDS)
def test_a_result_in_python_and_its_files(study, tmp_path):
    function = getattr(ls, study)
    result = function(example=True)
    assert_spelled(function.__doc__, repr(result), repr(result.model), repr(result.charts), repr(result.findings))
    assert_spelled(without_scripts(html.unescape(result._repr_html_())))
    assert_spelled(*map(text_of, result.save(tmp_path).iterdir()))


def test_advice_is_spelled_for_each_file_and_the_terminal(awkward_file, command, tmp_path):
    result = ls.segment(awkward_file, k=3, exclude="joined")
    warnings = result._run.outcome.findings.warnings
    named = next(named for check in warnings for named in mentions_in(check.text + check.advice))
    formats = "docx,xlsx,pptx"
    done = command("segment", awkward_file, "--k", 3, "--exclude", "joined", "--format", formats, "--out", "out")
    for name in ("report.html", "report.docx", "results.xlsx", "slides.pptx"):
        text = html.unescape(text_of(tmp_path / "out" / name))
        assert as_words(named) in text
        assert as_flag(named) not in text
    assert as_words(named) in html.unescape(result.to_html())
    assert as_flag(named) in done.stdout
    assert as_flag(named) in text_of(tmp_path / "out" / "findings.json")
    assert as_keyword(named) in repr(result)
    assert as_keyword(named) in html.unescape(html.unescape(result._repr_html_()))
    assert_spelled(done.output, *map(text_of, (tmp_path / "out").iterdir()))


def test_inspect_and_read_table(awkward_file, command):
    inspection, table = ls.inspect(awkward_file), ls.read_table(awkward_file)
    printed = command("inspect", awkward_file).output
    assert "--date-order" in printed
    assert "`date_order" in repr(inspection)
    assert "`date_order" in table.problems["joined"]
    assert_spelled(printed, *map(repr, (inspection, inspection.columns.rows(), inspection.notes, inspection.checks)))
    assert_spelled(repr(table))


def test_errors(command):
    with pytest.raises(ls.OptionError, match="`k` cannot be 1") as raised:
        ls.segment(example=True, k=1)
    printed = command("segment", "--example", "--k", 1).stderr
    assert "--k cannot be '1'" in printed
    assert_spelled(str(raised.value), repr(raised.value), printed)


def test_every_part_of_the_findings_is_spelled():
    text = mention("k", 3)
    findings = Findings(
        study="any",
        title=text,
        source="a.csv",
        headline=text,
        lead=[text],
        highlights=[("3", text)],
        summary={"reasons": {"age": text}},
        checks=[],
        sections=[Section("s", text, [Chart("c", text, text, {"title": text}, frames=[text])])],
        digest=[text],
    )
    assert_spelled(repr(findings.spelled(as_flag)))
