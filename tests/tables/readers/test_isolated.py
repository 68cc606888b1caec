import pytest

from loadstone.base.errors import DataError
from loadstone.tables.read import read_table


def test_a_reader_that_hangs_is_stopped(monkeypatch, workbook):
    monkeypatch.setattr("loadstone.tables.readers.limits.seconds_to_read", lambda size: 0.001)
    with pytest.raises(DataError, match="did not finish"):
        read_table(workbook(data=[["a"], [1]]))
