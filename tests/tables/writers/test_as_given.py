import openpyxl
import polars as pl
import pyreadstat
import pytest

import loadstone as ls

CELLS = {
    "sku": ["101E1", "102E2", "103E3", "104E4"] * 3,
    "version": ["1.10", "1.2", "2.20", "2.0"] * 3,
    "clause": ["1.10", "1.1", "1.9", "2.1"] * 3,
    "stamp": ["2026-03-01T23:30:00-05:00", "2026-03-02T08:00:00Z"] * 6,
    "contact": ["+442079460000", "+442079460001"] * 6,
}
REMARKED = ["46.4 b", "ask Jo", *map(str, range(10))]
AMOUNTS = {"x": ["1.20", "2.5", "1.05", "1.2"] * 3, "y": ["1e3", "2.5E+2", "7"] * 4}


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cells")
    pl.DataFrame({**CELLS, "rate": REMARKED, **AMOUNTS}).write_csv(folder / "a.csv")
    result = ls.components(folder / "a.csv", columns="x,y", components=1, format="xlsx,sav")
    return result, result.save(folder / "out")


def test_cells_come_back_as_they_were_in_every_format(saved):
    result, out = saved
    header, *rows = openpyxl.load_workbook(out / "results.xlsx")["Rows"].values
    excel = dict(zip(header, zip(*rows, strict=True), strict=True))
    spss = pyreadstat.read_sav(out / "rows.sav", output_format="polars")[0]
    for written in (result.rows, excel, spss, pl.read_csv(out / "rows.csv", infer_schema=False)):
        assert {name: list(written[name]) for name in CELLS} == CELLS
    for typed in (result.rows, excel, spss):
        assert (typed["x"][0], typed["y"][0]) == (1.2, 1000)
    assert result.rows["rate"].to_list()[:3] == [46.4, None, 0]
    assert excel["rate"][:3] == ("46.4 b", "ask Jo", 0)
    assert spss.select("rate", "rate_text").rows()[:3] == [(46.4, "46.4 b"), (None, "ask Jo"), (0, "")]


def test_the_parts_on_a_cluster_agree_on_a_column_of_text(client, tmp_path):
    files = {"a": CELLS["stamp"], "b": ["2026-03-01T23:30:00"] * 12}
    for name, stamps in files.items():
        pl.DataFrame({"stamp": stamps, **AMOUNTS}).write_csv(tmp_path / f"{name}.csv")
    rows = ls.components(tmp_path, columns="x,y", components=1, scheduler=client).rows.collect()
    assert rows["stamp"].to_list() == files["a"] + files["b"]
