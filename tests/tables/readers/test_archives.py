import io
import zipfile

import docx
import pytest

from loadstone.base.errors import DataError, OptionError

TABLE = "a,b\n1,2\n3,5\n"


def zipped(files):
    with zipfile.ZipFile(content := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return content.getvalue()


def test_the_one_table_among_notes(read):
    files = {"x/data.csv": TABLE, "__MACOSX/x/._data.csv": "?", "about.txt": "Hi", "Metadata_Country.csv": "z\n1\n"}
    assert read(zipped(files), name="t.zip").data.rows() == [(1, 2), (3, 5)]


def test_a_zipped_workbook(read, workbook):
    content = zipped({"b.xlsx": workbook(one=[["a"], [1]], two=[["b"], [2]]).read_bytes()})
    assert read(content, name="t.zip", sheet="two").data.rows() == [(2,)]


def test_several_tables_need_a_choice(read):
    content = zipped({"train.csv": TABLE, "test.csv": "z\n9\n"})
    with pytest.raises(OptionError, match=r"'train\.csv' and 'test\.csv'"):
        read(content, name="t.zip")
    assert read(content, name="t.zip", sheet="test.csv").data.rows() == [(9,)]


def test_other_files_are_called_what_they_are(read):
    docx.Document().save(word := io.BytesIO())
    for content, what in [
        (word.getvalue(), "a Word document"),
        (b"%PDF-1.7", "a PDF"),
        (zipped({"a.png": ""}), "no table"),
    ]:
        with pytest.raises(DataError, match=what):
            read(content, name="t.xlsx")
