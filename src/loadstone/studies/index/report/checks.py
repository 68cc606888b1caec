"""The checks on an index, and on the columns that were left out of it."""

from collections.abc import Iterator

from loadstone.base.checks import Check
from loadstone.base.formatting import percent
from loadstone.base.mentions import mention
from loadstone.base.words import count, quoted
from loadstone.prepare.prepared import Prepared
from loadstone.schema.columns.roles import ROW_COUNTER
from loadstone.schema.detection.indicators import IS_RANK, IS_SUMMARY
from loadstone.studies.common.data_checks import data_checks
from loadstone.studies.index.check_types import ONE_DIMENSION, PULLS_AGAINST, RANK_COLUMN, SUMMARY_COLUMN
from loadstone.studies.index.fit import IndexFit


def _direction_check(fit: IndexFit) -> Check:
    if opposed := fit.model.opposed_indicators():
        return PULLS_AGAINST.warning(
            f"For {quoted(opposed)}, doing better in the direction declared goes with a lower index."
        )
    return PULLS_AGAINST.passed("Every indicator pulls the way that was declared.")


def dimension_check(fit: IndexFit) -> Check:
    """Whether the index has as many dimensions as the indicators."""
    n_real, first_share, n_used = fit.pca.parallel.n_factors, float(fit.pca.shares[0]), fit.model.dimensions
    if not n_real:
        return ONE_DIMENSION.warning(
            "The indicators have no more in common than chance would give.",
            f"Weights from them are arbitrary. Use {mention('components', 'equal')}.",
        )
    text = (
        f"The first component holds {percent(first_share)} of the variance, and {count(n_real, 'component')} in all "
        f"{'stand' if n_real > 1 else 'stands'} out from chance."
    )
    return ONE_DIMENSION.judge(not n_used or n_real <= n_used or first_share >= 0.6, text)


def _left_out_checks(prepared: Prepared) -> Iterator[Check]:
    for name, why in prepared.roles.left_out.items():
        if why == IS_SUMMARY:
            yield SUMMARY_COLUMN.warning(f"{name!r} was left out: {why}.")
        elif why in (ROW_COUNTER, IS_RANK) and not prepared.table.values(name).is_sorted():
            yield RANK_COLUMN.warning(f"{name!r} was left out: it holds ranks or row numbers.")


def index_checks(fit: IndexFit) -> list[Check]:
    prepared = fit.ranking.prepared
    return [_direction_check(fit), dimension_check(fit), *_left_out_checks(prepared), *data_checks(prepared)]
