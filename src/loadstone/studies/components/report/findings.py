"""Assembles the findings of `components`."""

from loadstone.base.formatting import percent
from loadstone.base.words import count
from loadstone.findings.model import CheckList, Findings, Section
from loadstone.numerics.factors.rotation import Rotation
from loadstone.studies.common.data_report import data_section, recipe_sentences
from loadstone.studies.common.summary import prepared_summary
from loadstone.studies.components.fit import ComponentFit
from loadstone.studies.components.report import sections
from loadstone.studies.components.report.checks import component_checks
from loadstone.studies.components.report.methods import component_methods
from loadstone.studies.factors.report.rotation import rotation_text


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
            sections.extremes_section(fit),
            sections.number_section(analysis),
            sections.loadings_section(analysis, model, rotation),
            *sections.map_section(analysis, fit.colour_variables, fit.colour, shows_all=bool(options.by)),
            sections.error_section(analysis, fit.errors),
            sections.correlations_section(analysis),
            Section("checks", "Checks", [CheckList()]),
            data_section(prepared, analysis.recipe, recipe_sentences(prepared, analysis.recipe, options, "axes")),
            component_methods(analysis, rotation, options),
        ],
        digest=[
            *(
                f"{code:>4}  {percent(share):>4}  {name}"
                for code, share, name in zip(model.codes[:10], shares, model.names, strict=False)
            ),
            sections.why_this_number(analysis),
        ],
    )
