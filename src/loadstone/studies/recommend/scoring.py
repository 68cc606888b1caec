"""`apply`: predicted ratings for the pairs in a new file, and a list for each of its people."""

from functools import partial

import polars as pl

from loadstone.base.progress import step
from loadstone.numerics.summaries import Summary
from loadstone.schema.columns.required import require_columns
from loadstone.studies.extras import TableExtra
from loadstone.studies.outcome import Outcome, PlotHints
from loadstone.studies.recommend.lister import first_items, top_item_rows
from loadstone.studies.recommend.model import BASES, RecommendModel
from loadstone.studies.recommend.new_people import is_wide, lists_for, people_of
from loadstone.studies.recommend.report.scoring import list_findings, pair_findings
from loadstone.tables.table import Table

PLOT_HINTS = PlotHints(remarks=("based_on",))


def _top_items(model: RecommendModel, firsts: pl.DataFrame, table: Table) -> pl.DataFrame:
    return top_item_rows(firsts, people_of(model, table))


def _by_basis(frame: pl.DataFrame) -> list[Summary]:
    return [Summary.of(frame["prediction"].filter(frame["based_on"] == basis).to_numpy()) for basis in BASES]


def score_rows(model: RecommendModel, table: Table) -> Outcome:
    step("Recommending")
    is_by_person, columns = is_wide(model, table), [model.user_column, model.item_column]
    if is_by_person:
        columns = list(filter(table.find, model.items))
    require_columns(table, columns)
    lists = lists_for(model, model.lister, table) if model.lister else None
    if lists and (is_by_person or model.fit is None):
        results = table.partitions.map(partial(_top_items, model, first_items(lists.recommendations))).persist()
        n_rows = results.reduce(lambda frame: frame["top_item"].count())
        findings = list_findings(table, lists, columns=columns, n_rows=n_rows)
    else:
        assert model.fit
        results = table.partitions.map(model.pair_results).persist()
        by_basis = dict(zip(BASES, results.reduce(_by_basis), strict=True))
        findings = pair_findings(table, by_basis, lists, columns=columns, rank=model.fit.row_factors.shape[1])
    extras = {"recommendations": TableExtra(lists.recommendations)} if lists else {}
    return Outcome(findings=findings, results=results, model=model, extras=extras, plot_hints=PLOT_HINTS)
