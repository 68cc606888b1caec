import datetime
import inspect
import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

import loadstone as ls
from loadstone import Preparer
from loadstone.prepare.records import select_records

N = 120
NAMES = ["spend", "region=East", "region=North", "region=West", "age", "joined"]


def customers(gaps=False):
    random = np.random.default_rng(0)
    frame = pd.DataFrame(
        {
            "customer_id": [f"C{number:04}" for number in range(N)],
            "spend": random.lognormal(4, 1, N),
            "region": random.choice(["North", "East", "West"], N),
            "age": random.normal(45, 10, N),
            "joined": pd.Timestamp("2024-01-01") + pd.to_timedelta(random.integers(0, 700, N), "D"),
        }
    )
    if gaps:
        frame.loc[::7, "spend"] = frame.loc[3::11, "region"] = None
    return frame


def as_polars(frame):
    return pl.DataFrame({name: [None if pd.isna(cell) else cell for cell in frame[name]] for name in frame})


@parametrize_with_checks([Preparer()])
def test_scikit_learn_checks(estimator, check):
    check(estimator)


def test_defaults_are_those_of_segment():
    of_segment = inspect.signature(ls.segment).parameters
    for name, default in Preparer().get_params().items():
        assert name == "random_state" or default == of_segment[name].default


@pytest.mark.parametrize("convert", [pd.DataFrame, as_polars, lambda frame: as_polars(frame).lazy()])
def test_matches_scaler_and_encoder(convert):
    frame = customers()
    numbers = np.column_stack([np.log(frame.spend), frame.age, (frame.joined.max() - frame.joined).dt.days])
    numbers = StandardScaler().fit_transform(numbers) * np.sqrt((N - 1) / N)
    dummies = OneHotEncoder(sparse_output=False).fit_transform(frame[["region"]])
    dummies = (dummies - dummies.mean(axis=0)) * 3 / np.sqrt(2)  # rows of different levels are 3 apart
    model = Preparer(clip=0, log=["spend"], category_weight=3)
    expected = np.column_stack([numbers[:, 0], dummies, numbers[:, 1:]])
    assert_allclose(model.fit_transform(convert(frame)), expected, atol=1e-12)
    assert list(model.get_feature_names_out()) == NAMES
    assert model.roles_ == {"spend": "number", "region": "category", "age": "number", "joined": "date"}
    assert model.left_out_ == {"customer_id": "it is the ID"}


@pytest.mark.parametrize("options", [{}, {"scale": "robust", "fill": "median", "exclude": ["age"], "clip": 5}])
def test_gives_the_matrix_that_segment_clusters(options):
    frame = customers(gaps=True)
    frame.loc[[5, 6], "age"] = -999
    recipe = ls.segment(frame, k=2, **options).model._fitted.recipe
    records = select_records(ls.read_table(frame), recipe.variables)
    theirs = recipe.matrix(records)[np.argsort(records.positions)]
    expected = np.hstack([theirs[:, recipe.column_slices()[name]] for name in recipe.order])
    assert_array_equal(Preparer(**options).fit_transform(frame), expected)


def test_every_row_comes_back_in_order_whatever_its_company():
    frame = customers(gaps=True)
    frame.iloc[4] = None
    model = pickle.loads(pickle.dumps(Preparer(fill="mean").fit(frame)))
    matrix = model.transform(frame)
    assert matrix.shape == (N, len(NAMES))
    assert_allclose(matrix[4], 0, atol=1e-12)
    assert_array_equal(model.transform(frame[::-1]), matrix[::-1])
    for row in (0, 3, 4):
        assert_array_equal(model.transform(frame[row : row + 1]), matrix[[row]])
        assert_array_equal(model.transform(as_polars(frame[row : row + 1])), matrix[[row]])


def test_an_unseen_level_is_zero_in_every_dummy():
    model = Preparer(["region"]).fit(customers())
    assert not model.transform(customers().assign(region="South")).any()


def test_text_is_read_as_in_a_file_and_doubts_are_passed_on():
    frame = customers().round({"spend": 2})
    written = frame.assign(spend=[f"${amount:,.2f}" for amount in frame.spend], joined=frame.joined.astype(str))
    model = Preparer().fit(written)
    assert_allclose(model.transform(written), Preparer().fit_transform(frame))
    written.loc[0, "spend"] = "ask Jo"
    with pytest.warns(UserWarning, match="ask Jo"):
        model.transform(written)


def test_as_of_takes_a_date():
    frame, day = customers(), datetime.date(2026, 6, 1)
    days = Preparer(["joined"], scale="none", as_of=day).fit_transform(frame)
    assert_array_equal(days[:, 0], (pd.Timestamp(day) - frame.joined).dt.days)


def test_arrays_keep_their_column_order():
    X = np.random.default_rng(0).normal(size=(30, 12))
    model = Preparer(scale="none", exclude=["x3"]).fit(X)
    assert_array_equal(model.transform(X), np.delete(X, 3, axis=1))
    assert "".join(model.get_feature_names_out(list("abcdefghijkl"))) == "abcefghijkl"
    mixed = customers()[["age", "region"]]
    assert_array_equal(Preparer().fit_transform(mixed.to_numpy()), Preparer().fit_transform(mixed))


def test_the_index_is_kept_and_is_not_a_feature():
    frame = customers().set_index("joined")
    prepared = Preparer().set_output(transform="pandas").fit_transform(frame)
    assert prepared.index.equals(frame.index)
    assert list(prepared) == NAMES[:-1]


def test_whole_weights_repeat_rows():
    frame, weights = customers(gaps=True).drop(columns="customer_id"), np.arange(N) % 3
    frame.loc[0, "region"] = "South"  # in a row of no weight
    repeated = Preparer().fit(frame.loc[frame.index.repeat(weights)])
    weighted = Preparer().fit(frame, sample_weight=weights)
    assert_allclose(weighted.transform(frame), repeated.transform(frame), atol=1e-9)


def test_options_can_be_searched():
    frame = customers()
    pipeline = make_pipeline(Preparer(), ls.KNeighborsClassifier())
    search = GridSearchCV(pipeline, {"preparer__category_weight": [0, 10]}, cv=2, error_score="raise")
    assert search.fit(frame, frame.region).best_params_ == {"preparer__category_weight": 10}
    assert search.best_score_ == 1


@pytest.mark.parametrize(
    ("options", "message"),
    [({"fill": "drop"}, "every row"), ({"scale": "big"}, "cannot be"), ({"exclude": ["aeg"]}, "no such column")],
)
def test_bad_options_are_refused(options, message):
    with pytest.raises(ls.OptionError, match=message):
        Preparer(**options).fit(customers())
