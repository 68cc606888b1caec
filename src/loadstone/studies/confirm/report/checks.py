"""The checks of a confirmatory or structural model."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from loadstone.base.checks import Check
from loadstone.base.formatting import ratio
from loadstone.base.words import listing, quoted, sentence_case
from loadstone.numerics.sem.improper import improprieties
from loadstone.studies.common.data_checks import data_checks
from loadstone.studies.confirm import check_types
from loadstone.studies.confirm.fit import ConfirmFit
from loadstone.studies.confirm.groups import GroupComparison
from loadstone.studies.confirm.provenance import RowOverlap
from loadstone.studies.confirm.report.across_groups import invariance_verdict
from loadstone.studies.confirm.report.method_bias import bias_check
from loadstone.studies.confirm.report.sections import fit_word, scale_names
from loadstone.studies.confirm.validity import LEAST_AVE, ScaleValidity
from loadstone.studies.factors import check_types as factor_check_types
from loadstone.studies.factors.report.scale_ends import scale_end_checks

_FEWEST_CLUSTERS = 30


def _model_checks(fit: ConfirmFit) -> Iterator[Check]:
    faults, word = listing(dict.fromkeys(fault.text for fault in fit.faults)), fit_word(fit.indices)
    text = f"{sentence_case(faults)}." if faults else "No variance is negative, and no correlation is impossible."
    advice = "The solution is improper. A factor may have too few items or the wrong ones, or two factors may be one."
    yield factor_check_types.HEYWOOD.judge(not faults, text, advice)
    untested = "The model has no degrees of freedom, so its fit cannot be tested."
    if fit.indices["df"]:
        yield factor_check_types.POOR_FIT.judge(
            word in ("good", "acceptable"), f"The fit is {word}.", "See the modification indices."
        )
    elif fit.validity:
        yield factor_check_types.POOR_FIT.warning(untested, "Add items.")
    else:
        yield factor_check_types.POOR_FIT.note(untested, "Its paths can still be.")


def _error_checks(fit: ConfirmFit) -> Iterator[Check]:
    if fit.rows.clusters is not None:
        clusters, size = len(np.unique(fit.rows.clusters)), fit.main.table.n_free
        text = f"There are {clusters:,} clusters, for {size:,} free parameters."
        yield check_types.FEW_CLUSTERS.judge(clusters >= max(_FEWEST_CLUSTERS, size), text)
    draws, good = fit.hypotheses.draws, fit.hypotheses.good_draws
    if good < 0.95 * draws:
        yield check_types.FAILED_RESAMPLES.warning(f"{draws - good:,} of {draws:,} resamples could not be fitted.")


def _scale_checks(validity: ScaleValidity, names: list[str]) -> Iterator[Check]:
    composite, ave = validity.composite_reliability, validity.ave
    if low := [f"{names[f]} ({ratio(composite[f])})" for f in np.flatnonzero(composite < 0.7)]:
        yield factor_check_types.LOW_RELIABILITY.warning(
            f"Composite reliability is under .70 for {listing(low)}.", "Scores there are noisy."
        )
    else:
        yield factor_check_types.LOW_RELIABILITY.passed("Every scale's composite reliability is .70 or more.")
    if low := [f"{names[f]} ({ratio(ave[f], 3)})" for f in np.flatnonzero((ave < LEAST_AVE) & validity.is_own_scale)]:
        yield check_types.LOW_AVE.warning(f"The average variance extracted is under .50 for {listing(low)}.")
    elif validity.is_own_scale.any() and ave.min() >= LEAST_AVE:
        yield check_types.LOW_AVE.passed("Every scale's average variance extracted is .50 or more.")
    if failed := [
        f"{names[a]} correlates {ratio(validity.correlations[a, b])} with {names[b]}, and the root of its AVE is "
        f"{ratio(ave[a] ** 0.5)}"
        for a, b in validity.below_correlation
    ]:
        yield check_types.FORNELL_LARCKER.warning(f"The Fornell-Larcker test fails: {'; '.join(failed)}.")
    elif validity.is_own_scale.sum() > 1:
        yield check_types.FORNELL_LARCKER.passed("Each scale's root of AVE exceeds its correlations with the others.")
    overlaps = (validity.htmt > 0.85) & np.outer(validity.is_own_scale, validity.is_own_scale)
    overlaps |= np.abs(validity.correlations) > 0.9
    if close := [f"{names[a]} and {names[b]}" for a, b in np.argwhere(np.triu(overlaps, 1))]:
        yield factor_check_types.OVERLAPPING_SCALES.warning(f"These can hardly be told apart: {'; '.join(close)}.")


def _group_checks(comparison: GroupComparison) -> Iterator[Check]:
    advice = "Improve the model first." if comparison.level == "none" else None
    yield check_types.NOT_INVARIANT.judge(comparison.can_compare_means, invariance_verdict(comparison), advice)
    groups, faults = comparison.groups, improprieties(comparison.invariance.accepted.fit)
    if improper := [f"{' with '.join(fault.names)} in {groups.names[fault.group]}" for fault in faults]:
        yield check_types.GROUP_HEYWOOD.warning(
            f"A variance is negative, or a correlation impossible, for {listing(improper)}."
        )
    if small := [f"{name} ({size})" for name, size in zip(groups.names, groups.sizes, strict=True) if size < 100]:
        yield check_types.SMALL_GROUPS.warning(f"There are under 100 rows in {listing(small)}.")
    if comparison.merged:
        yield check_types.MERGED_ANSWERS.note(
            f"Some group never gave one of the answers to {listing(comparison.merged)}. To compare the groups, that "
            "answer was joined with its neighbour in all of them."
        )


def _uncompared_checks(fit: ConfirmFit) -> Iterator[Check]:
    if fit.rows.groups and fit.hypotheses.paths and not fit.group_paths:
        is_barred = fit.comparison and not fit.comparison.can_compare_paths
        reason = "equal loadings are not established" if is_barred else "the model could not be fitted in every group"
        yield check_types.PATHS_NOT_COMPARED.warning(f"The paths were not compared, since {reason}.")


def _item_checks(fit: ConfirmFit) -> Iterator[Check]:
    model, pattern = fit.specification, fit.solution.factors.pattern
    if weak := [model.items[i] for i in np.flatnonzero(fit.solution.uniquenesses > 0.84)]:
        yield check_types.WEAK_ITEMS.note(f"Loadings are under .40 for {listing(weak)}.")
    for f, (name, items) in enumerate(model.indicators.items()):
        against = [item for item in items if item in model.items and pattern[model.items.index(item), f] < 0]
        if len(against) > len(items) / 2:
            yield check_types.RUNS_BACKWARDS.warning(
                f"{name!r} follows its first item, {items[0]!r}, against {len(against)} of its "
                f"{len(items)} items, so its scores may mean the opposite of its name.",
                f"To turn it round, list {against[0]!r} first.",
            )
        elif against and (model.of("~") or fit.rows.groups):
            yield check_types.MIXED_DIRECTIONS.warning(
                f"A high {name!r} means a high {items[0]!r} and a low {quoted(against, most=4)}, and the sign of "
                "each of its paths and means follows from that.",
                f"If its name means the opposite, list {against[0]!r} first.",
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
    prepared = replace(fit.rows.prepared, variables=list(fit.model.variables))
    return [
        *_model_checks(fit),
        *_error_checks(fit),
        *(_scale_checks(fit.validity, scale_names(fit)) if fit.validity else ()),
        *([bias_check(fit.bias, scale_names(fit))] if fit.bias else ()),
        *(_group_checks(fit.comparison) if fit.comparison else ()),
        *_uncompared_checks(fit),
        *_item_checks(fit),
        *scale_end_checks(fit.model, prepared),
        _overlap_check(fit.overlap),
        *data_checks(fit.rows.prepared),
    ]
