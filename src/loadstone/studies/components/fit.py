"""Runs a principal component analysis, and scores the rows with it."""

from dataclasses import dataclass
from functools import partial

import polars as pl

from loadstone.base.errors import DataError
from loadstone.base.memo import memoized
from loadstone.base.mentions import mention
from loadstone.base.progress import step
from loadstone.blocks.dataset import Dataset
from loadstone.prepare.fit import fit_recipe
from loadstone.prepare.variables import Variable
from loadstone.schema.columns.roles import roles_of
from loadstone.schema.detection.correlation_matrix import looks_like_matrix
from loadstone.studies.common.drift import baselines_of
from loadstone.studies.common.preparation import prepare_training, supplementary_variables
from loadstone.studies.components.analysis import ComponentAnalysis, Spectrum, analyse, spectrum_of
from loadstone.studies.components.model import ComponentModel
from loadstone.studies.components.naming import component_name
from loadstone.studies.components.reconstruction import ReconstructionErrors, reconstruction_errors
from loadstone.studies.components.spec import RESULTS, ComponentOptions, SpectrumOptions
from loadstone.tables.table import Table


@dataclass(frozen=True, kw_only=True)
class ComponentFit:
    """Everything that one run of `components` computes."""

    options: ComponentOptions
    analysis: ComponentAnalysis
    model: ComponentModel
    scores: Dataset[pl.DataFrame]
    errors: ReconstructionErrors
    colour_variables: list[Variable]  # all that may colour the rows, analysed or not
    colour: str | None  # the one that was asked for


def _prepare(table: Table, options: SpectrumOptions) -> tuple[Spectrum, list[Variable], str | None]:
    """The spectrum, the variables that only colour the rows, and the column that was asked to colour them."""
    step("Preparing the columns")
    if looks_like_matrix(table):
        raise DataError(
            f"{table.origin.name} is a correlation matrix, and “loadstone components” needs rows of data. Use "
            f"“loadstone factors” with {mention('n')}."
        )
    roles = roles_of(table, options, RESULTS)
    if len(roles.used) < 2:
        raise DataError(
            f"Components need at least 2 columns, and there is only {next(iter(roles.used))!r}. Name more "
            f"with {mention('columns')}."
        )
    colour = table.require([options.colour], "colour")[0] if options.colour else None
    extra = supplementary_variables(table, roles, [colour] if colour and colour not in roles.used else [], options)
    prepared = prepare_training(table, roles, options, complete_only=options.fill == "drop", supplementary=extra)
    all_records = prepared.batches.map(lambda batch: batch.records)
    recipe = fit_recipe(prepared.variables, prepared.sample.records, options, "axes", all_records)
    step("Finding the components")
    return spectrum_of(prepared, recipe, options.seed), extra, colour


def fit_components(table: Table, options: ComponentOptions) -> ComponentFit:
    means = options.by and table.data.rows()  # of groups, which rest on options that are no longer seen here
    spectrum, supplementary, colour = memoized(
        "spectrum", partial(_prepare, table), options.narrowed(SpectrumOptions), given=means
    )
    analysis, prepared = analyse(spectrum, options), spectrum.prepared
    model = ComponentModel(
        recipe=analysis.recipe,
        id=prepared.roles.id,
        names=tuple(component_name(analysis, component) for component in range(analysis.k)),
        mean=analysis.mean,
        axes=analysis.axes[:, : analysis.k],
        score_rotation=analysis.score_rotation,
        denoise=options.denoise,
        baselines=baselines_of(prepared),
    )
    scores = model.scores(prepared)
    return ComponentFit(
        options=options,
        analysis=analysis,
        model=model,
        scores=scores,
        errors=reconstruction_errors(analysis, model, scores),
        colour_variables=[*supplementary, *prepared.variables],
        colour=colour,
    )
