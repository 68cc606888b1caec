"""Runs an exploratory factor analysis, and scores the rows with it."""

from dataclasses import dataclass
from functools import partial

import numpy as np
import polars as pl

from loadstone.base.memo import memoized
from loadstone.base.progress import step
from loadstone.numerics.factors.groups import GroupCongruence, group_congruence
from loadstone.numerics.summaries import Summary
from loadstone.prepare.batch import Batch, FlaggedRows
from loadstone.studies.common.drift import baselines_of
from loadstone.studies.factors.analysis import ExploratoryAnalysis, analyse
from loadstone.studies.factors.model import FactorModel
from loadstone.studies.factors.source import correlate_items
from loadstone.studies.factors.spec import CorrelationOptions, FactorOptions
from loadstone.tables.table import RowResults, Table


@dataclass(frozen=True, kw_only=True)
class FactorFit:
    """Everything that one run of `factors` computes."""

    options: FactorOptions
    analysis: ExploratoryAnalysis
    model: FactorModel
    results: RowResults
    straight_liners: FlaggedRows  # those who gave one answer throughout
    item_summaries: list[Summary]  # empty for a matrix
    scale_summaries: list[Summary]  # of the scale means
    congruence: GroupCongruence | None  # if groups were compared


def _model(analysis: ExploratoryAnalysis, options: FactorOptions) -> FactorModel:
    source, responses, p = analysis.source, analysis.source.responses, len(analysis.source.names)
    by_name = {variable.name: variable for variable in responses.prepared.variables} if responses else {}
    return FactorModel(
        study="factors",
        centres_rows=options.centre_respondents,
        codes=tuple(scale.code for scale in analysis.scales),
        items=tuple(source.names),
        variables=tuple(by_name[name] for name in source.names if responses),
        id=responses.prepared.roles.id if responses else None,
        complete_only=source.missing == "listwise",
        names=tuple(scale.name for scale in analysis.scales),
        means=responses.means if responses else np.zeros(p),
        sds=responses.correlations.sds if responses else np.ones(p),
        correlations=source.matrix,
        pattern=analysis.pattern,
        phi=analysis.solution.factors.phi,
        weights=analysis.score_weights,
        keys=analysis.keys,
        ends=np.array([responses.scales.get(name, (0, 0)) if responses else (0, 0) for name in source.names], float),
        baselines=baselines_of(responses.prepared) if responses else {},
        notes=tuple(analysis.notes) if any((*options.names, *options.notes)) else (),
    )


def _per_variable(analysis: ExploratoryAnalysis) -> pl.DataFrame:
    """Loadings in place of scores, for a matrix, whose rows are variables and not people."""
    columns = {f"loading_{scale.code}": analysis.pattern[:, f] for f, scale in enumerate(analysis.scales)}
    results = pl.DataFrame(columns | {"communality": analysis.solution.extraction.communalities})
    places = {name: place for place, name in enumerate(analysis.source.names)}
    return results[pl.Series([places.get(name) for name in analysis.source.matrix_rows], dtype=pl.UInt32)]


def _item_summaries(names: list[str], batch: Batch) -> list[Summary]:
    return [Summary.of(batch.records.values[name], batch.records.weights) for name in names]


def _scale_summaries(codes: tuple[str, ...], pair: tuple[Batch, pl.DataFrame]) -> list[Summary]:
    batch, scores = pair
    return [Summary.of(scores[f"{code}_mean"].to_numpy(), batch.records.weights) for code in codes]


def _straight_liners(pair: tuple[Batch, pl.DataFrame]) -> FlaggedRows:
    batch, scores = pair
    return batch.flagged(scores["one_answer"].to_numpy())


def _congruence(analysis: ExploratoryAnalysis, seed: int) -> GroupCongruence | None:
    responses = analysis.source.responses
    if not (responses and responses.groups and analysis.k):
        return None
    step("Comparing the groups")
    weights = responses.prepared.whole.records.weights
    return group_congruence(responses.analysed, responses.groups.codes, weights, analysis.solution, seed)


def fit_factors(table: Table, options: FactorOptions) -> FactorFit:
    source = memoized("source", partial(correlate_items, table), options.narrowed(CorrelationOptions))
    analysis = analyse(source, options)
    model = _model(analysis, options)
    if source.responses:
        prepared = source.responses.prepared
        scores = model.scores(prepared)
        results = prepared.row_results(scores)
        straight_liners = prepared.batches.zip(scores).reduce(_straight_liners)
        summaries = prepared.batches.reduce(partial(_item_summaries, source.names))
        scale_summaries = prepared.batches.zip(scores).reduce(partial(_scale_summaries, model.codes))
    else:
        scale_summaries = [Summary()] * analysis.k
        results, straight_liners, summaries = table.in_one_partition(_per_variable(analysis)), FlaggedRows(0, {}), []
    return FactorFit(
        options=options,
        analysis=analysis,
        model=model,
        results=results,
        straight_liners=straight_liners,
        item_summaries=summaries,
        scale_summaries=scale_summaries,
        congruence=_congruence(analysis, options.seed),
    )
