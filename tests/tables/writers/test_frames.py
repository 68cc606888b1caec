import polars as pl
import pytest

from loadstone.base.errors import OutputError
from loadstone.tables.read import read_table
from loadstone.tables.writers.frames import input_with_results, with_results, write_frame

SCORES = pl.DataFrame({"score": [-0.5, None]})


def write_rows(table, results, folder):
    return write_frame(with_results(table, results), table.origin, folder, "rows")


def test_rows_go_back_as_they_came(read, tmp_path):
    path = write_rows(read("id;x\n007;-1,50\n008;-5%\n"), SCORES, tmp_path)
    assert path.read_bytes() == b"id;x;score\n007;-1,50;-0,5\n008;-5%;\n"


def test_accents_get_a_byte_order_mark(read, tmp_path):
    path = write_rows(read("a,b\nZoë,1\nx,2\n"), SCORES, tmp_path)
    assert path.read_bytes().startswith("\ufeffa,b,score\nZoë".encode())


@pytest.mark.parametrize("text", ["=1+1", "+A1", "-2+3", "@SUM(A1)", " =A1", "-A1"])
def test_formulas_are_defused(read, tmp_path, text):
    path = write_rows(read(f"=a,b\n{text},1\nx,2\n"), pl.DataFrame({"name": [text, "y"]}), tmp_path)
    assert path.read_text().splitlines()[:2] == ["'=a,b,name", f"'{text},1,'{text}"]


def test_inputs_make_way_for_results(read):
    table = read("Score,score_input\n a,$1\nb,$2\n")
    assert with_results(table, SCORES).columns == ["Score_input_2", "score_input", "score"]
    assert input_with_results(table, SCORES).row(0) == (" a", 1, -0.5)


def test_parquet_keeps_its_types(tmp_path):
    frame = pl.DataFrame({"a": [[1], [2]], "b": ["=x", "y"]})
    frame.write_parquet(tmp_path / "in[1].parquet")
    path = write_rows(read_table(tmp_path / "in[1].parquet"), SCORES, tmp_path)
    assert pl.read_parquet(path).equals(frame.hstack(SCORES))
    assert write_rows(read_table(frame), SCORES, tmp_path).read_text().splitlines()[1] == "[1],'=x,-0.5"


def test_a_missing_folder_is_an_output_error(read, tmp_path):
    with pytest.raises(OutputError):
        write_rows(read("a\nx\ny\n"), SCORES, tmp_path / "gone")


def test_a_windows_export_goes_back_in_its_own_dialect(tmp_path):
    (tmp_path / "in.csv").write_bytes("Straße;Größe\r\nMüller; 1.234,5\r\nKöln;-2,5\r\n".encode("cp1252"))
    path = write_rows(read_table(tmp_path / "in.csv"), SCORES, tmp_path)
    assert path.read_text("utf-8") == "\ufeffStraße;Größe;score\nMüller; 1.234,5;-0,5\nKöln;-2,5;\n"


def test_a_first_column_named_id_is_not_taken_for_sylk(read, tmp_path):
    assert write_rows(read("ID,b\nx,1\ny,2\n"), SCORES, tmp_path).read_bytes().startswith("\ufeffID,".encode())
