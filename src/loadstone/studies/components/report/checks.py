"""The checks of a principal component analysis."""

from loadstone.base.checks import Check
from loadstone.base.formatting import percent
from loadstone.base.words import count
from loadstone.schema.detection.items import rating_items
from loadstone.studies.common.data_checks import data_checks, shape_checks
from loadstone.studies.components import check_types
from loadstone.studies.components.analysis import ComponentAnalysis
from loadstone.studies.components.spec import ComponentOptions
from loadstone.studies.factors import check_types as factor_check_types

_MOST_COUNTED_ROWS = 40


def _looks_like_counts(analysis: ComponentAnalysis) -> bool:
    """Whole numbers that come near 0 in most columns, and have no common top as ratings do."""
    prepared = analysis.prepared
    facts = [prepared.roles.facts[variable.name] for variable in prepared.variables]
    if not prepared.roles.id or prepared.n_rows > _MOST_COUNTED_ROWS or analysis.recipe.categories:
        return False
    is_whole = all(own.kind == "number" and own.is_whole and own.low >= 0 and own.known == own.rows for own in facts)
    return (
        is_whole
        and max(own.high for own in facts) > 10
        and 2 * sum(4 * own.low < own.high for own in facts) > len(facts)
    )


def component_checks(analysis: ComponentAnalysis, options: ComponentOptions) -> list[Check]:
    prepared, above = analysis.prepared, analysis.parallel.n_factors
    if above > 1:
        text = f"{count(above, 'component')} stand out from chance."
    elif above:
        text = "One component stands out from chance."
    else:
        text = "No component stands out from chance: the columns are nearly unrelated."
    checks = [check_types.NO_STRUCTURE.judge(above > 0, text)]
    variances = analysis.sds**2
    if options.scale == "none" and variances.max() > 0.5 * variances.sum() and len(variances) > 2:
        text = (
            f"{analysis.names[variances.argmax()]!r} alone has {percent(variances.max() / variances.sum())} of the "
            "unscaled variance."
        )
        checks.append(check_types.DOMINANT_COLUMN.warning(text))
    if len(rating_items(prepared.table, prepared.roles)) > 0.6 * len(prepared.variables):
        checks.append(
            factor_check_types.BETTER_TOOL.note(
                "Most of these columns are rating items.",
                "To learn what they measure, “loadstone factors” is the better tool.",
            )
        )
    if not options.by and _looks_like_counts(analysis):
        checks.append(check_types.LOOKS_LIKE_COUNTS.note("Every value is a whole number from 0 up, as counts are."))
    if not options.clip and options.log == "none":
        checks += shape_checks(prepared)
    return checks + data_checks(prepared)
