import sys
from types import SimpleNamespace

import pytest

import loadstone as ls
from loadstone.api import formats
from loadstone.api.commands import APPLY_COMMAND
from loadstone.base.errors import OptionError
from loadstone.render import pictures


@pytest.fixture(scope="module")
def result():
    return ls.components(example=True, format="docx,XLSX,svg,png,sav")


def test_an_unknown_format_is_refused_before_any_work(command, result, tmp_path):
    outcome = command("segment", "absent.csv", "--format", "docx,xls")
    assert outcome.exit_code == 2
    assert "--format cannot be 'xls'. Did you mean 'xlsx'?" in outcome.output
    with pytest.raises(OptionError, match="'pdf'"):
        result.save(tmp_path / "out", format=["pdf"])
    assert list(tmp_path.iterdir()) == []


def test_formats_given_when_saving_are_in_the_spec(result, tmp_path):
    result.save(tmp_path, format="sav")
    assert not (tmp_path / "report.docx").exists()
    assert (ls.run(tmp_path / "study.toml").save(tmp_path / "again") / "rows.sav").exists()


def test_the_help_lists_every_format():
    (option,) = (option for option in APPLY_COMMAND.options if option.name == "format")
    assert option.help == f"Also write any of: {', '.join(formats.FORMATS)}."


def test_charts_are_drawn_once_for_all_formats(result, tmp_path, monkeypatch):
    specs = []
    blank = '<svg xmlns="http://www.w3.org/2000/svg" width="10" height="10"/>'
    monkeypatch.setattr(pictures, "_to_svg", lambda spec: specs.append(spec) or blank)
    result.save(tmp_path, format="docx,svg,png")
    assert len(specs) == len(result.charts)


def test_a_new_format_is_a_module_and_a_registry_line(result, tmp_path, monkeypatch):
    module = SimpleNamespace(write=lambda content, path: path.write_text(content.findings.headline, "utf-8"))
    entry = formats.OutputFormat(title="Text", path="answer.txt", module="text", needs_all_rows=True)
    monkeypatch.setitem(sys.modules, "loadstone.api.formats.text", module)
    monkeypatch.setitem(formats.FORMATS, "txt", entry)

    result.save(tmp_path, format="txt")
    assert (tmp_path / "answer.txt").read_text("utf-8") == result.findings.headline
    result.save(tmp_path, format=(), overwrite=True)
    assert not (tmp_path / "answer.txt").exists()
    with pytest.raises(OptionError, match="`format='txt'` cannot run on Dask"):
        ls.components(tmp_path / "rows.csv", engine="dask", format="txt")
