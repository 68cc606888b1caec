import numpy as np
import pytest
from support import answers, warning_text

import loadstone as ls
from loadstone.numerics.confirmatory.syntax import parse_model, write_model

MODEL = "f =~ q1 + q2 + q3 + q4; g =~ q5 + q6 + q7 + q8"


def test_a_group_that_was_not_asked_an_item_is_refused():
    table = answers(600).assign(country=["DE", "FR", "UK"] * 200)
    table.loc[table.country == "FR", "q8"] = np.nan
    for study in (lambda: ls.confirm(table, model=MODEL, group="country"), lambda: ls.factors(table, group="country")):
        with pytest.raises(ls.DataError, match="'FR', 'q8' is always blank"):
            study()


def test_halves_that_moved_are_not_called_independent(tmp_path):
    table = answers(600)
    ls.factors(table, half="first", bootstrap=0).save(tmp_path / "first")
    model = tmp_path / "first/structure.txt"
    assert "halves" in warning_text(ls.confirm(table.assign(age=range(600)), model=model, half="second"), "same_rows")
    checks = ls.confirm(table[5:], model=model).findings.checks
    assert "flattered" in next(check.text for check in checks if check.code == "same_rows")


def test_a_reversed_first_item_is_warned_of():
    table = answers(600)
    assert "'q1'" in warning_text(ls.confirm(table.assign(q1=8 - table.q1), model=MODEL), "runs_backwards")


def test_awkward_names_survive_being_written():
    items = ("it`s", "`a`", "b + c; #d")
    assert parse_model(write_model({"f": list(items)}), items).items == items
