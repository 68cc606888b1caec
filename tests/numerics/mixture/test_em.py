"""EM and the densities, against a naive twin that takes one row and one component at a time."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import logsumexp
from scipy.stats import multivariate_normal

from loadstone.base.errors import DataError
from loadstone.numerics.mixture.densities import log_joint, posterior, relative_entropy
from loadstone.numerics.mixture.em import fit_mixture
from loadstone.numerics.mixture.model import COVARIANCE_TYPES, MixtureParameters, Observations


def simulated(n=70, p=5, k=3, gaps=0.2, n_levels=(2, 3), seed=0):
    random = np.random.default_rng(seed)
    labels = np.arange(n) % k
    numbers = random.normal(size=(n, p)) @ (np.eye(p) + 0.3) + 2 * random.normal(size=(k, p))[labels]
    codes = (labels[:, None] + (random.random((n, len(n_levels))) < 0.4)) % np.array(n_levels, int)
    numbers[random.random(numbers.shape) < gaps] = np.nan
    codes[random.random(codes.shape) < gaps] = -1
    return Observations(numbers, codes, n_levels, random.integers(1, 4, n)), labels


def naive_log_joint(data, parameters):
    logs = np.tile(np.log(parameters.shares), (len(data), 1))
    firsts = np.cumsum(data.n_levels) - data.n_levels
    for (i, k), _ in np.ndenumerate(logs):
        if (seen := ~np.isnan(data.numbers[i])).any():
            covariance = parameters.covariances[k][np.ix_(seen, seen)]
            logs[i, k] += multivariate_normal.logpdf(data.numbers[i, seen], parameters.means[k, seen], covariance)
        logs[i, k] += np.log(parameters.probabilities[k, (firsts + data.codes[i])[data.codes[i] >= 0]]).sum()
    return logs


def naive_round(data, parameters):
    """The shares, means and scatter matrices after one round, with each gap regressed on its row."""
    logs = naive_log_joint(data, parameters)
    masses = np.exp(logs - logsumexp(logs, axis=1, keepdims=True)) * data.weights[:, None]
    means, scatters = [], []
    for mean, covariance, mass in zip(parameters.means, parameters.covariances, masses.T, strict=True):
        rows, uncertainty = data.numbers.copy(), np.zeros_like(covariance)
        for row, weight in zip(rows, mass, strict=True):
            gap, seen = np.isnan(row), ~np.isnan(row)
            slopes = np.linalg.solve(covariance[np.ix_(seen, seen)], covariance[np.ix_(seen, gap)]).T
            row[gap] = mean[gap] + slopes @ (row - mean)[seen]
            given = covariance[np.ix_(gap, gap)] - slopes @ covariance[np.ix_(seen, gap)]
            uncertainty[np.ix_(gap, gap)] += weight * given
        means.append(np.average(rows, axis=0, weights=mass))
        scatters.append(((rows - means[-1]).T * mass) @ (rows - means[-1]) + uncertainty)
    return masses.sum(axis=0), np.array(means), np.array(scatters)


@pytest.mark.kernel
@pytest.mark.parametrize("covariance", COVARIANCE_TYPES)
@pytest.mark.parametrize("gaps", [0.0, 0.3])
def test_densities_and_likelihood_match_the_twin(covariance, gaps):
    data, labels = simulated(n=45, gaps=gaps)
    fit = fit_mixture(data, labels, covariance=covariance, max_rounds=2, level_prior=1.0)
    expected = naive_log_joint(data, fit.parameters)
    assert_allclose(log_joint(data, fit.parameters), expected, rtol=1e-9)
    responsibilities, likelihoods = posterior(data, fit.parameters)
    assert_allclose(likelihoods, logsumexp(expected, axis=1), rtol=1e-9)
    assert_allclose(responsibilities, np.exp(expected - likelihoods[:, None]), atol=1e-9)
    assert fit.log_likelihood == pytest.approx(likelihoods @ data.weights, rel=1e-11)


@pytest.mark.parametrize("covariance", ["full", "tied"])
@pytest.mark.parametrize(
    ("n", "p", "k", "gaps"), [(70, 5, 3, 0.3), (400, 4, 2, 0.0), (40, 1, 2, 0.2), (70, 2, 35, 0.2)]
)
def test_a_round_matches_the_twin(covariance, n, p, k, gaps):
    data, labels = simulated(n, p, k, gaps)
    start = fit_mixture(data, labels, covariance=covariance, max_rounds=0, prior_rows=3, level_prior=1).parameters
    ridge = np.linspace(0.01, 0.02, p)
    found = fit_mixture(data, start, covariance=covariance, max_rounds=1, ridge=ridge, prior_rows=2).parameters
    sizes, means, scatters = naive_round(data, start)
    pooled = scatters.sum(axis=0) / sizes.sum()
    expected = [pooled] * k if covariance == "tied" else (scatters + 2 * pooled) / (sizes + 2)[:, None, None]
    assert_allclose(found.shares, sizes / sizes.sum(), rtol=1e-9)
    assert_allclose(found.means, means, atol=1e-9)
    assert_allclose(found.covariances, expected + np.diag(ridge), atol=1e-9)


@pytest.mark.parametrize("covariance", ["diag", "spherical", "tied_diag"])
def test_diagonal_fits_with_gaps_are_fixed_points_of_the_twin(covariance):
    data, labels = simulated()
    found = fit_mixture(data, labels, covariance=covariance, ridge=0, tolerance=1e-14, level_prior=1).parameters
    sizes, means, scatters = naive_round(data, found)
    variances = np.diagonal(scatters, axis1=1, axis2=2) / sizes[:, None]
    expected = {"diag": variances, "spherical": variances.mean(axis=1)[:, None], "tied_diag": found.shares @ variances}
    assert_allclose(found.means, means, atol=1e-5)
    assert_allclose(np.diagonal(found.covariances, axis1=1, axis2=2) - expected[covariance], 0, atol=1e-5)


@pytest.mark.parametrize("covariance", COVARIANCE_TYPES)
def test_weights_are_repeated_rows_and_likelihood_never_falls(covariance):
    data, labels = simulated(n=200)
    repeats = np.repeat(np.arange(200), data.weights.astype(int))
    settings = {"covariance": covariance, "max_rounds": 15, "tolerance": 0, "ridge": 0}
    weighted = fit_mixture(data, labels, **settings)
    repeated = fit_mixture(data.take(repeats, np.ones(len(repeats))), labels[repeats], **settings)
    assert weighted.bic == pytest.approx(repeated.bic, rel=1e-11)
    assert np.diff(weighted.history).min() > -1e-12


def test_level_prior_adds_rows_with_the_overall_shares():
    data = Observations(None, np.array([[0], [0], [0], [1], [-1]]), [2])
    fit = fit_mixture(data, np.array([0, 0, 1, 1, 1]), max_rounds=0, level_prior=4)
    assert_allclose(fit.parameters.probabilities, [[5 / 6, 1 / 6], [4 / 6, 2 / 6]])
    assert (fit.n_parameters, fit.n_rows) == (3, 4)


@pytest.mark.parametrize("covariance", COVARIANCE_TYPES)
@pytest.mark.parametrize("gaps", [0.0, 0.1])
def test_an_empty_component_and_unlabelled_rows_give_no_nan(covariance, gaps):
    data, labels = simulated(gaps=gaps)
    fit = fit_mixture(data, np.where(labels == 1, -1, labels), covariance=covariance)
    assert fit.parameters.shares[1] < 1e-12
    assert all(np.isfinite(values).all() for values in vars(fit.parameters).values())
    assert np.isfinite(fit.bic)


@pytest.mark.parametrize("covariance", COVARIANCE_TYPES)
@pytest.mark.parametrize("gaps", [0.0, 0.1])
def test_an_offset_changes_nothing(covariance, gaps):
    data, labels = simulated(n=200, gaps=gaps, n_levels=())
    moved = Observations(data.numbers + 1e8, weights=data.weights)
    near, far = (fit_mixture(each, labels, covariance=covariance, max_rounds=5) for each in (data, moved))
    assert_allclose(far.parameters.covariances, near.parameters.covariances, atol=1e-6)  # cells are rounded to 1e-8


@pytest.mark.parametrize("covariance", COVARIANCE_TYPES)
def test_components_far_apart_keep_their_variances(covariance):
    data, labels = simulated(n=200, gaps=0, n_levels=())
    near, far = (
        fit_mixture(Observations(data.numbers + distance * labels[:, None]), labels, covariance=covariance)
        for distance in (100, 1e8)
    )
    assert_allclose(far.parameters.covariances, near.parameters.covariances, atol=1e-6)
    assert far.log_likelihood == pytest.approx(near.log_likelihood, abs=1e-4)


@pytest.mark.parametrize("covariance", ["full", "tied", "diag"])
def test_results_do_not_depend_on_the_batch_or_the_threads(covariance, monkeypatch):
    data, labels = simulated(n=30_000, p=9, gaps=0.05, n_levels=(2, 3) * 10)
    fits = []
    for threads in "13":
        monkeypatch.setenv("LOADSTONE_THREADS", threads)
        fits.append(fit_mixture(data, labels, covariance=covariance, max_rounds=2))
    assert fits[0].log_likelihood == fits[1].log_likelihood
    whole = posterior(data, fits[0].parameters)
    for rows in [*(slice(i, i + 1) for i in range(20)), slice(29_000, None, 7)]:
        for part, expected in zip(posterior(data.take(rows), fits[0].parameters), whole, strict=True):
            assert_array_equal(part, expected[rows])


def test_a_row_with_no_values_gets_the_shares():
    data, labels = simulated()
    parameters = fit_mixture(data, labels, max_rounds=3).parameters
    responsibilities, likelihoods = posterior(Observations(np.full((1, 5), np.nan), [[-1, -1]], (2, 3)), parameters)
    assert_allclose(responsibilities[0], parameters.shares)
    assert_allclose(likelihoods, 0, atol=1e-10)
    assert log_joint(data.take(slice(0)), parameters).shape == (0, 3)


def test_relative_entropy_runs_from_even_to_crisp():
    rows = np.array([[1.0, 0.0], [0.5, 0.5]])
    assert [relative_entropy(rows, np.array(weights)) for weights in ([1, 0], [0, 1], [3, 1])] == [1, 0, 0.75]
    assert relative_entropy(np.ones((3, 1))) == 1


def test_inputs_that_would_overrun_a_kernel_are_refused():
    with pytest.raises(ValueError, match="n_levels"):
        Observations(None, [[2]], [2])
    with pytest.raises(ValueError, match="same number of rows"):
        Observations(np.zeros((2, 1)), [[0]], [2])
    with pytest.raises(ValueError, match="other columns"):
        log_joint(simulated()[0], MixtureParameters(np.ones(1), np.zeros((1, 1)), np.ones((1, 1, 1)), np.ones((1, 0))))
    with pytest.raises(DataError, match="nothing to fit"):
        fit_mixture(Observations(np.full((2, 1), np.nan)), np.array([0, 1]))
