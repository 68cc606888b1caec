import polars as pl
import pytest

import loadstone as ls
from loadstone.schema.columns.facts import describe_columns
from loadstone.schema.columns.missing_codes import missing_codes


@pytest.mark.parametrize(
    ("name", "values", "codes"),
    [
        ("plan", [9, 19, 29] * 30 + [99] * 3, ()),
        ("plan", [5, 10, 25, 99] * 30, ()),
        ("Preis", [*range(5, 30), 99, 99], ()),
        ("paid", [f"${n}" for n in [*range(5, 30), 99, 99]], ()),
        ("price", [9, 19, 29, 9999] * 30, (9999,)),
        ("q", [1, 2, 3, 4, 5, 99, 99] * 30, (99,)),
        ("years", [*range(5, 30), 99, 99], (99,)),
    ],
)
def test_a_price_of_99_is_no_code(name, values, codes):
    table = ls.read_table(pl.DataFrame({name: values}))
    assert missing_codes(table, describe_columns(table)) == {name: codes}
