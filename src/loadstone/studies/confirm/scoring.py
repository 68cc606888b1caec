"""The stored model of a confirmatory fit, which scores rows from their items alone."""

import numpy as np

from loadstone.blocks.rows import Array
from loadstone.numerics.correlations.validity import smoothed
from loadstone.numerics.factors.scores import score_weights
from loadstone.numerics.sem.estimation import ModelFit
from loadstone.numerics.sem.solution import ConfirmatorySolution
from loadstone.studies.common.drift import baselines_of
from loadstone.studies.confirm.rows import ModelRows
from loadstone.studies.confirm.validity import answer_covariance
from loadstone.studies.factors.model import FactorModel


def _keys(fit: ModelFit, solution: ConfirmatorySolution) -> Array:
    """A factor of factors takes the items of those under it."""
    model, keys = fit.table.model, np.sign(solution.factors.pattern)
    for term in [term for term in model.of("=~") if term.rhs in model.indicators] * len(model.factors):
        top, below = model.factors.index(term.lhs), model.factors.index(term.rhs)
        keys[:, top] = np.where(keys[:, top], keys[:, top], keys[:, below] * np.sign(solution.factors.phi[top, below]))
    return keys


def scoring_model(
    rows: ModelRows, fit: ModelFit, solution: ConfirmatorySolution, titles: dict[str, str]
) -> FactorModel:
    model, means, sds = fit.table.model, solution.means, solution.sds
    items, correlations = model.items, smoothed(solution.implied)[0]
    weights = score_weights(correlations, solution.factors, "regression")
    if not items:  # a model of observed variables has nothing to score
        items, p = model.columns, len(model.columns)
        means, sds, correlations, weights = np.zeros(p), np.ones(p), np.eye(p), np.zeros((p, 0))
    elif fit.table.ordered:
        sample = fit.sample.samples[0]
        means, sds = (
            (sample.weights @ sample.values)[: len(items)],
            np.sqrt(np.diag(answer_covariance(fit)))[: len(items)],
        )
    return FactorModel(
        study="confirm",
        items=items,
        variables=tuple(rows.variables(items)),
        id=rows.prepared.roles.id,
        complete_only=False,
        codes=model.factors,
        names=tuple(titles[factor] for factor in model.factors),
        means=means,
        sds=sds,
        correlations=correlations,
        pattern=solution.factors.pattern.reshape(weights.shape),
        phi=solution.factors.phi,
        weights=weights,
        keys=_keys(fit, solution).reshape(weights.shape),
        ends=np.array([rows.scales.get(item, (0, 0)) for item in items], float),
        baselines={name: baseline for name, baseline in baselines_of(rows.prepared).items() if name in items},
    )
