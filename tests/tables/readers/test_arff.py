import pytest

from loadstone.base.errors import DataError

HEADER = """% A comment
@RELATION shop
@attribute 'full name' string
@attribute spend REAL
@attribute plan {3, 1, 2}

@data
"""


def test_dense_and_sparse_rows(read):
    table = read(HEADER + "'O\\'Neil, Jo', 1.234, 1\n% gone\n\"Zoë\",?,2 % late\n{0 Al}\n{1 7, 2 1}, {2}\n")
    assert table.data.columns == ["full name", "spend", "plan"]
    assert table.data.rows() == [("O'Neil, Jo", 1.234, 1), ("Zoë", None, 2), ("Al", 0, 3), (None, 7, 1)]
    assert table.columns["plan"].is_nominal


@pytest.mark.parametrize("row", ["Al,1", "{9 1}", "{x}"])
def test_a_row_that_does_not_fit(read, row):
    with pytest.raises(DataError, match="Line 8"):
        read(HEADER + row)
