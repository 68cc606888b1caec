"""Every format: sound, piped in, and damaged."""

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

from loadstone.base.errors import DataError, OptionError
from loadstone.tables.read import read_table

SMALL = pl.DataFrame(
    {
        "id": ["007", "008", "009", "010"],
        "spend": [1.234, 2500.5, None, -3.0],
        "joined": [date(2026, 4, 3), date(2026, 4, 25), None, date(2025, 1, 2)],
        "city": ["Zürich", "Köln", "Köln", None],
    }
)


def write_zip(path):
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr(zipfile.ZipInfo("small.csv"), SMALL.write_csv(), zipfile.ZIP_DEFLATED)


WRITERS = {
    "csv": SMALL.write_csv,
    "gz": lambda path: path.write_bytes(gzip.compress(SMALL.write_csv().encode(), mtime=0)),
    "parquet": SMALL.write_parquet,
    "xlsx": SMALL.write_excel,
    "sav": lambda path: pyreadstat.write_sav(SMALL, path, row_compress=True, variable_value_labels={"spend": {1: "a"}}),
    "zsav": lambda path: pyreadstat.write_sav(SMALL, path, compress=True),
    "dta": lambda path: pyreadstat.write_dta(SMALL, path),
    "xpt": lambda path: pyreadstat.write_xport(SMALL, path),
    "json": SMALL.write_json,
    "jsonl": SMALL.write_ndjson,
    "zip": write_zip,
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
    for seed in range(
        40 if saved.suffix in (".csv", ".gz", ".parquet", ".json", ".zip") else 4
    ):  # the rest start a process
        draw, content = random.Random(seed), bytearray(sound)
        for _ in range(draw.choice([1, 4, 20])):
            content[draw.randrange(len(content))] = draw.choice([0, 127, 255, draw.randrange(256)])
        try:
            read(bytes(content if seed % 4 else sound[: draw.randrange(len(sound))]), name=saved.name)
        except DataError as error:
            assert saved.name in str(error)


BODY = "Ann,1,2.5\nBob,2,3.5\nCy,4,1.5\n"
TABLE = "name,a,b\n" + BODY


@pytest.mark.parametrize(
    ("content", "name", "message"),
    [
        ("", "t.csv", "empty"),
        ("\n,,\n", "t.csv", "empty"),
        ("sep=;\n", "t.csv", "empty"),
        ("a,b\n", "t.csv", "no rows"),
        ('a,b\n1,2\n"x,2\n3,4\n', "t.csv", "line 3"),
        (bytes(range(256)) * 9, "t.csv", "does not look like"),
        (gzip.compress(TABLE.encode())[:-9], "t.csv.gz", "damaged"),
        (b"PK\x03\x04 and no more", "t.xlsx", "damaged"),
        (b"\xd0\xcf\x11\xe0 and no more", "t.xls", "damaged"),
        (b"PAR1 and no more", "t.parquet", "damaged"),
        (b"$FL2@(#) SPSS", "t.sav", "SPSS"),
        ("a," * 30_000, "t.csv", "limit"),
    ],
    ids=lambda value: str(value)[:12],
)
def test_unreadable_files(read, content, name, message):
    with pytest.raises(DataError, match=message):
        read(content, name=name)


@pytest.mark.parametrize("option", [{"encoding": "klingon"}, {"separator": "ab"}, {"header_row": 99}])
def test_wrong_options(read, option):
    with pytest.raises(OptionError) as caught:
        read(TABLE, **option)
    assert caught.value.option in option
