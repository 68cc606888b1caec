"""The part of the report on whether the scales mean the same in every group, and then how the groups differ."""

from collections.abc import Sequence

import numpy as np

from loadstone.base.formatting import fine_ratio, percent, ratio
from loadstone.base.words import count, listing
from loadstone.findings.model import Block, ReportTable, Section, Text, report_table
from loadstone.numerics.sem.estimates import standardised
from loadstone.numerics.sem.indices import reported
from loadstone.numerics.sem.invariance import (
    ALPHA,
    CFI_DROP,
    LARGE_DIFFERENCE,
    LEAST_CFI,
    TRIVIAL_DIFFERENCE,
    Exemption,
)
from loadstone.studies.confirm.groups import GroupComparison
from loadstone.studies.confirm.report.cells import chi_square_cell, p_cell
from loadstone.studies.confirm.report.group_means import KINDS, means_blocks

INVARIANCE_RULE = (
    f"A step fails if its change in chi-square is significant (p < {ratio(ALPHA)}) and large: either CFI falls by "
    f"more than {ratio(CFI_DROP)} (Cheung & Rensvold, 2002) and items typically differ by over "
    f"{ratio(TRIVIAL_DIFFERENCE)} standard deviations, or one item in one group differs by {ratio(LARGE_DIFFERENCE)} "
    f"or more, and significantly more than {ratio(TRIVIAL_DIFFERENCE)}. A partial model must meet the bound for CFI "
    "outright."
)
_MEANINGS = {
    "configural": "the same structure",
    "thresholds": "equal thresholds",
    "metric": "equal loadings",
    "scalar": "equal loadings and intercepts",
    "strict": "equal residual variances too, which no comparison here needs",
}
_MOST_NAMED = 6
_INDICES = ("cfi", "tli", "rmsea", "srmr")
_FIT = [("χ²", chi_square_cell), ("df", str), *((name.upper(), fine_ratio) for name in _INDICES)]


def _freed_text(comparison: GroupComparison, freed: Sequence[Exemption]) -> str:
    parts = []
    for op, kind in KINDS.items():
        items = list(
            dict.fromkeys(
                each.item if each.group is None else f"{each.item} in {comparison.groups.label(each.group)}"
                for each in freed
                if each.parameter.op == op
            )
        )
        if len(items) > _MOST_NAMED:
            parts.append(count(sum(each.parameter.op == op for each in freed), kind))
        elif items:
            parts.append(f"the {kind}{'s' if len(items) > 1 else ''} of {listing(items)}")
    return (", and " if any(" and " in part for part in parts) else " and ").join(parts)


def what_can_be_compared(comparison: GroupComparison) -> str:
    """A clause for the headline."""
    column = comparison.groups.column
    if comparison.can_compare_means:
        return f"means can be compared across {column}"
    if comparison.is_alignment_sound:
        return f"means can be compared across {column} only approximately"
    if comparison.can_compare_paths:
        return f"relationships can be compared across {column}, but not means"
    return f"means cannot be compared across {column}"


def invariance_verdict(comparison: GroupComparison) -> str:
    """The level of invariance, and which comparisons it allows."""
    column, level, rungs = comparison.groups.column, comparison.level, comparison.invariance.rungs
    freed = _freed_text(comparison, comparison.invariance.accepted.freed)
    if level == "scalar":
        return f"The scales mean the same in every {column} (scalar invariance), so their means can be compared."
    if level == "partial":
        kind = "partial metric invariance, and partial scalar" if comparison.freed("=~") else "partial invariance"
        return (
            f"The scales mean the same in every {column}, apart from {freed} ({kind}). "
            "With that allowed for, relationships can be compared, and so can means."
        )
    if level == "none":
        return (
            f"The model fits poorly even when each {column} has its own values (CFI "
            f"{fine_ratio(reported(rungs['configural'].indices)['cfi'])}, under {ratio(LEAST_CFI)}), so invariance is "
            "not established and means are not shown."
        )
    means = "means cannot"
    if comparison.aligned and comparison.is_alignment_sound:
        share = percent(float(comparison.aligned.shares.max()))
        means = (
            f"means can be compared approximately, by alignment, which leaves at most {share} of a factor's "
            "parameters differing"
        )
    others = "other" if comparison.is_given else "too many"
    if level == "configural":
        failing = next(name for name in rungs if not rungs[name].holds)
        what = {"thresholds": "thresholds", "metric": "loadings"}.get(failing, "loadings or intercepts")
        allowed = "Neither means nor relationships can be compared."
        if comparison.is_alignment_sound:
            allowed = f"Relationships cannot be compared, but {means}."
        return (
            f"The same items go together in every {column}, but {others} {what} differ (configural invariance only). "
            f"{allowed}"
        )
    apart, kind = (f", apart from {freed}", "partial metric") if freed else ("", "metric")
    return (
        f"Loadings are equal across {column}{apart}, but {others} intercepts are not ({kind} invariance only). "
        f"Relationships can be compared, and {means}."
    )


def _ladder_table(comparison: GroupComparison) -> ReportTable:
    invariance, rows = comparison.invariance, []
    for name, rung in invariance.rungs.items():
        shown, test = reported(rung.indices), rung.test
        changes = (*test, test.p, *map(rung.change, ("cfi", "rmsea", "srmr"))) if test else (None,) * 6
        verdict = "Not reached" if not invariance.is_reached(name) else "Holds" if rung.holds else "Fails"
        figures = (shown[key] for key in ("chi_square", "df", *_INDICES))
        rows.append((name.replace("_", " ").capitalize(), *figures, *changes, verdict))
    headings = [("Model", str), *_FIT, ("Δχ²", chi_square_cell), ("Δdf", str), ("p", p_cell)]
    headings += [*((f"Δ{name}", fine_ratio) for name in ("CFI", "RMSEA", "SRMR")), ("Step", str)]
    notes = [f"{name.capitalize()}: {meaning}." for name, meaning in _MEANINGS.items() if name in invariance.rungs]
    notes += [INVARIANCE_RULE, "A step is not reached if a model that it builds on fails."]
    if invariance.accepted.fit.is_robust:
        notes.append("Chi-squares and indices are scaled, so Δχ² is not the difference of the column beside it.")
    for name, rung in invariance.rungs.items():
        if rung.freed:
            before = next(other for other, each in invariance.rungs.items() if each is rung.before)
            notes.append(
                f"The {name.replace('_', ' ')} model frees {_freed_text(comparison, rung.freed)}, and is tested "
                f"against the {before.replace('_', ' ')} one."
            )
    return report_table("invariance", "Tests of invariance", headings, rows, note=" ".join(notes))


def _freed_table(comparison: GroupComparison, titles: dict[str, str]) -> list[Block]:
    names = comparison.groups.names
    rows = [
        (titles[each.item], KINDS[each.parameter.op], "Any" if each.group is None else names[each.group])
        for each in comparison.invariance.accepted.freed
    ]
    note = "As given." if comparison.is_given else "Found by a search of these rows, so confirm them on new ones."
    headings = [("Item", str), ("Parameter", str), ("Group", str)]
    return [report_table("freed", "What was freed", headings, rows, note=note, folded=len(rows) > 12)] if rows else []


def _group_tables(comparison: GroupComparison, titles: dict[str, str]) -> list[Block]:
    groups, configural = comparison.groups, comparison.invariance.rungs["configural"].fit
    fits, scales, table = [], [], configural.table
    for name, size, alone in zip(groups.names, groups.sizes, comparison.alone, strict=True):
        shown = reported(alone.indices) if alone else {}
        fits.append((name, size, *(shown.get(key) for key in ("chi_square", "df", *_INDICES))))
        if alone:
            each = alone.validity
            figures = zip(each.factors, each.alpha, each.composite_reliability, each.ave, strict=True)
            scales += [(name, titles[factor], *rest) for factor, *rest in figures]
    scaled = standardised(configural.at)
    firsts = {f: table.row_of[f, "=~", items[0]] for f, items in table.model.indicators.items()}
    loadings = [
        (name, titles[row.lhs], titles[row.rhs], scaled[g, r] * np.sign(scaled[g, firsts[row.lhs]]))
        for g, name in enumerate(groups.names)
        for r, row in enumerate(table.rows)
        if row.op == "=~"
    ]
    group, reliability = ("Group", str), [(name, ratio) for name in ("Alpha", "Composite reliability", "AVE")]
    return [
        report_table(
            "group_fit", "Each group's own fit", [group, ("Rows", "{:,}".format), *_FIT], fits, folded=len(fits) > 15
        ),
        report_table(
            "group_reliability", "Each group's reliability", [group, ("Factor", str), *reliability], scales, folded=True
        ),
        report_table(
            "group_loadings",
            "Each group's standardised loadings",
            [group, ("Factor", str), ("Item", str), ("Loading", ratio)],
            loadings,
            folded=True,
        ),
    ]


def invariance_section(comparison: GroupComparison, titles: dict[str, str]) -> Section:
    groups = comparison.groups
    sizes = listing((f"{name} ({size:,})" for name, size in zip(groups.names, groups.sizes, strict=True)), most=20)
    blocks: list[Block] = [
        Text(f"{invariance_verdict(comparison)} The groups are {sizes}."),
        _ladder_table(comparison),
        *_freed_table(comparison, titles),
        *_group_tables(comparison, titles),
        *means_blocks(comparison, titles),
    ]
    return Section("invariance", "Across groups", blocks)
