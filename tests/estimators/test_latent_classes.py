"""`LatentClasses` beside R's poLCA."""

import json

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.utils.estimator_checks import parametrize_with_checks
from support import DATA

from loadstone import DataError, LatentClasses, OptionError

CASES = json.loads((DATA.parent / "expected" / "mixtures.json").read_text())


@pytest.fixture
def answers():
    """Three columns of text, numbers and booleans, each with gaps."""
    random = np.random.default_rng(0)
    agrees = (np.arange(200)[:, None] < 140) ^ (random.random((200, 3)) < 0.1)
    levels = {"said": ("no", "yes"), "rating": (2, 10), "bought": (False, True)}
    return {
        name: [None if random.random() < 0.1 else pair[int(cell)] for cell in column]
        for (name, pair), column in zip(levels.items(), agrees.T, strict=True)
    }


@pytest.mark.filterwarnings("ignore:Column .* different values", "ignore::sklearn.exceptions.ConvergenceWarning")
@parametrize_with_checks([LatentClasses(n_init=1)])
def test_estimator_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("name", ["carcinoma_lca", "election_lca_missing"])
@pytest.mark.parametrize("seed", range(3))
def test_defaults_match_polca(name, seed):
    frame = pd.read_csv(DATA / CASES[name]["data"])[CASES[name]["options"]["columns"]]
    for fit in CASES[name]["fits"]:
        model = LatentClasses(fit["k"], random_state=seed).fit(frame)
        assert model.log_likelihood_ == pytest.approx(fit["loglik"], abs=0.01)
        assert model.score(frame) * CASES[name]["n"] == pytest.approx(model.log_likelihood_)
        assert model.n_parameters_ == fit["npar"]
        assert (model.bic(frame), model.aic(frame)) == pytest.approx((fit["bic"], fit["aic"]), abs=0.02)
        if fit["k"] <= 3:  # beyond that the slides barely identify the classes
            assert_allclose(model.weights_, fit["shares"], atol=2e-3)
            assert_allclose(model.probabilities_, list(fit["probabilities"].values()), atol=2e-3)


@pytest.mark.parametrize(
    "table",
    [
        pd.DataFrame,
        lambda answers: pd.DataFrame(answers).convert_dtypes(),
        lambda answers: pd.DataFrame(answers).astype("category"),
        lambda answers: pd.DataFrame(answers).convert_dtypes().to_numpy(),
        lambda answers: pl.DataFrame(answers).cast({"said": pl.Categorical, "rating": pl.Float32}),
        lambda answers: list(zip(*answers.values(), strict=True)),
    ],
)
def test_every_kind_of_table_gives_the_same_classes(answers, table):
    expected = LatentClasses(n_init=2).fit(pl.DataFrame(answers))
    model = LatentClasses(n_init=2).fit(table(answers))
    assert [levels.tolist() for levels in model.categories_] == [["no", "yes"], [2, 10], [False, True]]
    assert_array_equal(model.predict_proba(table(answers)), expected.predict_proba(pl.DataFrame(answers)))


def test_unseen_levels_are_gaps_and_empty_rows_do_not_count(answers):
    rows = list(zip(*answers.values(), strict=True))
    model = LatentClasses(n_init=2).fit(rows)
    unseen, gap, empty = model.predict_proba([["maybe", 10.0, True], [None, 10, True], [None, np.nan, None]])
    assert_array_equal(unseen, gap)
    assert_allclose(empty, model.weights_)
    assert model.bic([*rows, (None, None, None)]) == pytest.approx(model.bic(rows))
    with pytest.raises(DataError, match="nothing to score"):
        model.score([["maybe", 3, None]])


def test_a_row_that_no_class_allows_still_gets_probabilities():
    rows = 30 * [[0, 0, 0, 0]] + 10 * [[1, 1, 1, 1]]
    assert LatentClasses(n_init=2).fit(rows).predict_proba([[0, 0, 1, 1]]).sum() == pytest.approx(1)
    assert LatentClasses(n_init=2, smoothing=1).fit(rows).probabilities_[0].min() == pytest.approx(0.25 / 31, rel=0.01)


def test_a_constant_column_adds_nothing(answers):
    frame = pl.DataFrame(answers).drop_nulls()
    wider = frame.with_columns(country=pl.lit("Peru"))
    assert LatentClasses(n_init=2).fit(wider).bic(wider) == pytest.approx(LatentClasses(n_init=2).fit(frame).bic(frame))


def test_bad_input_is_refused_and_an_id_is_questioned(answers):
    frame = pl.DataFrame(answers)
    with pytest.raises(DataError, match="Column 'blank' of X has no values"):
        LatentClasses().fit(frame.with_columns(blank=None))
    with pytest.raises(DataError, match="only 2 distinct rows"):
        LatentClasses(3).fit(frame.select("said"))
    with pytest.raises(ValueError, match="feature names"):
        LatentClasses(n_init=1).fit(frame).predict(frame.select("bought", "said", "rating"))
    with pytest.raises(TypeError, match="not a collection"):
        LatentClasses().fit(frame.with_columns(several=pl.concat_list("said")))
    with pytest.warns(UserWarning, match="Column 'index' has 200 different values"):
        LatentClasses(1).fit(frame.with_row_index())
    for options in ({"n_classes": 0}, {"smoothing": -1}, {"smoothing": np.inf}, {"n_init": "many"}, {"max_iter": 0}):
        with pytest.raises(OptionError, match=next(iter(options))):
            LatentClasses(**options).fit(frame)
