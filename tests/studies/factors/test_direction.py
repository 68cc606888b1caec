import numpy as np
import polars as pl
import pytest
from support import DATA, answers, triggered

import loadstone as ls


def extraversion(result):
    """The correlation of E4, "Make friends easily", with the factor that it follows most."""
    found = [result.rows.select(pl.corr("E4", f"F{f}")).item() for f in range(1, 6)]
    return max(found, key=abs)


@pytest.mark.parametrize("dropped", ["A1", "E3", "N4"])
def test_extraversion_keeps_its_direction_without_an_item(dropped):
    result = ls.factors(DATA / "bfi.csv", exclude=dropped, factors=5, bootstrap=0)
    assert extraversion(result) > 0.6
    assert "low ones to 'E2' and 'E1'" in triggered(result, "unclear_direction").text


def test_the_sum_of_the_loadings_can_decide_instead():
    assert extraversion(ls.factors(DATA / "bfi.csv", exclude="A1", factors=5, bootstrap=0, signs="sum")) < -0.6


def test_a_reversed_factor_is_stored_in_the_model(tmp_path):
    frame = answers()
    plain, turned = (
        ls.factors(frame, bootstrap=20),
        ls.factors(frame, bootstrap=20, names="Trust,Value", reverse="value"),
    )
    assert "unclear_direction" not in [check.code for check in plain.checks]
    np.testing.assert_allclose(turned.rows[["F1", "F2"]], plain.rows[["F1", "F2"]] * [1, -1], atol=1e-12)
    np.testing.assert_allclose(turned.rows["F2_mean"], 8 - plain.rows["F2_mean"])
    scored = ls.load(turned.save(tmp_path / "out") / "model.loadstone").apply(frame.head(1))
    assert scored.rows["F2"][0] == pytest.approx(-plain.rows["F2"][0])
    with pytest.raises(ls.OptionError, match="'F3', which is no factor"):
        ls.factors(frame, reverse="F3")
