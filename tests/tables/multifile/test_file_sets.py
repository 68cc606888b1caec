import datetime

import polars as pl
import pytest
from polars.testing import assert_frame_equal

import loadstone as ls


def folder_of(tmp_path, files):
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    return tmp_path


def test_files_that_differ_in_harmless_ways_make_one_table(tmp_path):
    files = {
        "part-2.csv": "id,day,spend,shop,extra\n007,03/04/2026,1,Web,\n008,05/04/2026,2,Web,\n",
        "part-10.csv": "Shop;ID;Day;Spend;Extra\nweb;109;25/04/2026;2,5;4\nStore;110;26/04/2026;3,25;5\n",
        "part-3.csv": "id,day,spend,shop,extra\n",
        "part-4.csv": "",
        "_SUCCESS": "",
        "notes.md": "Not a table",
        "out/findings.json": "{}",
        "out/rows.csv": "a,b\n1,2\n",
    }
    expected = {
        "id": ["007", "008", "109", "110"],
        "day": [datetime.date(2026, 4, day) for day in (3, 5, 25, 26)],
        "spend": [1, 2, 2.5, 3.25],
        "shop": ["Web", "Web", "Web", "Store"],
        "extra": [None, None, 4, 5],
    }
    for source in (folder_of(tmp_path, files), tmp_path / "part-*.csv"):
        assert_frame_equal(ls.read_table(source).data, pl.DataFrame(expected, strict=False))


def test_folders_named_for_a_value_add_its_column(tmp_path):
    files = {"year=2025/a.csv": "x,y\n1,2\n3,4\n", "year=2026/a.csv": "x,y\n5,6\n7,8\n"}
    assert ls.read_table(folder_of(tmp_path, files)).data["year"].to_list() == [2025, 2025, 2026, 2026]


def test_a_file_with_brackets_in_its_name_is_no_pattern(tmp_path):
    assert len(ls.read_table(folder_of(tmp_path, {"a[1].csv": "x,y\n1,2\n"}) / "a[1].csv")) == 1


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"a.txt": "x"}, "holds no Parquet or CSV file"),
        ({"a.csv": "x,y\n"}, "no rows of data"),
        ({"a.csv": "x,y\n1,2\n", "b.parquet": ""}, "holds both"),
        (
            {"a.csv": "x,y\n1,2\n", "b.csv": "x,y\n1,2\n", "c.csv": "x,z\n1,2\n"},
            "c.csv does not match a.csv: it lacks 'y' and adds 'z'",
        ),
    ],
)
def test_a_folder_that_is_no_table_is_explained(tmp_path, files, message):
    with pytest.raises(ls.DataError, match=message):
        ls.read_table(folder_of(tmp_path, files))


def test_an_index_without_a_name_is_no_column(tmp_path):
    frame = pl.DataFrame({"x": [1.5, 2.5, 4.0]}).to_pandas()
    frame.to_parquet(tmp_path / "a.parquet")
    frame.iloc[[2, 0, 1]].to_parquet(tmp_path / "b.parquet")
    assert ls.read_table(tmp_path).data.columns == ["x"]
