"""Which end of each factor counts as high. The answers cannot tell, so a rule or the user does."""

from dataclasses import replace

import numpy as np

from loadstone.base.errors import OptionError
from loadstone.base.mentions import mention
from loadstone.base.words import fold, quoted
from loadstone.blocks.rows import Array
from loadstone.numerics.factors.solution import FactorSolution
from loadstone.studies.factors.scales import salient_items
from loadstone.studies.factors.settings import resolve_signs
from loadstone.studies.factors.source import FactorInput
from loadstone.studies.factors.spec import FactorOptions

_CLEAR_LEAN = 0.1  # of the scale's length, between the mean answers to the items on its two sides


def _lean(source: FactorInput, items: Array, signs: Array) -> float:
    """How much higher the positive items are rated than the negative ones, or 0 if they are not ratings."""
    responses = source.responses
    if responses is None or any(source.names[i] not in responses.scales for i in items):
        return 0.0
    low, high = np.transpose([responses.scales[source.names[i]] for i in items])
    places = (responses.means[items] - low) / (high - low)
    return float(places[signs > 0].mean() - places[signs < 0].mean())


def rule_signs(pattern: Array, source: FactorInput, options: FactorOptions) -> Array:
    """+1 or -1 for each factor, so that it runs with most of its own items.

    A tie goes to the side that is rated clearly higher, and then to the first item. The sum of the loadings, which
    the pattern comes signed by, can turn on the small loadings of other factors' items.
    """
    chosen = np.ones(pattern.shape[1])
    if resolve_signs(options) == "sum" or not len(chosen):
        return chosen
    for f, items in enumerate(salient_items(pattern)):
        signs = np.sign(pattern[items, f])
        if signs.sum():
            chosen[f] = np.sign(signs.sum())
        elif len(items):
            lean = _lean(source, items, signs)
            chosen[f] = np.sign(lean) if abs(lean) > _CLEAR_LEAN else signs[items.argmin()]
    return chosen


def reversed_factors(options: FactorOptions, k: int) -> set[int]:
    """The positions of the factors that the user reverses, by code, number or given name."""
    codes = [f"F{f + 1}" for f in range(k)]
    places = {fold(name): f for f, name in enumerate(options.names[:k])}
    places |= {key: f for f, code in enumerate(codes) for key in (fold(code), code[1:])}
    for given in options.reverse:
        if fold(given) not in places:
            choice = f"Choose from {quoted(codes, 'or')}." if k else "There are none, so leave it out."
            raise OptionError(f"{mention('reverse')} names {given!r}, which is no factor. {choice}", "reverse")
    return {places[fold(given)] for given in options.reverse}


def with_signs(solution: FactorSolution, signs: Array) -> FactorSolution:
    factors = solution.factors
    turned = replace(
        factors,
        pattern=factors.pattern * signs,
        phi=factors.phi * np.outer(signs, signs),
        matrix=factors.matrix * signs,
    )
    return replace(solution, factors=turned)
