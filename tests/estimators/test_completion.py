import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.sparse import csr_array
from sklearn.utils.estimator_checks import parametrize_with_checks

from loadstone.base.errors import DataError, OptionError
from loadstone.estimators.completion import MatrixCompletion
from loadstone.numerics.completion.cells import ObservedCells
from loadstone.numerics.completion.choose import choose_settings
from loadstone.numerics.completion.fit import Hyperparameters, fit_low_rank


def planted(shape=(200, 12), rank=3, noise=0.3, gaps=0.15):
    """A table without noise, and the same with noise and gaps."""
    random = np.random.default_rng(0)
    truth = random.normal(size=(shape[0], rank)) @ random.normal(size=(rank, shape[1]))
    truth += random.normal(size=(shape[0], 1)) + 3 * random.normal(size=shape[1])
    return truth, np.where(random.random(shape) < gaps, np.nan, truth + noise * random.normal(size=shape))


@parametrize_with_checks([MatrixCompletion(), MatrixCompletion(2, 1.0, row_offsets=False)])
def test_scikit_learn_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize(("shape", "rank", "gaps"), [((200, 12), 3, 0.15), ((200, 12), 0, 0.15), ((300, 200), 5, 0.8)])
def test_a_planted_table_is_recovered(shape, rank, gaps):
    truth, X = planted(shape, rank, gaps=gaps)
    model = MatrixCompletion().fit(X)
    filled, missing = model.transform(X), np.isnan(X)
    assert model.rank_ == rank
    assert np.sqrt(np.mean((filled - truth)[missing] ** 2)) < 0.35  # the noise is 0.3
    assert_array_equal(filled[~missing], X[~missing])
    assert_allclose(model.predict_cells(*np.nonzero(missing)), filled[missing], atol=1e-9)


@pytest.mark.kernel
@pytest.mark.parametrize("shape", [(9, 5), (3, 200)])  # the long rows are gathered in two parts
def test_each_row_is_a_ridge_regression(shape):
    X = planted(shape)[1]
    model = fit_low_rank(ObservedCells.of_dense(X), Hyperparameters(2, 0.7, 2.0, 1.0))
    for row, offset, factors in zip(X, model.row_offsets, model.row_factors, strict=True):
        seen = ~np.isnan(row)
        design = np.column_stack([np.ones(seen.sum()), model.column_factors[seen]])
        target = (row - model.mean - model.column_offsets)[seen]
        expected = np.linalg.solve(design.T @ design + np.diag([2.0, 0.7, 0.7]), design.T @ target)
        assert_allclose([offset, *factors], expected, atol=1e-10)


def test_a_full_table_gives_the_shrunken_svd():
    X = planted(gaps=0)[1]
    model = fit_low_rank(ObservedCells.of_dense(X), Hyperparameters(3, 5.0, np.inf, 0.0))
    _, strengths, axes = np.linalg.svd(X - X.mean(axis=0), full_matrices=False)
    factors = model.column_factors
    assert_allclose(factors.T @ factors, np.diag(strengths[:3] - 5), rtol=0.02, atol=1e-9)  # the fit stops early
    assert_allclose(np.abs(axes[:3] @ factors).diagonal(), np.linalg.norm(factors, axis=0), rtol=0.01)
    assert (factors.sum(axis=0) > 0).all()
    assert not model.row_offsets.any()


@pytest.mark.parametrize(("unit", "offset"), [(1e-9, 0), (1e9, 0), (1, 1e8)])
def test_unit_and_offset_change_nothing_else(unit, offset):
    X = planted()[1]
    moved = MatrixCompletion().fit_transform(X * unit + offset)
    assert_allclose((moved - offset) / unit, MatrixCompletion().fit_transform(X), atol=1e-5)


@pytest.mark.parametrize("penalty", ["auto", 0])
def test_empty_and_unseen_rows_and_columns_get_the_offsets(penalty):
    X = planted()[1]
    X[4], X[:, 2] = np.nan, np.nan
    model = MatrixCompletion(2, penalty).fit(X)
    filled = model.transform(X)
    assert_allclose(filled[4], model.mean_ + model.column_offsets_)
    assert_allclose(filled[:, 2], model.mean_ + model.row_offsets_)
    assert_allclose(model.predict_cells([-1, 0, -1], [0, -1, -1]), filled[[4, 0, 4], [0, 2, 2]])


@pytest.mark.parametrize("rank", ["auto", 9])
def test_a_constant_table_stays_constant(rank):
    X = np.where(np.eye(6), np.nan, 7.0)
    assert_allclose(MatrixCompletion(rank).fit_transform(X), 7)


def test_new_rows_are_folded_in():
    truth, X = planted((300, 20))
    errors = (MatrixCompletion().fit(X[:200]).transform(X[200:]) - truth[200:])[np.isnan(X[200:])]
    assert np.sqrt(np.mean(errors**2)) < 0.3


def test_stored_entries_are_the_observed_ones_even_if_zero():
    X = planted()[1].round()
    cells = ObservedCells.of_dense(X)
    sparse = csr_array((cells.values, (cells.rows, cells.columns)), X.shape)
    assert_array_equal(MatrixCompletion().fit_transform(sparse), MatrixCompletion().fit_transform(X))


def test_given_settings_are_kept():
    chosen = choose_settings(ObservedCells.of_dense(planted()[1]), rank=7, penalty=2.0, row_offsets=False)
    assert (chosen.settings.rank, chosen.settings.penalty, chosen.settings.row_penalty) == (7, 2.0, np.inf)
    assert chosen.settings in dict(chosen.tried)


def test_the_thread_count_changes_no_bit(monkeypatch):
    cells, fits = ObservedCells.of_dense(planted((1000, 300), gaps=0.5)[1]), set()
    for threads in ("1", "2", "5"):
        monkeypatch.setenv("LOADSTONE_THREADS", threads)
        fits.add(pickle.dumps(fit_low_rank(cells, Hyperparameters(3, 1.0, 1.0, 1.0))))
    assert len(fits) == 1


def test_a_frame_keeps_its_names():
    frame = pd.DataFrame(planted((30, 4))[1], columns=list("abcd"))
    assert list(MatrixCompletion().set_output(transform="pandas").fit_transform(frame)) == list("abcd")


def test_bad_input_is_refused():
    X = planted((30, 4))[1]
    with pytest.raises(DataError, match="Every cell is a gap"):
        MatrixCompletion().fit(X * np.nan)
    with pytest.raises(DataError, match="from 0 to 29"):
        MatrixCompletion().fit(X).predict_cells([30], [0])
    with pytest.raises(ValueError, match="within the shape"):
        ObservedCells([0], [4], [1.0], X.shape)
    for options in ({"rank": 1.5}, {"rank": "best"}, {"penalty": -1}, {"penalty": np.inf}):
        with pytest.raises(OptionError):
            MatrixCompletion(**options).fit(X)
