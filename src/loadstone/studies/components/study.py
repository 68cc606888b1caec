"""`components`, from a table to its findings."""

from typing import Any

import polars as pl

from loadstone.base.checks import Check
from loadstone.base.errors import DataError
from loadstone.base.formatting import percent
from loadstone.base.memo import reused
from loadstone.base.mentions import mention
from loadstone.base.progress import step
from loadstone.base.version import __version__
from loadstone.base.words import count, readable, sentence_case, shortened
from loadstone.blocks.dataset import Dataset
from loadstone.findings.model import CheckList, Findings, Section, Text, judged
from loadstone.numerics.factors.rotation import Rotation
from loadstone.prepare.fit import fit_recipe
from loadstone.prepare.variables import Variable
from loadstone.schema.correlation_matrix import looks_like_matrix
from loadstone.schema.items import rating_items
from loadstone.studies.common.data_report import data_checks, data_section, recipe_sentences, shape_checks
from loadstone.studies.common.drift import baselines_of
from loadstone.studies.common.preparation import prepare_training, roles_of, supplementary_variables
from loadstone.studies.common.summary import prepared_summary
from loadstone.studies.components import sections
from loadstone.studies.components.analysis import Analysis, Spectrum, analyse, spectrum_of
from loadstone.studies.components.model import ComponentModel
from loadstone.studies.components.spec import ComponentOptions
from loadstone.studies.factors.settings import rotation_text
from loadstone.studies.outcome import Outcome
from loadstone.tables.table import Table

_KEEPING = ("components", "variance", "rotation", "denoise")  # these leave the axes alone
_WHICH_TOOL = (
    "Components compress what was measured, noise included. To find the hidden traits behind the answers to a "
    "questionnaire, and to build scales from them, “loadstone factors” is the better tool."
)


def _prepare(table: Table, options: ComponentOptions) -> tuple[Spectrum, list[Variable], str | None]:
    """The last two are the variables that only colour the rows, and the one asked for."""
    step("Preparing the columns")
    if looks_like_matrix(table):
        raise DataError(
            f"{table.origin.name} is a correlation matrix, and “loadstone components” needs rows of data. Use "
            f"`factors` with {mention('n')}."
        )
    roles = roles_of(table, options, r"PC\d+|reconstruction_error")
    if len(roles.used) < 2:
        raise DataError(
            f"Components need at least 2 columns, and there is only {next(iter(roles.used))!r}. Name more "
            f"with {mention('columns')}."
        )
    colour = table.require([options.colour], "colour")[0] if options.colour else None
    extra = supplementary_variables(table, roles, [colour] if colour and colour not in roles.used else [], options)
    prepared = prepare_training(table, roles, options, complete_only=options.fill == "drop", supplementary=extra)
    all_records = prepared.batches.map(lambda part: part.records)
    recipe = fit_recipe(prepared.variables, prepared.sample.records, options, "axes", all_records)
    step("Finding the components")
    return spectrum_of(prepared, recipe, options.seed), extra, colour


def run(table: Table, options: ComponentOptions) -> Outcome:
    spectrum, extra, colour = reused("spectrum", options, lambda: _prepare(table, options), despite=_KEEPING)
    found, prepared, recipe = analyse(spectrum, options), spectrum.prepared, spectrum.recipe
    names = tuple(_name(found, component) for component in range(found.k))
    model = ComponentModel(
        recipe,
        prepared.roles.id,
        names,
        found.mean,
        found.axes[:, : found.k],
        found.turn,
        options.denoise,
        baselines_of(prepared),
    )
    scores = model.scores(prepared)
    findings = _findings(found, model, scores, [*extra, *prepared.variables], colour, options)
    return model.outcome(prepared, scores, findings)


def _name(found: Analysis, component: int) -> str:
    loadings, phrases = found.standardised(found.loadings)[:, component], []
    top = sections.strongest(found, component)
    for i in top[: 1 + (len(top) > 1 and abs(loadings[top[1]]) > 0.5 * abs(loadings[top[0]]))]:
        if i < len(found.recipe.numbers):
            phrases.append(
                f"{'high' if loadings[i] > 0 else 'low'} {shortened(found.recipe.numbers[i].variable.label, 32)}"
            )
        else:
            column, _, level = found.names[i].partition(": ")
            phrases.append(shortened(f"{readable(column)}{'' if loadings[i] > 0 else ' not'} {level}", 40))
    return sentence_case(", ".join(phrases))


def _checks(found: Analysis, options: ComponentOptions) -> list[Check]:
    prepared, above = found.prepared, found.parallel.n_factors
    text = (
        f"{count(above, 'component')} stand out from chance." if above > 1 else "One component stands out from chance."
    )
    text = text if above else "No component stands out from chance: the columns are nearly unrelated."
    checks = [judged("no_structure", above > 0, text, "Fewer columns cannot say the same, so keep them all.")]
    variances = found.sds**2
    if options.scale == "none" and variances.max() > 0.5 * variances.sum() and len(variances) > 2:
        text = (
            f"{found.names[variances.argmax()]!r} alone has {percent(variances.max() / variances.sum())} of the "
            "unscaled variance."
        )
        checks.append(
            Check(
                "dominant_column",
                "warning",
                text,
                f"The first component mostly repeats it. Leave out {mention('scale', 'none')}.",
            )
        )
    if len(rating_items(prepared.table, prepared.roles)) > 0.6 * len(prepared.variables):
        checks.append(
            Check(
                "better_tool",
                "note",
                "Most of these columns are rating items.",
                "To learn what they measure, “loadstone factors” is the better tool.",
            )
        )
    if not options.clip and options.log == "none":
        checks += shape_checks(
            prepared, f"A few rows may steer a component. Compare with {mention('log', 'auto')} {mention('clip', 2)}."
        )
    return checks + data_checks(prepared)


def _methods(found: Analysis, rotation: str, options: ComponentOptions) -> str:
    kind = "factor analysis of mixed data" if found.recipe.categories else "principal component analysis"
    basis = "standardised " if options.scale == "z" else "unscaled " if options.scale == "none" else "scaled "
    turned = f" They were given {rotation}, and their scores have variance 1." if found.is_rotated else ""
    return (
        f"We ran a {kind} of {len(found.prepared.variables)} {basis}columns (N = {found.prepared.n_rows:,}) in "
        f"loadstone {__version__}. "
        f"Parallel analysis (the 95th percentile of {found.parallel.n_draws} random samples) suggested "
        f"{found.parallel.n_factors}. "
        f"We kept {count(found.k, 'component')}, with {percent(found.shares[: found.k].sum())} of the "
        f"variance.{turned} "
        "Each component is signed so that its loadings sum to a positive number."
    )


def _findings(
    found: Analysis,
    model: ComponentModel,
    scores: Dataset[pl.DataFrame],
    colours: list[Variable],
    colour: str | None,
    options: ComponentOptions,
) -> Findings:
    prepared, kept, checks = found.prepared, float(found.shares[: found.k].sum()), _checks(found, options)
    rotation = rotation_text(Rotation.of(options.rotation if found.is_rotated else None))
    shares = found.kept_variances / found.eigenvalues.sum()
    return Findings(
        study="components",
        title="Principal components",
        source=prepared.table.origin.name,
        headline=f"{count(found.k, 'component')} {'holds' if found.k == 1 else 'hold'} {percent(kept)} of "
        "the variation "
        f"in {len(prepared.variables):,} columns",
        lead=[f"The first, “{model.names[0]}”, holds {percent(shares[0])}. {sections.why_this_number(found)}"],
        highlights=[
            (str(found.k), "kept"),
            (percent(kept), "of the variance"),
            (f"{prepared.n_rows:,}", "rows"),
            (str(found.reaching[0.9]), "needed for 90%"),
        ],
        summary=prepared_summary(
            prepared,
            checks,
            components=found.k,
            variance_explained=kept,
            components_for={percent(share): k for share, k in found.reaching.items()},
        ),
        checks=checks,
        sections=[
            sections.cards_section(found, model),
            sections.number_section(found),
            sections.loadings_section(found, model, rotation),
            *sections.map_section(found, colours, colour),
            sections.error_section(found, model, scores),
            sections.correlations_section(found),
            Section("checks", "Checks", [CheckList()]),
            data_section(prepared, found.recipe, recipe_sentences(prepared, found.recipe, options, "axes")),
            Section(
                "methods",
                "Methods",
                [Text(_methods(found, rotation, options)), Text(_WHICH_TOOL, "Components or factors?")],
            ),
        ],
        digest=[
            *(
                f"{code:>4}  {percent(share):>4}  {name}"
                for code, share, name in zip(model.codes[:10], shares, model.names, strict=False)
            ),
            sections.why_this_number(found),
        ],
    )


def model_type(stored: dict[str, Any]) -> type[ComponentModel]:
    return ComponentModel
