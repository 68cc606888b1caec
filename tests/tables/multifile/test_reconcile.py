import pytest
from polars.testing import assert_frame_equal

import loadstone as ls
from loadstone.tables.table import Column


def folder_of(tmp_path, files):
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    return tmp_path


def read_cut_and_whole(tmp_path, pieces, separator):
    """The table from a file for each piece of column x, and the one from a single file."""

    def text(cells):
        return f"x{separator}y\n" + "".join(f'"{cell}"{separator}1\n' for cell in cells)

    files = {f"many/{number}.csv": text(cells) for number, cells in enumerate(pieces)}
    folder_of(tmp_path, files | {"one.csv": text(cell for cells in pieces for cell in cells)})
    return ls.read_table(tmp_path / "many"), ls.read_table(tmp_path / "one.csv")


@pytest.mark.parametrize(
    "pieces",
    [
        (["568,5", "12,25"], ["6.934", "7.100"]),
        (["5,5", "6,25"], ["1,915", "2,300"]),
        (["DE", "US", "FR"], ["NA", "NA"]),
        (["Strongly disagree", "Disagree"], ["Neutral", "Agree"], ["Strongly agree"]),
        ([str(n) for n in range(40)], ["refused", "refused"]),
        (["1", "2", "3"] * 10, ["A", "B"] * 15),
        (["1", "2"] * 100, ["1", "A", "B"] * 3),
        (["yes", "no"], ["maybe", "no"]),
    ],
)
@pytest.mark.parametrize("separator", [",", ";"])
def test_a_column_is_read_as_in_one_file_wherever_it_is_cut(tmp_path, pieces, separator):
    many, one = read_cut_and_whole(tmp_path, pieces, separator)
    assert_frame_equal(many.data, one.data)
    assert many.problems == one.problems == {}
    assert many.columns == one.columns


@pytest.mark.parametrize("separator", [",", ";"])
def test_a_column_that_one_file_would_refuse_is_refused_wherever_it_is_cut(tmp_path, separator):
    many, one = read_cut_and_whole(tmp_path, (["5%", "7%"], ["5", "7"]), separator)
    assert_frame_equal(many.data, one.data)
    assert many.data["x"].to_list() == ["5%", "7%", "5", "7"]
    assert many.problems == one.problems
    assert list(many.problems) == ["x"]
    assert "mixes percentages and plain numbers" in many.problems["x"]
    # Only a single file goes on to decide whether NA would be a gap in the refused column.
    assert many.columns == one.columns | {"x": Column("x", "text")}
    assert one.columns["x"] == Column("x", "text", na_is_gap=True)
