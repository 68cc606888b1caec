"""Assembles the findings of `components`."""

from loadstone.base.formatting import percent
from loadstone.base.version import __version__
from loadstone.base.words import count
from loadstone.findings.model import CheckList, Findings, Section, Text
from loadstone.numerics.factors.rotation import Rotation
from loadstone.studies.common.data_report import data_section, recipe_sentences
from loadstone.studies.common.summary import prepared_summary
from loadstone.studies.components.analysis import ComponentAnalysis
from loadstone.studies.components.fit import ComponentFit
from loadstone.studies.components.report import sections
from loadstone.studies.components.report.checks import component_checks
from loadstone.studies.components.spec import ComponentOptions
from loadstone.studies.factors.report.rotation import rotation_text

_WHICH_TOOL = (
    "Components compress what was measured, noise included. To find the hidden traits behind the answers to a "
    "questionnaire, and to build scales from them, “loadstone factors” is the better tool."
)


def _methods(analysis: ComponentAnalysis, rotation: str, options: ComponentOptions) -> str:
    prepared, parallel, kept = analysis.prepared, analysis.parallel, percent(analysis.shares[: analysis.k].sum())
    kind = "factor analysis of mixed data" if analysis.recipe.categories else "principal component analysis"
    basis = {"z": "standardised ", "none": "unscaled "}.get(options.scale, "scaled ")
    rotated = f" They were given {rotation}, and their scores have variance 1." if analysis.is_rotated else ""
    return (
        f"We ran a {kind} of {len(prepared.variables)} {basis}columns (N = {prepared.n_rows:,}) "
        f"in loadstone {__version__}. "
        f"Parallel analysis (the 95th percentile of {parallel.n_draws} random samples) suggested {parallel.n_factors}. "
        f"We kept {count(analysis.k, 'component')}, with {kept} of the variance.{rotated} "
        "Each component is signed so that its loadings sum to a positive number."
    )


def component_findings(fit: ComponentFit) -> Findings:
    analysis, model, options = fit.analysis, fit.model, fit.options
    prepared, kept, checks = (
        analysis.prepared,
        float(analysis.shares[: analysis.k].sum()),
        component_checks(analysis, options),
    )
    rotation = rotation_text(Rotation.of(options.rotation if analysis.is_rotated else None))
    shares = analysis.kept_variances / analysis.eigenvalues.sum()
    return Findings(
        study="components",
        title="Principal components",
        source=prepared.table.origin.name,
        headline=f"{count(analysis.k, 'component')} {'holds' if analysis.k == 1 else 'hold'} {percent(kept)} of "
        f"the variation in {len(prepared.variables):,} columns",
        lead=[f"The first, “{model.names[0]}”, holds {percent(shares[0])}. {sections.why_this_number(analysis)}"],
        highlights=[
            (str(analysis.k), "kept"),
            (percent(kept), "of the variance"),
            (f"{prepared.n_rows:,}", "rows"),
            (str(analysis.counts_for_shares[0.9]), "needed for 90%"),
        ],
        summary=prepared_summary(
            prepared,
            checks,
            components=analysis.k,
            variance_explained=kept,
            components_for={percent(share): k for share, k in analysis.counts_for_shares.items()},
        ),
        checks=checks,
        sections=[
            sections.cards_section(analysis, model),
            sections.number_section(analysis),
            sections.loadings_section(analysis, model, rotation),
            *sections.map_section(analysis, fit.colour_variables, fit.colour),
            sections.error_section(analysis, fit.errors),
            sections.correlations_section(analysis),
            Section("checks", "Checks", [CheckList()]),
            data_section(prepared, analysis.recipe, recipe_sentences(prepared, analysis.recipe, options, "axes")),
            Section(
                "methods",
                "Methods",
                [Text(_methods(analysis, rotation, options)), Text(_WHICH_TOOL, "Components or factors?")],
            ),
        ],
        digest=[
            *(
                f"{code:>4}  {percent(share):>4}  {name}"
                for code, share, name in zip(model.codes[:10], shares, model.names, strict=False)
            ),
            sections.why_this_number(analysis),
        ],
    )
