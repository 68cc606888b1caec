"""The report on new units that were placed on a saved index."""

from loadstone.base.words import count
from loadstone.blocks.dataset import SAMPLE_ROWS
from loadstone.findings.model import Findings, Section
from loadstone.prepare.recipe import Recipe
from loadstone.studies.common.scoring_report import NewRows, ScoringReport
from loadstone.studies.index.check_types import NOT_RANKED
from loadstone.studies.index.ranking import Ranking
from loadstone.studies.index.report.pillars import pillar_sections
from loadstone.studies.index.report.ranking import ranking_digest, ranking_section
from loadstone.studies.index.report.trajectories import trajectory_sections


def scoring_findings(rows: NewRows, recipe: Recipe, ranking: Ranking | None, is_rescaled: bool) -> Findings:
    """The report on scored units. `ranking` is None if they are too many to rank."""
    shifts = Section("shifts", "Now and then", [rows.shifts])
    text = f"On a cluster at most {SAMPLE_ROWS:,} units are ranked, so the rows have their index and no ranks."
    scale = "Each indicator keeps the ends or the spread that the index was built on"
    if is_rescaled:
        scale = "0 and 100 are the lowest and highest units that the index was built on"
    within = ", within each period" if ranking and ranking.panel else ""
    report = ScoringReport(
        study="index",
        title="Index, on a saved scale",
        headline=f"{count(rows.prepared.n_rows, 'unit')} placed on the saved index",
        lead=f"{scale}, so a new figure may fall outside them. Ranks are among these rows{within}.",
        checks=[] if ranking else [NOT_RANKED.warning(text)],
        sections=[ranking_section(ranking), *trajectory_sections(ranking), *pillar_sections(ranking), shifts]
        if ranking
        else [shifts],
        digest=ranking_digest(ranking) if ranking else [],
    )
    return rows.findings(report, recipe, "Logs, scales, weights and the filling of gaps are the saved model's.")
