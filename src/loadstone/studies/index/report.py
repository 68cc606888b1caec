"""The report on an index."""

import numpy as np

from loadstone.base.checks import Check
from loadstone.base.formatting import figure, percent, ratio
from loadstone.base.mentions import mention
from loadstone.base.version import __version__
from loadstone.base.words import count, listing, quoted
from loadstone.findings.charts import bars
from loadstone.findings.model import Chart, CheckList, Findings, Section, Text, judged, report_table
from loadstone.numerics.composite import ranks_of
from loadstone.studies.common.data_report import data_checks, data_section, recipe_sentences
from loadstone.studies.common.loading_charts import scree
from loadstone.studies.common.summary import prepared_summary
from loadstone.studies.components.analysis import Analysis
from loadstone.studies.index.indicators import left_out_checks
from loadstone.studies.index.league import League, league_section
from loadstone.studies.index.model import IndexModel
from loadstone.studies.index.spec import IndexOptions

_DOUBTS = {
    "indicators": "Leaving out one indicator",
    "scaling": "Other scalings",
    "weights": "Other weights",
    "gaps": "The doubt in filled gaps",
}


def _against(found: Analysis, model: IndexModel) -> list[str]:
    """Indicators whose weight, or correlation with the index, has the wrong sign."""
    pulls = model.covariance @ model.weights if not model.dimensions else model.weights
    return [
        number.variable.name
        for number, pull in zip(found.recipe.numbers, pulls * model.directions, strict=True)
        if pull < 0
    ]


def _weights_section(found: Analysis, model: IndexModel, league: League) -> Section:
    weights, against = model.weights, _against(found, model)
    correlations = (
        model.covariance @ weights / np.sqrt(np.diag(model.covariance) * (weights @ model.covariance @ weights))
    )
    order, names = (
        np.argsort(-(weights * model.directions).round(9), kind="stable"),
        [n.variable.name for n in found.recipe.numbers],
    )
    rows = (
        (
            names[i],
            "Lower" if model.directions[i] < 0 else "Higher",
            weights[i] * model.directions[i],
            correlations[i],
            "Pulls against it" * (names[i] in against),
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
    spec = bars([names[i] for i in order[:60]], (weights * model.directions)[order[:60]], "Weight", "%")
    equal = ranks_of(found.matrix @ (model.directions / found.sds))
    agreement = np.corrcoef(equal, league.ranks)[0, 1] if np.ptp(equal) else np.nan
    text = (
        f"With equal weights in the declared directions, the ranks correlate {ratio(agreement)} with these, and the "
        f"typical unit moves {count(np.median(np.abs(equal - league.ranks)), 'place')}."
    )
    return Section(
        "weights",
        "The weights",
        [
            Chart("weights", "What counts for how much", caption, spec),
            report_table("weights", "Weights, as figures", headings, rows, folded=True),
            Text(text),
        ],
    )


def _doubt_section(league: League) -> Section:
    spans = {_DOUBTS[kind]: worst - best for kind, (best, worst) in league.ranges.items()} | {
        "All together": league.worst - league.best
    }
    rows = ((name, np.median(width), width.max()) for name, width in spans.items())
    note = (
        "The scalings are percentiles, min-max, and z-scores without logs. The weights are equal ones and the "
        "first component's. "
        "For gaps, the range covers 90% of random draws of the missing values."
    )
    return Section(
        "doubt",
        "How sure the ranks are",
        [
            report_table(
                "rank_ranges",
                "Width of a unit's range, in places",
                [("Source", str), ("Typical", figure), ("Widest", figure)],
                rows,
                note=note,
            )
        ],
    )


def _checks(found: Analysis, model: IndexModel) -> list[Check]:
    against, above, first = _against(found, model), found.parallel.n_factors, float(found.shares[0])
    text = (
        f"For {quoted(against)}, doing better in the direction declared goes with a lower index."
        if against
        else "Every indicator pulls the way that was declared."
    )
    if not above:
        enough = Check(
            "one_dimension",
            "warning",
            "The indicators have no more in common than chance would give.",
            f"Weights from them are arbitrary. Use {mention('components', 'equal')}.",
        )
    else:
        about = (
            f"The first component holds {percent(first)} of the variance, and {count(above, 'component')} in all "
            f"{'stand' if above > 1 else 'stands'} out from chance."
        )
        enough = judged(
            "one_dimension",
            above <= max(model.dimensions, 1) or first >= 0.6 or not model.dimensions,
            about,
            f"One number hides differences between units. Try {mention('components', 'auto')}.",
        )
    return [
        judged(
            "pulls_against",
            not against,
            text,
            f"Where less is better, add the indicator to {mention('lower_is_better')}; otherwise exclude it.",
        ),
        enough,
        *left_out_checks(found.prepared),
        *data_checks(found.prepared),
    ]


def findings_of(found: Analysis, model: IndexModel, league: League, options: IndexOptions) -> Findings:
    prepared, checks, weights = found.prepared, _checks(found, model), model.weights
    pulls = model.covariance @ weights
    explained = float(
        found.shares[: model.dimensions].sum()
        if model.dimensions
        else pulls @ pulls / (weights @ pulls) / found.eigenvalues.sum()
    )
    leaders, contenders = (
        np.flatnonzero(league.ranks == 1)[:3],
        league.top(len(league.ranks))[league.best[league.top(len(league.ranks))] == 1][:6],
    )
    typical, unranked = round(np.median(league.worst - league.best)), len(prepared.table) - len(league.ranks)
    basis = {0: "equal weights", 1: "the first principal component"}.get(
        model.dimensions, f"{model.dimensions} varimax-rotated components, weighted by their variance"
    )
    lead = (
        f"The index combines {count(len(weights), 'indicator')} by {basis}, on a scale from 0 to 100 where higher is "
        "better. Ranks are less certain than they look: "
    )
    lead += f"a typical unit's best and worst ranks are {count(typical, 'place')} apart"
    lead += (
        f", and first place could go to {listing(prepared.whole.row_names(contenders), 'or', 5)}."
        if len(contenders) > 1
        else "."
    )
    methods = (
        f"We combined {count(len(weights), 'indicator')} for {count(len(league.ranks), 'unit')} by {basis} in "
        f"loadstone {__version__}, after the preparation described above, "
        f"and rescaled the result to run from 0 to 100. Units with under {percent(options.coverage)} of the "
        "indicators were not ranked. Each range of ranks "
        "covers leaving out each indicator, three other scalings, other weights, and random draws of the "
        "missing values."
    )
    return Findings(
        study="index",
        title="Index",
        source=prepared.table.origin.name,
        headline=f"{listing(prepared.whole.row_names(leaders))} {'leads' if len(leaders) == 1 else 'lead'}, out of "
        f"{len(league.ranks):,} ranked",
        lead=[lead],
        highlights=[
            (f"{len(league.ranks):,}", "ranked"),
            (f"{unranked:,}", "unranked"),
            (percent(explained), "of the variance explained"),
            (figure(typical), "places in a typical range"),
        ],
        summary=prepared_summary(
            prepared,
            checks,
            variance_explained=explained,
            components=model.dimensions,
            unranked=unranked,
            pulls_against=_against(found, model),
        ),
        checks=checks,
        sections=[
            league_section(league),
            _weights_section(found, model, league),
            _doubt_section(league),
            Section(
                "dimensions",
                "Is one dimension enough?",
                [
                    Text(f"{checks[1].text} {checks[1].advice}".strip()),
                    scree(found.eigenvalues, found.parallel, model.dimensions, "component"),
                ],
            ),
            Section("checks", "Checks", [CheckList()]),
            data_section(prepared, found.recipe, recipe_sentences(prepared, found.recipe, options, "axes")),
            Section("methods", "Methods", [Text(methods)]),
        ],
        digest=league.digest(),
    )
