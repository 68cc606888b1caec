"""Every format: sound, piped in, damaged, and past a limit."""

import gzip
import io
import random
import sys
import zipfile
from datetime import date
from pathlib import Path

import polars as pl
import pyreadstat
import pytest
import xlsxwriter

from loadstone.base.errors import DataError
from loadstone.tables.read import read_table

SMALL = pl.DataFrame(
    {
        "id": ["007", "008", "009", "010"],
        "spend": [1.234, 2500.5, None, -3.0],
        "joined": [date(2026, 4, 3), date(2026, 4, 25), None, date(2025, 1, 2)],
        "city": ["Zürich", "Köln", "Köln", None],
    }
)
WRITERS = {
    "csv": SMALL.write_csv,
    "gz": lambda path: path.write_bytes(gzip.compress(SMALL.write_csv().encode(), mtime=0)),
    "parquet": SMALL.write_parquet,
    "xlsx": SMALL.write_excel,
    "sav": lambda path: pyreadstat.write_sav(SMALL, path, row_compress=True, variable_value_labels={"spend": {1: "a"}}),
    "zsav": lambda path: pyreadstat.write_sav(SMALL, path, compress=True),
    "dta": lambda path: pyreadstat.write_dta(SMALL, path),
}


@pytest.fixture(params=[*WRITERS, "xls", "ods"])
def saved(request, tmp_path):
    if request.param not in WRITERS:  # the same table, as LibreOffice saves it
        return Path(__file__).parent / "data" / f"small.{request.param}"
    path = tmp_path / f"small.{request.param}"
    WRITERS[request.param](path)
    return path


def test_a_file_and_its_piped_bytes_read_alike(saved, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(saved.read_bytes())))
    from_file, piped = read_table(saved), read_table("-")
    assert from_file.data.equals(SMALL) and piped.data.equals(SMALL)
    assert (from_file.origin.path, piped.origin.path, piped.origin.name) == (saved, None, "standard input")


def test_damage_gives_a_table_or_a_message(saved, read):
    sound = saved.read_bytes()
    for seed in range(40 if saved.suffix in (".csv", ".gz", ".parquet") else 4):  # the rest start a process
        draw, content = random.Random(seed), bytearray(sound)
        for _ in range(draw.choice([1, 4, 20])):
            content[draw.randrange(len(content))] = draw.choice([0, 127, 255, draw.randrange(256)])
        try:
            read(bytes(content if seed % 4 else sound[: draw.randrange(len(sound))]), name=saved.name)
        except DataError as error:
            assert saved.name in str(error)


def test_a_reader_that_hangs_is_stopped(monkeypatch, workbook):
    monkeypatch.setattr("loadstone.tables.readers.limits.seconds_to_read", lambda size: 0.001)
    with pytest.raises(DataError, match="did not finish"):
        read_table(workbook(data=[["a"], [1]]))


def test_a_workbook_may_not_unpack_without_end(tmp_path):
    with zipfile.ZipFile(tmp_path / "t.xlsx", "w") as archive:
        archive.writestr("sheet.xml", "")
        archive.infolist()[0].file_size = 3 * 1024**3
    with pytest.raises(DataError, match="unpacks to more"):
        read_table(tmp_path / "t.xlsx")


def with_stray_cell(path, place):
    with xlsxwriter.Workbook(path) as book:
        sheet = book.add_worksheet()
        for number, row in enumerate([["a", "b", "c"], [1, 2, 4], [3, 5, 9]], 3):
            sheet.write_row(number, 1, row)
        sheet.write(place, "x")
    return path


def test_a_stray_far_cell_is_skipped_or_refused(tmp_path):
    table = read_table(with_stray_cell(tmp_path / "t.xlsx", "Z50000"))
    assert (table.data.rows(), table.row_numbers.to_list()) == ([(1, 2, 4), (3, 5, 9)], [5, 6])
    assert "row 50000" in table.notes[0].text
    with pytest.raises(DataError, match="stray cell"):
        read_table(with_stray_cell(tmp_path / "t.xlsx", "XFD1048576"))


def test_cell_length_is_limited(read):
    with pytest.raises(DataError, match=r"Row 3 .* longer than"):
        read(f"a,b\n1,x\n2,{'x' * 1_000_001}\n")
