from support import answers, warning_text

import loadstone as ls

MODEL = "f =~ q1 + q2 + q3 + q4; g =~ q5 + q6 + q7 + q8"


def test_halves_that_moved_are_not_called_independent(tmp_path):
    table = answers(600)
    ls.factors(table, half="first", bootstrap=0).save(tmp_path / "first")
    model = tmp_path / "first/structure.txt"
    assert "halves" in warning_text(ls.confirm(table.assign(age=range(600)), model=model, half="second"), "same_rows")
    checks = ls.confirm(table[5:], model=model).findings.checks
    assert "flattered" in next(check.text for check in checks if check.code == "same_rows")
