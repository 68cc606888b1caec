import numpy as np
import polars as pl
import pytest
from numpy.testing import assert_allclose
from support import answers

import loadstone as ls

MODEL = "f =~ q1 + q2 + q3 + q4; g =~ q5 + q6 + q7 + q8"
TWO = "a =~ q1 + q2 + q3 + q4\nb =~ q5 + q6 + q7 + q8"


def test_a_group_that_was_not_asked_an_item_is_refused():
    table = answers(600).assign(country=["DE", "FR", "UK"] * 200)
    table.loc[table.country == "FR", "q8"] = np.nan
    for study in (lambda: ls.confirm(table, model=MODEL, group="country"), lambda: ls.factors(table, group="country")):
        with pytest.raises(ls.DataError, match="'FR', 'q8' is always blank"):
            study()


@pytest.mark.parametrize(
    ("study", "options", "table"),
    [
        (ls.components, {"components": 2}, "loadings"),
        (ls.factors, {"factors": 2, "bootstrap": 0}, "loadings"),
        (ls.factors, {"factors": 2, "bootstrap": 0, "correlation": "polychoric"}, "reliability"),
        (ls.factors, {"factors": 2, "bootstrap": 0, "correlation": "spearman"}, "loadings"),
        (ls.confirm, {"model": TWO}, "reliability"),
    ],
)
def test_whole_weights_give_the_estimates_of_repeated_rows(study, options, table):
    frame, weights = answers(200), np.random.default_rng(0).integers(1, 5, 200)
    weighted, repeated = (
        study(frame.assign(w=weights), weight="w", **options),
        study(frame.loc[frame.index.repeat(weights)], **options),
    )
    assert_allclose(*(result.tables[table].select(pl.col(pl.Float64)) for result in (weighted, repeated)), atol=1e-6)
    score = next(name for name in ("PC1", "F1", "a") if name in weighted.rows)
    assert_allclose(weighted.rows[score].repeat(weights), repeated.rows[score], atol=1e-6)
    if "fit" in weighted.summary:
        assert weighted.summary["fit"]["chi_square"] < 0.45 * repeated.summary["fit"]["chi_square"]


def test_bad_weights_name_their_rows():
    with pytest.raises(ls.DataError, match=r"2 rows \(3 and 5\)"):
        ls.confirm(answers().assign(w=[1, 1, -1, 1, np.nan] + [1] * 395), model=TWO, weight="w")
