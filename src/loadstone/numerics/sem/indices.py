"""The fit indices of a structural equation model, as lavaan defines them."""

import numpy as np
from scipy import special

from loadstone.blocks.rows import Array
from loadstone.numerics.fit_indices import cfi, noncentrality, rmsea_interval, tli
from loadstone.numerics.sem.estimation import ModelFit
from loadstone.numerics.sem.implied import diagonal
from loadstone.numerics.sem.normal import NormalDiscrepancy
from loadstone.numerics.sem.ordinal import OrdinalDiscrepancy
from loadstone.numerics.sem.population_fit import population_misfit
from loadstone.numerics.sem.robust import scaling
from loadstone.numerics.sem.sample import Scaling


def chi_square_indices(chi_square: float, df: int, null: float, null_df: int, n: float) -> dict[str, float]:
    """The indices that follow from chi-square. `n` is the mean size of a group."""
    low, high = rmsea_interval(chi_square, df, n) if df else (0.0, 0.0)
    return {
        "chi_square": chi_square,
        "p": float(special.chdtrc(df, chi_square)) if df else np.nan,
        "cfi": cfi(chi_square, df, null, null_df),
        "tli": tli(chi_square, df, null, null_df) if df and null_df else 1.0,
        "rmsea": (noncentrality(chi_square, df) / df / n) ** 0.5 if df else 0.0,
        "rmsea_low": low,
        "rmsea_high": high,
    }


def group_srmr(fit: ModelFit) -> Array:
    table, sample, at = fit.table, fit.sample, fit.at
    sds, scales, (a, b) = np.sqrt(diagonal(sample.covariances)), at.scales[:, : table.p], np.triu_indices(table.p)
    residuals = (
        (sample.covariances[:, a, b] - at.covariance[:, a, b] * scales[:, a] * scales[:, b]) / sds[:, a] / sds[:, b]
    )
    if table.has_means and not table.ordered:
        residuals = np.hstack([residuals, (sample.means - at.mean) / sds])
    return np.sqrt((residuals**2).mean(axis=1))


def _baseline(fit: ModelFit) -> tuple[float, int, Scaling]:
    """The chi-square, df and correction of the model in which only the predictors correlate."""
    table, sample, given = fit.table, fit.sample, fit.table.given
    if isinstance(sample, OrdinalDiscrepancy):
        return sample.baseline(table.positions(table.model.predictors))
    assert isinstance(sample, NormalDiscrepancy)
    df = table.n_groups * (table.p * (table.p - 1) - len(given) * (len(given) - 1)) // 2
    deviance, of_variances, of_means = sample.independence(given)
    chi_square = deviance + sample.given_deviance(given) - float(sample.n @ sample.saturated)
    if not fit.is_robust:
        return chi_square, df, Scaling(1.0)
    left = sample.unrestricted_trace(given, table.has_means) - of_variances - table.has_means * of_means
    return chi_square, df, Scaling(left / df)


def _likelihood_indices(fit: ModelFit) -> dict[str, float]:
    """The log-likelihood given the predictors, and the information criteria."""
    sample, given, size = fit.sample, fit.table.given, fit.table.n_free
    if not isinstance(sample, NormalDiscrepancy):
        return dict.fromkeys(("log_likelihood", "aic", "bic"), np.nan)
    answers = sum(
        each.n * (each.weights @ (~np.isnan(each.values)).sum(axis=1) - len(given)) for each in sample.samples
    )
    deviance = fit.chi_square + sample.n @ sample.saturated - sample.given_deviance(given) + answers * np.log(2 * np.pi)
    criteria = {
        "log_likelihood": -deviance / 2,
        "aic": deviance + 2 * size,
        "bic": deviance + size * np.log(sample.n.sum()),
    }
    return {name: float(value) for name, value in criteria.items()}


def model_indices(fit: ModelFit) -> dict[str, float]:
    """Every index. Those of a robust estimator are added under names that end in _scaled and _robust."""
    (null, null_df, null_scaling), df, n = _baseline(fit), fit.df, float(fit.sample.n.mean())
    indices = {"chi_square": fit.chi_square, "df": df} | chi_square_indices(fit.chi_square, df, null, null_df, n)
    indices["srmr"] = float(np.average(group_srmr(fit), weights=fit.sample.n))
    indices |= _likelihood_indices(fit)
    indices |= {"n_parameters": fit.table.n_free, "baseline_chi_square": null, "baseline_df": null_df}
    if fit.table.ordered:
        indices["p"] = np.nan  # the uncorrected statistic does not follow chi-square
    if not fit.is_robust:
        return indices
    own = scaling(fit)
    scaled = chi_square_indices(own.of(fit.chi_square), df, null_scaling.of(null), null_df, n)
    indices |= {f"{name}_scaled": value for name, value in scaled.items()}
    indices |= {"scaling_factor": own.factor, "shift": own.shift, "baseline_chi_square_scaled": null_scaling.of(null)}
    misfit: tuple[float, float] | None = (fit.chi_square - own.factor * df, null - null_scaling.factor * null_df)
    if fit.table.ordered or fit.sample.has_gaps:
        misfit = population_misfit(fit)
    if misfit:
        excess, null_excess = misfit
        robust = chi_square_indices(max(excess + df, 0), df, null_excess + null_df, null_df, n)
        indices |= {f"{name}_robust": robust[name] for name in ("cfi", "tli", "rmsea")}
    return indices


def reported(indices: dict[str, float]) -> dict[str, float]:
    """The indices that a reader is given: under the plain names, the scaled ones where there are any."""
    if not np.isfinite(indices.get("chi_square_scaled", np.nan)):
        return indices
    return {name: indices.get(f"{name}_scaled", value) for name, value in indices.items()}
