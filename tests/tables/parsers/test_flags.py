import pytest


def test_flagged_figures_are_numbers(read):
    table = read("geo\ta\tb\tc\nAA\t46.4 b\t1.5 e\t7*\nAB\t47.0 \t2.5 ep\t8 (p)\nAC\t: c\t: \t9\n")
    assert table.data.drop("geo").rows() == [(46.4, 1.5, 7), (47, 2.5, 8), (None, None, 9)]
    assert [note.column for note in table.notes if note.code == "flagged_figures"] == ["a", "b", "c"]
    assert not any(note.warning for note in table.notes)
    assert read("geo\ta\tb\tc\nAD\t3.5 p\t: z\t1\n", table.columns).data.row(0) == ("AD", 3.5, None, 1)


def test_a_column_flagged_throughout_follows_its_neighbours(read):
    assert read("geo,a,b\nAA,1 b,1 p\nAB,2 b,2\n").data["a"].to_list() == [1, 2]


@pytest.mark.parametrize("cells", [["12 s", "15 s", "9 s"], ["12 a", "12 b", "14"], ["5 m", "6", "7 m"]])
def test_units_and_house_numbers_are_not_flags(read, cells):
    assert read("id,x\n" + "".join(f"r,{cell}\n" for cell in cells)).data["x"].to_list() == cells
