import polars as pl
from support import customers

import loadstone as ls


def test_inspect_shows_types_roles_and_suspicions(command):
    frame = customers(60)[0].with_columns(
        joined=pl.lit("03/04/2026"), income=pl.when(pl.int_range(60) < 3).then(-999).otherwise("income")
    )
    frame.write_csv("c.csv", separator=";", decimal_comma=True)
    found = ls.inspect("c.csv")
    assert found.columns["Role"].to_list() == ["ID", *["number"] * 4, "category", "left out: it is ambiguous"]
    assert {"ambiguous", "missing_codes"} <= {check.code for check in found.checks}
    assert ls.inspect("c.csv", categorical="visits", date_order="dmy").columns["Type"][-3:].to_list() == [
        "text",
        "text",
        "date",
    ]
    run = command("inspect", "c.csv")
    assert (run.exit_code, "semicolons" in run.stdout, "--date-order" in run.stdout) == (0, True, True)
    assert command("inspect", "absent.csv").exit_code == 2
