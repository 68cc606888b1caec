"""The part of the report that compares the groups' own factors."""

import numpy as np

from loadstone.base.checks import Check
from loadstone.base.formatting import fine_ratio, ratio
from loadstone.base.words import listing
from loadstone.findings.model import Block, Section, Text, report_table
from loadstone.numerics.factors.groups import SAME, SHUFFLES, GroupCongruence
from loadstone.studies.common.surveys import RespondentGroups
from loadstone.studies.factors import check_types
from loadstone.studies.factors.analysis import ExploratoryAnalysis


def differing_items(analysis: ExploratoryAnalysis, groups: RespondentGroups, congruence: GroupCongruence) -> list[str]:
    """The items whose loadings differ, each with its group.

    Only groups whose factors differ count, so that there is one test and not two chances of a false alarm.
    """
    flagged = congruence.differing & congruence.is_incongruent.any(axis=1, keepdims=True)
    return [f"{analysis.source.names[i]} in {groups.label(g + 1)}" for g, i in np.argwhere(flagged)]


def congruence_check(analysis: ExploratoryAnalysis, groups: RespondentGroups, congruence: GroupCongruence) -> Check:
    unlike = [
        f"F{f + 1} in {groups.label(g + 1)} ({fine_ratio(congruence.congruence[g, f])})"
        for g, f in np.argwhere(congruence.is_incongruent)
    ]
    text = (
        f"Beside {groups.label(0)}, the loadings differ beyond chance for {listing(unlike)}."
        if unlike
        else f"The factors are alike across {groups.column}: no group differs by more than chance or a trifle."
    )
    items = differing_items(analysis, groups, congruence)
    advice = f"The items that differ most are {listing(items)}." if items else "No single item stands out."
    return check_types.GROUPS_DIFFER.judge(not unlike, text, advice + " At .95 or more, the difference is small.")


def groups_section(analysis: ExploratoryAnalysis, groups: RespondentGroups, congruence: GroupCongruence) -> Section:
    check, codes = congruence_check(analysis, groups, congruence), [scale.label for scale in analysis.scales]
    text = (
        f"The factors above come from correlations pooled within each {groups.column}, so that differing means "
        f"cannot invent one. Each group was then analysed alone, and aligned with {groups.label(0)} "
        f"({groups.sizes[0]:,} rows). {check.text} {check.advice}"
    )
    rows = (
        (
            groups.names[g + 1],
            groups.sizes[g + 1],
            codes[f],
            congruence.congruence[g, f],
            congruence.shuffled_median[g, f],
            congruence.lower_limit[g, f],
            "Differs" if congruence.is_incongruent[g, f] else "Alike",
        )
        for g, f in np.ndindex(congruence.congruence.shape)
    )
    headings = [
        ("Group", str),
        ("Rows", "{:,}".format),
        ("Factor", str),
        ("Congruence", fine_ratio),
        ("Shuffled: median", fine_ratio),
        ("Lowest by chance", fine_ratio),
        ("Reading", str),
    ]
    note = (
        "Tucker's congruence after orthogonal Procrustes rotation to the reference group's varimax solution, "
        f"beside {SHUFFLES} shuffles of the rows. Small groups fall below the customary .95 by chance alone, "
        f"and {ratio(SAME)} or more always counts as alike. "
        "To compare means, test invariance with “loadstone confirm”."
    )
    loadings = (
        [item, name, *congruence.loadings[g, i]]
        for i, item in enumerate(analysis.source.titles)
        for g, name in enumerate(groups.names)
    )
    blocks: list[Block] = [
        Text(text.strip()),
        report_table("congruence", "Congruence with the reference group", headings, rows, note=note),
        report_table(
            "group_loadings",
            "Each group's aligned loadings",
            [("Item", str), ("Group", str), *((code, ratio) for code in codes)],
            loadings,
            folded=True,
        ),
    ]
    return Section("groups", "Across groups", blocks)
