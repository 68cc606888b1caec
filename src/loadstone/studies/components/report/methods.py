"""The methods of a principal component analysis, in a paragraph."""

import numpy as np

from loadstone.base.formatting import fixed, p_value, percent, ratio
from loadstone.base.version import __version__
from loadstone.base.words import count
from loadstone.findings.model import Section
from loadstone.numerics.factors.adequacy import adequacy
from loadstone.studies.common.methods_section import methods_section
from loadstone.studies.common.preparation_text import gaps_text, scaling_text
from loadstone.studies.common.references import WORKS
from loadstone.studies.components.analysis import ComponentAnalysis
from loadstone.studies.components.spec import ComponentOptions

_MOST_TESTED = 1000


def _adequacy_text(analysis: ComponentAnalysis) -> str:
    p, n = len(analysis.recipe.numbers), analysis.prepared.counts.effective_rows
    if not 2 <= p <= _MOST_TESTED:
        return f"KMO and Bartlett's test were not computed, since they take 2 to {_MOST_TESTED:,} number columns."
    loadings = analysis.standardised(analysis.axes * np.sqrt(analysis.eigenvalues))[:p]
    correlations = loadings @ loadings.T
    if n <= p or np.linalg.eigvalsh(correlations)[0] < 1e-8:
        return "KMO and Bartlett's test are not defined, since the correlation matrix is singular."
    found = adequacy(correlations, n)
    return (
        f"{'For the number columns, the' if analysis.recipe.categories else 'The'} Kaiser-Meyer-Olkin measure (KMO; "
        f"Kaiser, 1970) was {ratio(found.kmo)}, and Bartlett's test of sphericity (Bartlett, 1950) gave "
        f"χ²({found.bartlett_df:,}) = {fixed(found.bartlett_chi_square, 1)}, {p_value(found.bartlett_p)}."
    )


def component_methods(analysis: ComponentAnalysis, rotation: str, options: ComponentOptions) -> Section:
    prepared, recipe, parallel = analysis.prepared, analysis.recipe, analysis.parallel
    kind = "factor analysis of mixed data" if recipe.categories else "principal component analysis"
    is_restored = recipe.precision is not None and any(prepared.counts.gaps[s.variable.name] for s in recipe.numbers)
    sentences = [
        f"We ran a {kind} of {len(prepared.variables)} columns (N = {prepared.n_rows:,}) in loadstone {__version__}.",
        scaling_text(prepared, recipe, options.scale),
        gaps_text(prepared, recipe, options.fill),
        "The variance that imputation removes was added back." if is_restored else "",
        _adequacy_text(analysis),
        f"Parallel analysis (Horn, 1965; the 95th percentile of {parallel.n_draws} random samples) suggested "
        f"{parallel.n_factors}. We kept {count(analysis.k, 'component')}, with "
        f"{percent(analysis.shares[: analysis.k].sum())} of the variance.",
        f"They were given {rotation}, and their scores have variance 1." if analysis.is_rotated else "",
        "Each component is signed so that its loadings sum to a positive number.",
    ]
    return methods_section(" ".join(filter(None, sentences)), WORKS)
