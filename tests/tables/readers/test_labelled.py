import polars as pl
import pyreadstat
from support import DATA

import loadstone as ls


def test_spss_stata_and_csv_give_the_same_factors(tmp_path):
    plain, spss = ls.read_table(DATA / "bfi.csv"), ls.read_table(DATA / "bfi.sav")
    pyreadstat.write_dta(plain.data, tmp_path / "bfi.dta")
    assert spss.data.equals(plain.data) and ls.read_table(tmp_path / "bfi.dta").data.equals(plain.data)
    item = spss.columns["A1"]
    assert (item.label, item.missing_ranges) == ("Am indifferent to the feelings of others.", ((99, 99),))
    assert (spss.cells["A1"] == 99).sum() == plain.data["A1"].null_count()
    assert [name for name, column in spss.columns.items() if column.is_nominal] == ["gender"]
    first, *others = (ls.factors(path) for path in (DATA / "bfi.csv", DATA / "bfi.sav", tmp_path / "bfi.dta"))
    assert all(other.rows["F1"].equals(first.rows["F1"]) for other in others)


def test_spss_ranges_strings_and_categories(tmp_path, read):
    path = tmp_path / "t.zsav"
    pyreadstat.write_sav(
        pl.DataFrame({"q": [1.0, -8.0, 2.0], "region": [1.0, 2.0, 3.0], "s": ["a", "x", "b"]}),
        path,
        compress=True,
        missing_ranges={"q": [{"lo": -9, "hi": -1}], "s": ["x"]},
        variable_value_labels={"q": {1: "Disagree", 2: "Agree"}, "region": {1: "Wales", 2: "Kent", 3: "Fife"}},
        variable_measure={"q": "nominal"},
    )
    table = ls.read_table(path)
    assert table.data.rows() == [(1, 1, "a"), (None, 2, None), (2, 3, "b")]
    assert table.cells.row(1) == (-8, 2, "x")
    assert [column.is_nominal for column in table.columns.values()] == [False, True, False]
    assert ls.read_table(path, categorical="region").data["region"].to_list() == ["Wales", "Kent", "Fife"]
    assert not ls.read_table(path, numeric="region").columns["region"].is_nominal
    assert read("q,region,s\n-9,Kent,a\n", table.columns).data.rows() == [(None, 2, "a")]


def test_stata_letters_are_gaps(tmp_path):
    frame = pl.DataFrame([pl.Series("q", [1.0, "a", 3.0], pl.Object)])
    pyreadstat.write_dta(frame, tmp_path / "t.dta", missing_user_values={"q": ["a"]})
    table = ls.read_table(tmp_path / "t.dta")
    assert (table.data["q"].to_list(), table.cells["q"].to_list()) == ([1, None, 3], ["1", ".a", "3"])
