"""The league table, and how far its ranks could move."""

import numpy as np

from loadstone.base.formatting import figure, fixed, percent
from loadstone.base.words import count, listing
from loadstone.blocks.rows import Array
from loadstone.findings import charts
from loadstone.findings.charts import ACCENT, INK, category, chart, data, number
from loadstone.findings.model import Block, Chart, Section, Text, report_table
from loadstone.studies.index.ranking import Ranking
from loadstone.studies.index.variants import GAP_TAIL, WEIGHT_CHANGE, Variants

_CHARTED, _LISTED, _UNRANKED_NAMED = 30, 500, 60
_UNCERTAINTY_TITLES = {
    "indicators": "Leaving out one indicator",
    "scaling": "Other scalings",
    "weights": "Other weights",
    "gaps": "The doubt in gaps",
    "mean": "The other kind of mean",
}


def ranking_digest(ranking: Ranking) -> list[str]:
    """A line of text for each of the top five."""
    top, places = ranking.latest[:5], ranking.decimals
    return [
        f"{ranking.ranks[i]:>2}  {ranking.index[i]:5.{places}f}  {name} (rank {ranking.best[i]} to {ranking.worst[i]})"
        for i, name in zip(top, ranking.names(top), strict=True)
    ]


def _largest_contribution(ranking: Ranking, points: Array, sign: int) -> str:
    """The indicator that lifts (1) or lowers (-1) a unit most, with its points."""
    place = int((sign * points).argmax())
    if sign * points[place] < 0.5 / 10**ranking.decimals:
        return ""
    return f"{ranking.indicators[place]} ({'+' if sign > 0 else ''}{fixed(points[place], ranking.decimals)})"


def _ranges_chart(ranking: Ranking) -> Chart:
    top = ranking.latest[:_CHARTED]
    names = charts.distinct_labels(ranking.names(top))
    x = number(
        "rank",
        "Rank",
        scale={"domain": [0.5, int(ranking.worst[top].max()) + 0.5], "nice": False},
        axis={"orient": "top", "tickMinStep": 1, "format": "d"},
    )
    layers = [
        {
            "mark": {"type": "rule", "color": "#9cc3dc", "strokeWidth": 7, "strokeCap": "round"},
            "encoding": {"x": x | {"field": "best"}, "x2": {"field": "worst"}},
        },
        {"mark": {"type": "circle", "color": ACCENT, "size": 80, "opacity": 1}, "encoding": {"x": x}},
    ]
    spec = chart(
        21 * len(top),
        data=data(
            name=names,
            rank=ranking.ranks[top],
            best=ranking.best[top],
            worst=ranking.worst[top],
            index=ranking.index[top].round(ranking.decimals),
        ),
        encoding={
            "y": category("name", sort=None, axis={"ticks": False, "domain": False, "labelColor": INK}),
            "tooltip": charts.tooltips(name="Unit", index="Index", rank="Rank", best="At best", worst="At worst"),
        },
        layer=layers,
    )
    caption = (
        "The dot is the rank, and the bar where it could lie under other reasonable choices. Units whose bars "
        "overlap cannot be told apart."
    )
    return Chart("ranks", f"The top {len(top)}", caption, spec)


def ranking_section(ranking: Ranking) -> Section:
    prepared, listed, best, worst = ranking.prepared, ranking.order[:_LISTED], ranking.best, ranking.worst
    rows = (
        (
            ranking.ranks[i],
            name,
            ranking.index[i],
            best[i],
            worst[i],
            _largest_contribution(ranking, points, 1),
            _largest_contribution(ranking, points, -1),
            ranking.variants.gaps[i].sum(),
        )
        for i, name, points in zip(listed.tolist(), ranking.names(listed), ranking.contributions(listed), strict=True)
    )
    headings = [
        ("Rank", str),
        ("Unit", str),
        ("Index", lambda value: fixed(value, ranking.decimals)),
        ("At best", str),
        ("At worst", str),
        ("Lifted most by", str),
        ("Lowered most by", str),
        ("Gaps", str),
    ]
    note = "In brackets: the index points that the indicator adds or takes away, beside an average value."
    if ranking.panel:
        note += " Ranks are within the period, and the last period comes first."
    if len(ranking.ranks) > _LISTED:
        note += f" These are the first {_LISTED}; the rows have them all."
    blocks: list[Block] = [
        _ranges_chart(ranking),
        report_table("league", "The full league table", headings, rows, note=note, folded=len(listed) > 60),
    ]
    if n_unranked := sum(prepared.counts.left_out.values()):
        unranked = prepared.whole.records.left_out.is_not_null().arg_true().to_numpy()
        names = (
            listing(sorted(prepared.whole.names_at(unranked[:5000])), most=_UNRANKED_NAMED)
            or "see left_out in the rows"
        )
        blocks.append(Text(f"{count(n_unranked, 'unit')} had too little data: {names}.", "Unranked"))
    return Section("league", "The league table", blocks)


def variants_text(variants: Variants) -> str:
    """What the ranges of ranks cover, as a list within a sentence."""
    parts = ["leaving out each indicator" + (", with the filling of gaps refitted" if variants.refits_filling else "")]
    parts.append("percentiles, min-max, and scores without logs")
    if variants.scorer.tree:
        parts.append(f"equal weights, and each weight at the top changed by {percent(WEIGHT_CHANGE)} either way")
        parts.append("an arithmetic mean" if variants.aggregation.is_geometric else "a geometric mean")
    else:
        parts.append("equal weights, and the first component's")
    if variants.gaps.any():
        parts.append(f"the middle {percent(1 - 2 * GAP_TAIL)} of random draws of the missing values")
    return "; ".join(parts)


def uncertainty_section(ranking: Ranking) -> Section:
    widths = {_UNCERTAINTY_TITLES[source]: worst - best for source, (best, worst) in ranking.ranges.items()}
    widths["All together"] = ranking.worst - ranking.best
    rows = ((title, np.median(width), width.max()) for title, width in widths.items())
    headings = [("Source", str), ("Typical", figure), ("Widest", figure)]
    note = f"The variants are {variants_text(ranking.variants)}."
    table = report_table("rank_ranges", "Width of a unit's range, in places", headings, rows, note=note)
    return Section("doubt", "How sure the ranks are", [table])
