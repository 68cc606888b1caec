"""Names each component after the columns that load on it most."""

import numpy as np

from loadstone.base.words import readable, sentence_case, shortened
from loadstone.studies.components.analysis import ComponentAnalysis


def strongest_columns(analysis: ComponentAnalysis, component: int) -> list[int]:
    """The prepared columns by their loading. Of a two-level category, only the level that loads positively."""
    loadings = analysis.standardised(analysis.loadings)[:, component]
    pairs = (place for place in analysis.recipe.column_slices().values() if place.stop - place.start == 2)
    mirrors = {place.start + int(loadings[place].argmin()) for place in pairs}
    return [i for i in np.argsort(-np.abs(loadings).round(9), kind="stable").tolist() if i not in mirrors]


def component_name(analysis: ComponentAnalysis, component: int) -> str:
    """A description of a row that scores high on the component."""
    loadings, phrases = analysis.standardised(analysis.loadings)[:, component], []
    top = strongest_columns(analysis, component)
    has_close_second = len(top) > 1 and abs(loadings[top[1]]) > 0.5 * abs(loadings[top[0]])
    for i in top[: 2 if has_close_second else 1]:
        if i < len(analysis.recipe.numbers):
            phrases.append(
                f"{'high' if loadings[i] > 0 else 'low'} {shortened(analysis.recipe.numbers[i].variable.label, 32)}"
            )
        else:
            column, _, level = analysis.names[i].partition(": ")
            phrases.append(shortened(f"{readable(column)}{'' if loadings[i] > 0 else ' not'} {level}", 40))
    return sentence_case(", ".join(phrases))
