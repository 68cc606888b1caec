"""`recommend`, from a table of ratings or purchases to its outcome."""

from typing import Any

from loadstone.studies.extras import TableExtra
from loadstone.studies.outcome import Outcome
from loadstone.studies.recommend.fit import fit_recommender
from loadstone.studies.recommend.model import RecommendModel
from loadstone.studies.recommend.report.findings import recommendation_findings
from loadstone.studies.recommend.scoring import PLOT_HINTS
from loadstone.studies.recommend.spec import RecommendOptions
from loadstone.tables.table import Table


def run(table: Table, options: RecommendOptions) -> Outcome:
    fit = fit_recommender(table, options)
    return Outcome(
        findings=recommendation_findings(fit),
        results=fit.results(),
        model=fit.model,
        extras={"recommendations": TableExtra(fit.recommendations)},
        plot_hints=PLOT_HINTS,
    )


def model_type(stored: dict[str, Any]) -> type[RecommendModel]:
    return RecommendModel
