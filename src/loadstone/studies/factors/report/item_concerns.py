"""The part of the report on items that do not belong clearly to one factor."""

from typing import NamedTuple

import numpy as np

from loadstone.base.formatting import ratio
from loadstone.base.words import count, listing
from loadstone.findings.model import Section, Text, report_table
from loadstone.studies.common.loading_charts import by_main_loading
from loadstone.studies.factors.analysis import ExploratoryAnalysis
from loadstone.studies.factors.scales import SALIENT

_LOW_COMMUNALITY, _LOW_KMO, _CLOSE_SECOND = 0.2, 0.5, 0.2


class ItemConcern(NamedTuple):
    item: str
    kind: str
    evidence: str
    advice: str


def item_concerns(analysis: ExploratoryAnalysis) -> list[ItemConcern]:
    """The most serious concern about each item that has one."""
    concerns, extraction = [], analysis.solution.extraction
    for i in by_main_loading(analysis.pattern):
        name, sizes = analysis.source.names[i], np.abs(analysis.pattern[i])
        top = np.argsort(-sizes)[:2]
        loads = [f"{ratio(analysis.pattern[i, f])} on F{f + 1}" for f in top]
        if extraction.heywood[i]:
            advice = "Try fewer factors, or look for an item that nearly repeats it."
            concerns.append(
                ItemConcern(
                    name,
                    "Heywood case",
                    f"Communality {ratio(extraction.communalities[i])}, which leaves no room for error",
                    advice,
                )
            )
        elif sizes[top[0]] < SALIENT or extraction.communalities[i] < _LOW_COMMUNALITY:
            advice = "It shares little with the rest. Reword it, or drop it and run again."
            concerns.append(
                ItemConcern(name, "Weak", f"Loads {loads[0]}; communality {ratio(extraction.communalities[i])}", advice)
            )
        elif len(top) > 1 and sizes[top[0]] - sizes[top[1]] < (
            _CLOSE_SECOND if sizes[top[1]] >= SALIENT else _CLOSE_SECOND / 2
        ):
            advice = "It may ask two things at once. Place it by its meaning, or drop it."
            concerns.append(ItemConcern(name, "Cross-loading", f"Loads {listing(loads)}", advice))
        elif analysis.adequacy.kmo_items[i] < _LOW_KMO:
            advice = "Its correlations are specific to single items. Consider dropping it."
            concerns.append(ItemConcern(name, "Low KMO", f"KMO {ratio(analysis.adequacy.kmo_items[i])}", advice))
    return concerns


def items_section(analysis: ExploratoryAnalysis) -> Section:
    concerns = item_concerns(analysis)
    if not concerns:
        return Section("items", "Items to look at", [Text("None: every item loads clearly on one factor.")])
    headings = [("Item", str), ("Concern", str), ("Evidence", str), ("Advice", str)]
    note = "Drop one item at a time, since each change moves the other loadings."
    return Section(
        "items",
        "Items to look at",
        [report_table("items_to_look_at", count(len(concerns), "item"), headings, concerns, note=note)],
    )
