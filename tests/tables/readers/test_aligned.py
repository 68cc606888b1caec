import pytest

from loadstone.base.errors import DataError

ROWS = [("p1", 165, 1.234), ("p2", 71, 20.5), ("p3", 8, 3.125)]


@pytest.mark.parametrize(
    "text",
    [
        "name    a       b\np1    165   1.234\np2     71  20.500\np3      8   3.125\n",
        "name a b\r\np1 165 1.234\r\np2 71 20.5\r\np3 8 3.125\r\n",
        "# a comment line here\nname a b\np1 165 1.234\np2 71 20.5\np3 8 3.125\n",
        "name a b\np1 165 1,234\np2 71 20,5\np3 8 3,125\n",
        "Results of the first run\n\nname   a    b\np1 165 1.234\np2 71 20.5\np3 8 3.125\n",
        "name::a::b\np1::165::1.234\np2::71::20.5\np3::8::3.125\n",
        '"a" "b"\n"p1" 165 1.234\n"p2" 71 20.5\n"p3" 8 3.125\n',
        '"a"\t"b"\n"p1"\t165\t1.234\n"p2"\t71\t20.5\n"p3"\t8\t3.125\n',
        "a b\np1 165 1.234\np2 71 20.5\np3 8 3.125\n",
        "a\tb\np1\t165\t1.234\np2\t71\t20.5\np3\t8\t3.125\n",
    ],
)
def test_each_name_stays_over_its_column(read, text):
    table = read(text)
    assert (table.data.columns[1:], table.data.rows()) == (["a", "b"], ROWS)


def test_fixed_width_cells_may_hold_spaces_or_nothing(read):
    table = read(
        "City name    Mean pay   Age\nNew York         51.5    31\nRome                     45\n"
        "La Paz            9.5    28\n"
    )
    assert table.data.columns == ["City name", "Mean pay", "Age"]
    assert table.data.rows() == [("New York", 51.5, 31), ("Rome", None, 45), ("La Paz", 9.5, 28)]


def test_tabs_among_the_spaces(read):
    assert read('18.0   8   307.0\t"ford torino"\n15.0   4    97.0\t"vw, old"\n').data.row(1) == (15, 4, 97, "vw, old")
    assert read("1.5\t2\t\t3\n4.5\t5\t6\n7.5\t\t8\t9\n").data.row(2) == (7.5, 8, 9)
    assert read("a\tb\tc\n1.5\t\t3\n4.5\t5\t6\n").data.row(0) == (1.5, None, 3)


@pytest.mark.parametrize(
    "text",
    [
        "full name\nAnn Lee\nBo Ek\n",
        "Store name\nStore 12\nStore 14\n",
        "Order date\n3 Apr 2026\n9 May 2026\n",
        "Total pay\n1 234\n12 500\n",
    ],
)
def test_one_column_with_spaces_stays_whole(read, text):
    assert read(text).data.shape == (2, 1)


def test_a_short_row_is_not_shifted(read):
    with pytest.raises(DataError, match="Line 12"):
        read("a b c\n" + "1 22 3\n10 2 3.5\n" * 5 + "4 5\n")
