"""Every public estimator, in the parts of scikit-learn that its own checks leave out."""

import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose
from sklearn.base import BaseEstimator, clone, is_classifier
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline

import loadstone as ls

GRIDS = [
    (ls.GaussianMixture(n_init=1), "n_components", [1, 2]),
    (ls.LatentClasses(n_init=1), "n_classes", [1, 2]),
    (ls.AgglomerativeClustering(), "n_clusters", [2, 3]),
    (ls.ConfirmatoryFactorAnalysis("f =~ x0 + x1 + x2 + x3"), "scores", ["regression", "bartlett"]),
    (ls.FactorAnalysis(1), "method", ["minres", "ml"]),
    (ls.KMeans(2, n_init=1), "n_clusters", [2, 3]),
    (ls.KMedoids(2, n_init=1), "n_clusters", [2, 3]),
    (ls.KNeighborsClassifier(), "n_neighbors", [1, 3]),
    (ls.KNeighborsClassifierCV([1, 3], cv=2), "weights", ["uniform", "distance"]),
    (ls.KNeighborsRegressor(), "n_neighbors", [1, 3]),
    (ls.KNeighborsRegressorCV([1, 3], cv=2), "weights", ["uniform", "distance"]),
    (ls.MatrixCompletion(1, 1.0), "rank", [1, 2]),
    (ls.NearestNeighbors(), "n_neighbors", [1, 3]),
    (ls.PCA(2), "n_components", [1, 2]),
    (ls.Preparer(), "scale", ["z", "robust"]),
]
ESTIMATORS = [estimator for estimator, _, _ in GRIDS]
TRANSFORMERS = [estimator for estimator in ESTIMATORS if hasattr(estimator, "transform")]


def name_of(value):
    return type(value).__name__ if isinstance(value, BaseEstimator) else ""


def items():
    random = np.random.default_rng(0)
    factor = random.normal(size=200)
    return {f"x{j}": factor + random.normal(size=200) for j in range(4)}, factor


def test_every_public_estimator_is_listed():
    public = (getattr(ls, name) for name in ls.__all__)
    classes = {one for one in public if isinstance(one, type) and issubclass(one, BaseEstimator)}
    # Its `fit` takes groups in the place of y, and it transforms nothing, so it is no step of a pipeline.
    assert classes == {*map(type, ESTIMATORS), ls.StructuralEquationModel}


def test_whole_weights_repeat_rows_of_a_confirmatory_model():
    frame, weights = pd.DataFrame(items()[0]), pd.Series(np.arange(200) % 3)
    model = ls.ConfirmatoryFactorAnalysis("f =~ x0 + x1 + x2 + x3")
    repeated = clone(model).fit(frame.loc[frame.index.repeat(weights)])
    assert_allclose(model.fit(frame, sample_weight=weights).transform(frame), repeated.transform(frame), atol=1e-9)


@pytest.mark.parametrize(("estimator", "parameter", "values"), GRIDS, ids=name_of)
def test_searched_in_a_pipeline(estimator, parameter, values):
    columns, factor = items()
    pipeline = make_pipeline(ls.Preparer().set_output(transform="pandas"), estimator)
    scoring = None if hasattr(estimator, "score") else lambda *_: 0.0
    grid = {f"{pipeline.steps[-1][0]}__{parameter}": values}
    search = GridSearchCV(pipeline, grid, cv=2, scoring=scoring, error_score="raise")
    search.fit(pd.DataFrame(columns), factor > 0 if is_classifier(estimator) else factor)
    assert np.isfinite(search.cv_results_["mean_test_score"]).all()
    assert list(pickle.loads(pickle.dumps(search.best_estimator_))[-1].feature_names_in_) == list(columns)


@pytest.mark.parametrize("given", [pd, pl], ids=["from pandas", "from polars"])
@pytest.mark.parametrize("wanted", [pd, pl], ids=["to pandas", "to polars"])
@pytest.mark.parametrize("transformer", TRANSFORMERS, ids=name_of)
def test_set_output(transformer, given, wanted):
    frame = given.DataFrame(items()[0])
    model = clone(transformer).set_output(transform=wanted.__name__)
    expected = clone(transformer).fit_transform(frame.to_numpy())
    for output in (model.fit_transform(frame), model.transform(frame)):
        assert isinstance(output, wanted.DataFrame)
        assert list(output.columns) == list(model.get_feature_names_out())
        assert_allclose(output.to_numpy(), expected, atol=1e-9)
