"""Every figure of a principal component analysis."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from loadstone.base.errors import DataError, OptionError
from loadstone.base.memory import require_memory
from loadstone.base.mentions import mention
from loadstone.base.words import count
from loadstone.blocks.rows import Array, Rows
from loadstone.numerics.axes import principal_axes
from loadstone.numerics.factors.retention import ParallelAnalysis, parallel_analysis
from loadstone.numerics.factors.rotation import rotate
from loadstone.numerics.pca.moments import Moments
from loadstone.numerics.pca.retention import components_for_share
from loadstone.numerics.pca.solve import solve
from loadstone.prepare.batch import Batch
from loadstone.prepare.prepared import Prepared
from loadstone.prepare.recipe import Recipe
from loadstone.studies.components.spec import KeptComponentOptions

SHARES = (0.8, 0.9, 0.95)
_MOST_PAIRED = 1000  # columns, past which chance is judged without regard to gaps and categories


@dataclass(frozen=True, kw_only=True)
class Spectrum:
    """All the components, before any is kept or rotated."""

    prepared: Prepared
    recipe: Recipe
    matrix: Array
    mean: Array
    variances: Array  # of the matrix's columns
    eigenvalues: Array  # all that are not zero
    axes: Array
    parallel: ParallelAnalysis


@dataclass(frozen=True, kw_only=True)
class ComponentAnalysis(Spectrum):
    """A spectrum, and the components that are kept from it."""

    names: list[str]  # of the matrix's columns
    k: int
    rule: str  # "given", "variance" or "parallel"
    loadings: Array  # of the kept components, rotated if asked
    phi: Array
    score_rotation: Array  # from plain scores to those handed over
    is_rotated: bool

    @property
    def sds(self) -> Array:
        return np.sqrt(self.variances)

    @property
    def shares(self) -> Array:
        return self.eigenvalues / self.eigenvalues.sum()

    @property
    def kept_variances(self) -> Array:
        return (self.loadings * (self.loadings @ self.phi)).sum(axis=0)

    @property
    def counts_for_shares(self) -> dict[float, int]:
        """How many components it takes to reach each of SHARES."""
        return {share: components_for_share(self.eigenvalues, share) for share in SHARES}

    def standardised(self, loadings: Array) -> Array:
        """Loadings as correlations with the columns."""
        return loadings / np.where(self.sds > 0, self.sds, np.inf)[:, None]


def _moments(recipe: Recipe, with_gaps: bool, batch: Batch) -> tuple[Moments, Array]:
    """A batch's moments, and the scatter that filling its gaps has taken away."""
    matrix = recipe.matrix(batch.records)
    lost = recipe.gap_uncertainty(batch.records) if with_gaps else np.zeros(1)
    return Moments.of(Rows(matrix, batch.records.weights)), lost


def _decompose(prepared: Prepared, recipe: Recipe, matrix: Array) -> tuple[Array, Array, Array, Array]:
    """The mean, the columns' variances, the eigenvalues and the axes."""
    n, p = prepared.n_rows, matrix.shape[1]
    gaps = recipe.precision is not None and any(prepared.counts.gaps[s.variable.name] for s in recipe.numbers)
    if p > n and not gaps and prepared.sample.records.weights is None:
        solved = solve(Rows(matrix), n - 1).components
        return matrix.mean(axis=0), matrix.var(axis=0, ddof=1), solved.variances, solved.axes
    require_memory(48 * p**2, "Use fewer columns.")
    moments, lost = prepared.batches.reduce(partial(_moments, recipe, gaps))
    covariance, numbers = moments.covariance.copy(), slice(len(recipe.numbers))
    covariance[numbers, numbers] += lost / (moments.weight - 1)  # filled values alone would overstate the correlations
    return moments.mean, np.diag(covariance), *principal_axes(covariance)


def _parallel(prepared: Prepared, recipe: Recipe, variances: Array, eigenvalues: Array, seed: int) -> ParallelAnalysis:
    """Parallel analysis against noise with the columns' own variances and gaps.

    A category's levels cannot correlate with each other.
    """
    records, places = prepared.sample.records, recipe.column_slices().values()
    sizes = [1] * len(recipe.numbers) + [max(int(np.count_nonzero(step.shares)) - 1, 0) for step in recipe.categories]
    owners, noise, unit = np.repeat(np.arange(len(sizes)), sizes), None, eigenvalues.sum() / sum(sizes)
    if len(owners) <= _MOST_PAIRED:
        present = np.array([~np.isnan(records.values[s.variable.name][:20_000]) for s in recipe.steps], np.float32)
        shared = present @ present.T / present.shape[1]
        # Regression recovers a pair's correlation from fewer rows; a plain fill waters it down instead.
        widening = 1 / np.sqrt(np.maximum(shared, 0.05)) if recipe.precision is not None else np.ones_like(shared)
        sds = np.sqrt(
            [variances[place].sum() / max(size, 1) / unit for place, size in zip(places, sizes, strict=True)]
        )[owners]
        noise = (widening[np.ix_(owners, owners)] * (owners[:, None] != owners) + np.eye(len(owners))) * np.outer(
            sds, sds
        )
    scaled = parallel_analysis(eigenvalues / unit, prepared.counts.effective_rows, len(owners), seed=seed, noise=noise)
    return ParallelAnalysis(
        n_factors=scaled.n_factors,
        eigenvalues=eigenvalues,
        thresholds=scaled.thresholds * unit,
        means=scaled.means * unit,
        n_draws=scaled.n_draws,
    )


def requested_count(eigenvalues: Array, options: KeptComponentOptions) -> tuple[int, str] | None:
    """The number of components that the options ask for, if they do, and the rule that gave it."""
    if options.components and options.variance is not None:
        raise OptionError(f"Give either {mention('components')} or {mention('variance')}, not both.", "variance")
    if options.components:
        if options.components > len(eigenvalues):
            raise OptionError(
                f"{mention('components', options.components)} is too many: these rows and columns hold only "
                f"{count(len(eigenvalues), 'component')}. Give that or fewer.",
                "components",
            )
        return options.components, "given"
    if options.variance is not None:
        if not (0 < options.variance <= 1 or 10 <= options.variance <= 100):
            raise OptionError(
                f"{mention('variance')} cannot be {options.variance:g}. Give a share such as 0.8.", "variance"
            )
        return components_for_share(eigenvalues, options.variance / (100 if options.variance > 1 else 1)), "variance"
    return None


def spectrum_of(prepared: Prepared, recipe: Recipe, seed: int) -> Spectrum:
    matrix = recipe.matrix(prepared.sample.records)
    mean, variances, eigenvalues, axes = _decompose(prepared, recipe, matrix)
    # An axis is judged by the columns that it draws on, since unscaled ones may differ hugely in size.
    is_real = eigenvalues > np.maximum(1e-10 * (variances @ axes**2), 1e-15 * eigenvalues[0])
    eigenvalues, axes = eigenvalues[is_real], axes[:, is_real]
    if not len(eigenvalues):
        raise DataError("The rows in use are all alike, so there are no components. Add columns that vary.")
    parallel = _parallel(prepared, recipe, variances, eigenvalues, seed)
    return Spectrum(
        prepared=prepared,
        recipe=recipe,
        matrix=matrix,
        mean=mean,
        variances=variances,
        eigenvalues=eigenvalues,
        axes=axes,
        parallel=parallel,
    )


def analyse(spectrum: Spectrum, options: KeptComponentOptions) -> ComponentAnalysis:
    """Keep some of the components, and rotate them if asked."""
    recipe, eigenvalues = spectrum.recipe, spectrum.eigenvalues
    names = [step.variable.title for step in recipe.numbers]
    names += [f"{step.variable.name}: {level}" for step in recipe.categories for level in step.variable.levels]
    k, rule = requested_count(eigenvalues, options) or (max(spectrum.parallel.n_factors, 1), "parallel")
    loadings, phi, score_rotation = spectrum.axes[:, :k] * np.sqrt(eigenvalues[:k]), np.eye(k), np.eye(k)
    is_rotated = options.rotation != "none" and k > 1
    if is_rotated:
        rotated = rotate(loadings, options.rotation)
        loadings, phi = rotated.pattern, rotated.phi
        score_rotation = np.linalg.inv(rotated.matrix).T / np.sqrt(eigenvalues[:k, None])
    elif recipe.categories:  # the analysis of mixed data divides by n
        score_rotation /= np.sqrt(1 - 1 / spectrum.prepared.counts.weight)
    return ComponentAnalysis(
        **vars(spectrum),
        names=names,
        k=k,
        rule=rule,
        loadings=loadings,
        phi=phi,
        score_rotation=score_rotation,
        is_rotated=is_rotated,
    )
