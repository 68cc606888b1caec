"""The checks of a confirmatory factor analysis."""

from collections.abc import Iterator

import numpy as np

from loadstone.base.checks import Check
from loadstone.base.formatting import ratio
from loadstone.base.words import listing
from loadstone.numerics.confirmatory.solution import ConfirmatorySolution
from loadstone.studies.common.data_checks import data_checks
from loadstone.studies.confirm import check_types
from loadstone.studies.confirm.fit import ConfirmFit
from loadstone.studies.confirm.invariance import GroupComparison
from loadstone.studies.confirm.provenance import RowOverlap
from loadstone.studies.confirm.report.across_groups import invariance_verdict
from loadstone.studies.confirm.report.sections import fit_word
from loadstone.studies.confirm.validity import ScaleValidity
from loadstone.studies.factors import check_types as factor_check_types
from loadstone.studies.factors.report.scale_ends import scale_end_checks


def _model_checks(solution: ConfirmatorySolution) -> Iterator[Check]:
    structure, word = solution.fitted.model.layout.structure, fit_word(solution.indices)
    factor_of = dict(structure.loadings)
    negative = [
        f"{structure.items[i]!r} (line {structure.lines[factor_of[int(i)]]})" for i in np.flatnonzero(solution.heywood)
    ]
    text = f"The residual variance of {listing(negative)} is negative." if negative else "No variance is negative."
    advice = "The solution is improper. Its factor may have too few items, or the wrong ones."
    yield factor_check_types.HEYWOOD.judge(not negative, text, advice)
    if solution.indices["df"]:
        yield factor_check_types.POOR_FIT.judge(
            word in ("good", "acceptable"), f"The fit is {word}.", "See the modification indices."
        )
    else:
        yield factor_check_types.POOR_FIT.warning(
            "The model has no degrees of freedom, so its fit cannot be tested.", "Add items."
        )


def _scale_checks(solution: ConfirmatorySolution, validity: ScaleValidity) -> Iterator[Check]:
    structure, composite = solution.fitted.model.layout.structure, validity.composite_reliability
    factors = structure.factors
    if low := [f"{factors[f]} ({ratio(composite[f])})" for f in np.flatnonzero(composite < 0.7)]:
        yield factor_check_types.LOW_RELIABILITY.warning(
            f"Composite reliability is under .70 for {listing(low)}.", "Scores there are noisy."
        )
    else:
        yield factor_check_types.LOW_RELIABILITY.passed("Every scale's composite reliability is .70 or more.")
    overlaps = (validity.htmt > 0.85) | (np.abs(solution.factors.phi) > 0.9)
    if close := [f"{factors[a]} and {factors[b]}" for a, b in np.argwhere(np.triu(overlaps, 1))]:
        yield factor_check_types.OVERLAPPING_SCALES.warning(f"These can hardly be told apart: {'; '.join(close)}.")
    if weak := [structure.items[i] for i in np.flatnonzero(solution.uniquenesses > 0.84)]:
        yield check_types.WEAK_ITEMS.note(f"Loadings are under .40 for {listing(weak)}.")


def _group_checks(comparison: GroupComparison) -> Iterator[Check]:
    advice = "Improve the model first." if comparison.level == "none" else None
    yield check_types.NOT_INVARIANT.judge(comparison.can_compare_means, invariance_verdict(comparison), advice)
    groups, final = comparison.groups, comparison.invariance.final
    items = final.model.layout.structure.items
    negative = [
        f"{items[i]} in {name}"
        for g, name in enumerate(groups.names)
        for i in np.flatnonzero(np.diag(final.of_group(g).theta) <= 0)
    ]
    if negative:
        yield check_types.GROUP_HEYWOOD.warning(f"The residual variance is negative for {listing(negative)}.")
    if small := [f"{name} ({size})" for name, size in zip(groups.names, groups.sizes, strict=True) if size < 100]:
        yield check_types.SMALL_GROUPS.warning(f"There are under 100 rows in {listing(small)}.")


def _direction_checks(solution: ConfirmatorySolution) -> Iterator[Check]:
    structure = solution.fitted.model.layout.structure
    for factor, name in enumerate(structure.factors):
        items = structure.items_of(factor)
        against = [structure.items[i] for i in items if solution.factors.pattern[i, factor] < 0]
        if len(against) > len(items) / 2:
            yield check_types.RUNS_BACKWARDS.warning(
                f"{name!r} follows its first item, {structure.items[items[0]]!r}, against {len(against)} of its "
                f"{len(items)} items, so its scores may mean the opposite of its name.",
                f"To turn it round, list {against[0]!r} first.",
            )


def _overlap_check(overlap: RowOverlap) -> Check:
    if overlap == "unknown":
        return check_types.SAME_ROWS.note("If any of these rows suggested the model, its fit is flattered.")
    if overlap == "other_rows":
        return check_types.SAME_ROWS.passed("The model was found on other rows than these.")
    if overlap == "same_rows":
        text = "The model was found on these same rows"
    else:
        text = (
            "The seed or the other columns have changed, and with them the halves: some of these rows found the model"
        )
    return check_types.SAME_ROWS.warning(f"{text}, so this is not a real confirmation and the fit is flattered.")


def confirm_checks(fit: ConfirmFit) -> list[Check]:
    return [
        *_model_checks(fit.solution),
        *_scale_checks(fit.solution, fit.validity),
        *(_group_checks(fit.comparison) if fit.comparison else ()),
        *_direction_checks(fit.solution),
        *scale_end_checks(fit.model, fit.prepared),
        _overlap_check(fit.overlap),
        *data_checks(fit.prepared),
    ]
