"""The parts of the report that present the factors."""

import textwrap

import numpy as np

from loadstone.base.formatting import fixed, percent, ratio
from loadstone.base.mentions import mention
from loadstone.base.words import count, listing, sentence_case
from loadstone.blocks.rows import Array
from loadstone.findings.charts import colour
from loadstone.findings.model import (
    Block,
    Card,
    Cards,
    Chart,
    ReportTable,
    Section,
    Text,
    Trait,
    named_rows,
    report_table,
)
from loadstone.studies.common.loading_charts import by_main_loading, loading_map
from loadstone.studies.common.path_diagram import SHOWN_CORRELATION, path_diagram
from loadstone.studies.factors.analysis import Analysis
from loadstone.studies.factors.scales import SALIENT
from loadstone.studies.factors.settings import rotation_text

_CARD_ITEMS = 8
_MOST_DIAGRAM_ITEMS = 80
_LOW_COMMUNALITY, _LOW_KMO, _CLOSE_SECOND = 0.2, 0.5, 0.2


def item_table(
    found: Analysis, key: str, title: str, values: Array, extra: dict[str, Array], **details: object
) -> ReportTable:
    """A figure per item and factor, in the order of the sorted loadings."""
    order, names = by_main_loading(found.pattern), found.source.names
    headings = [("Item", str), *((scale.code, ratio) for scale in found.scales), *((name, ratio) for name in extra)]
    rows = ([names[i], *values[i], *(column[i] for column in extra.values())] for i in order)
    stressed = [(row, f + 1) for row, f in np.argwhere(np.abs(values[order]) >= SALIENT).tolist()]
    return report_table(
        key, title, headings, rows, stressed=stressed if key != "score_weights" else [], folded=True, **details
    )


def factors_section(found: Analysis) -> Section:
    names, cards = found.source.titles, []
    for f, scale in enumerate(found.scales):
        facts = [
            count(len(scale.items), "item"),
            f"{percent(found.solution.factors.variance[f] / len(names))} of the variance",
        ]
        facts += [f"alpha {ratio(scale.reliability.alpha)}"] if scale.reliability else []
        traits = [
            Trait(
                names[i] + " (reversed)" * bool(sign < 0),
                ratio(found.pattern[i, f]),
                "",
                float(np.clip(found.pattern[i, f], -1, 1)),
            )
            for i, sign in zip(scale.items[:_CARD_ITEMS], scale.signs, strict=False)
        ]
        cards.append(Card(scale.code, scale.name, " · ".join(facts), colour(f), None, traits, action=found.notes[f]))
    note = (
        "A loading says how closely an item follows its factor; a reversed item runs the other way. "
        f"Unless given with {mention('names')}, the names are suggestions drawn from the top items."
    )
    return Section("factors", "The factors", [Cards(cards, "Loading", "", note)])


def _intervals_table(found: Analysis) -> list[Block]:
    if found.intervals is None:
        return []
    low, high, names = found.intervals.low, found.intervals.high, found.source.names
    rows = (
        (names[i], scale.code, found.pattern[i, f], low[i, f], high[i, f])
        for i in by_main_loading(found.pattern)
        for f, scale in enumerate(found.scales)
    )
    headings = [("Item", str), ("Factor", str), ("Loading", ratio), ("Lower", ratio), ("Upper", ratio)]
    how = "resamples of the rows" if found.source.answers else "normal samples with these correlations"
    note = f"Percentiles of {found.intervals.resamples:,} {how}, each analysed afresh and aligned with this solution."
    if found.source.resample_share < 1:
        note += (
            f" Each has {percent(found.source.resample_share)} of the rows, and the intervals are scaled to the "
            "full sample."
        )
    table = report_table("loading_intervals", "95% intervals for the loadings", headings, rows, note=note, folded=True)
    table.stressed.extend((row, 2) for row, cells in enumerate(table.rows) if abs(float(cells[2] or 0)) >= SALIENT)
    return [table]


def loadings_section(found: Analysis) -> Section:
    names, factors, extraction = found.source.titles, found.solution.factors, found.solution.extraction
    codes, is_oblique = [scale.code for scale in found.scales], found.solution.rotation.is_oblique and found.k > 1
    headings = [
        "\n".join([s.code, *textwrap.wrap(s.name, max(11, 90 // found.k), max_lines=3, placeholder="…")])
        for s in found.scales
    ]
    rotation = rotation_text(found.solution.rotation) if found.k > 1 else "one factor needs no rotation"
    caption = f"{sentence_case(rotation)}. A clean solution has one strong cell in each row."
    blocks: list[Block] = [loading_map(found.pattern, names, headings, "Loadings, sorted", caption)]
    if len(names) <= _MOST_DIAGRAM_ITEMS:
        caption = f"Lines are loadings of {ratio(SALIENT)} or more, dashed where negative."
        caption += f" Arcs join factors that correlate {ratio(SHOWN_CORRELATION)} or more." * is_oblique
        spec = path_diagram(found.pattern, factors.phi, names, codes, SALIENT)
        blocks.append(Chart("paths", "Path diagram", caption, spec, least_width=700, most_width=860))
    shares = factors.variance / len(names)
    columns = [("Factor", str), ("Name", str), ("Variance", fixed), ("Share", percent), ("Cumulative", percent)]
    rows = zip(codes, (scale.name for scale in found.scales), factors.variance, shares, np.cumsum(shares), strict=True)
    blocks.append(report_table("variance", "Variance explained", columns, rows))
    if is_oblique:
        pairs = named_rows(codes, factors.phi)
        blocks.append(
            report_table(
                "factor_correlations", "Factor correlations", [("Factor", str), *((c, ratio) for c in codes)], pairs
            )
        )
    extra = {"Communality": extraction.communalities, "Uniqueness": extraction.uniquenesses}
    blocks.append(item_table(found, "loadings", "Pattern matrix and communalities", found.pattern, extra))
    if is_oblique:
        note = "The correlation of each item with each factor."
        blocks.append(item_table(found, "structure", "Structure matrix", factors.structure, {}, note=note))
    return Section("loadings", "Loadings", blocks + _intervals_table(found))


def item_concerns(found: Analysis) -> list[tuple[str, str, str, str]]:
    """Item, kind, evidence and advice."""
    concerns, extraction = [], found.solution.extraction
    for i in by_main_loading(found.pattern):
        name, sizes = found.source.names[i], np.abs(found.pattern[i])
        top = np.argsort(-sizes)[:2]
        loads = [f"{ratio(found.pattern[i, f])} on F{f + 1}" for f in top]
        if extraction.heywood[i]:
            advice = "Try fewer factors, or look for an item that nearly repeats it."
            concerns.append(
                (
                    name,
                    "Heywood case",
                    f"Communality {ratio(extraction.communalities[i])}, which leaves no room for error",
                    advice,
                )
            )
        elif sizes[top[0]] < SALIENT or extraction.communalities[i] < _LOW_COMMUNALITY:
            advice = "It shares little with the rest. Reword it, or drop it and run again."
            concerns.append(
                (name, "Weak", f"Loads {loads[0]}; communality {ratio(extraction.communalities[i])}", advice)
            )
        elif len(top) > 1 and sizes[top[1]] >= SALIENT and sizes[top[0]] - sizes[top[1]] < _CLOSE_SECOND:
            advice = "It may ask two things at once. Place it by its meaning, or drop it."
            concerns.append((name, "Cross-loading", f"Loads {listing(loads)}", advice))
        elif found.adequacy.kmo_items[i] < _LOW_KMO:
            advice = "Its correlations are specific to single items. Consider dropping it."
            concerns.append((name, "Low KMO", f"KMO {ratio(found.adequacy.kmo_items[i])}", advice))
    return concerns


def items_section(found: Analysis) -> Section:
    concerns = item_concerns(found)
    if not concerns:
        return Section("items", "Items to look at", [Text("None: every item loads clearly on one factor.")])
    headings = [("Item", str), ("Concern", str), ("Evidence", str), ("Advice", str)]
    note = "Drop one item at a time, since each change moves the other loadings."
    return Section(
        "items",
        "Items to look at",
        [report_table("items_to_look_at", count(len(concerns), "item"), headings, concerns, note=note)],
    )
