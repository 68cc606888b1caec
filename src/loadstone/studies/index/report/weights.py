"""The section on the indicators' weights."""

import numpy as np

from loadstone.base.formatting import percent, ratio
from loadstone.base.words import count
from loadstone.findings.charts import bars
from loadstone.findings.model import Chart, Section, Text, report_table
from loadstone.studies.index.fit import IndexFit

_MOST_BARS = 60


def _equal_weights_text(fit: IndexFit) -> str:
    equal, ranks = fit.equal_weight_ranks(), fit.ranking.ranks
    correlation = np.corrcoef(equal, ranks)[0, 1] if np.ptp(equal) else np.nan
    return (
        f"With equal weights in the declared directions, the ranks correlate {ratio(correlation)} with these, "
        f"and the typical unit moves {count(np.median(np.abs(equal - ranks)), 'place')}."
    )


def weights_section(fit: IndexFit) -> Section:
    model = fit.model
    names, opposed = [number.variable.name for number in model.recipe.numbers], model.opposed_indicators()
    directed, correlations = model.weights * model.directions, model.indicator_correlations()
    order = np.argsort(-directed.round(9), kind="stable")
    rows = (
        (
            names[i],
            "Lower" if model.directions[i] < 0 else "Higher",
            directed[i],
            correlations[i],
            "Pulls against it" if names[i] in opposed else "",
        )
        for i in order
    )
    headings = [
        ("Indicator", str),
        ("Declared better", str),
        ("Weight", percent),
        ("Correlation with the index", ratio),
        ("Flag", str),
    ]
    caption = "Each weight is counted in the declared direction, so a bar to the left pulls against it."
    spec = bars([names[i] for i in order[:_MOST_BARS]], directed[order[:_MOST_BARS]], "Weight", "%")
    return Section(
        "weights",
        "The weights",
        [
            Chart("weights", "What counts for how much", caption, spec),
            report_table("weights", "Weights, as figures", headings, rows, folded=True),
            Text(_equal_weights_text(fit)),
        ],
    )
