"""Each unit's profile across the pillars."""

import numpy as np

from loadstone.base.formatting import fixed
from loadstone.findings.charts import heat_map
from loadstone.findings.model import Chart, Section, report_table
from loadstone.studies.index.ranking import Ranking

_CHARTED, _MOST_PILLARS, _LISTED = 60, 24, 500


def _from_the_top(parents: tuple[int, ...], node: int, first_pillar: int) -> list[int]:
    """The pillars under a node, each followed by its own."""
    children = (child for child in range(first_pillar, len(parents)) if parents[child] == node)
    return [below for child in children for below in (child, *_from_the_top(parents, child, first_pillar))]


def pillar_sections(ranking: Ranking) -> list[Section]:
    """The section on pillars, if the index has any."""
    tree, p = ranking.variants.scorer.tree, len(ranking.indicators)
    if tree is None or ranking.nodes is None:
        return []
    order = _from_the_top(tree.parents, len(tree.parents), p)
    names = ["Index", *(tree.pillars[node - p] for node in order)]
    scores = np.column_stack([ranking.index, ranking.nodes[:, order]])
    known = np.ma.masked_invalid(scores[ranking.latest])
    top, listed, shown = ranking.latest[:_CHARTED], ranking.order[:_LISTED], slice(_MOST_PILLARS + 1)
    standard = (scores[top] - known.mean(axis=0).filled(0)) / np.maximum(known.std(axis=0).filled(1), 1e-12)
    spec = heat_map(
        [f"{rank}  {name}" for rank, name in zip(ranking.ranks[top], ranking.names(top), strict=True)],
        names[shown],
        standard[:, shown].tolist(),
        [[fixed(value, ranking.decimals) for value in row] for row in scores[top, shown].tolist()],
        limit=2,
        legend="Standard deviations from the mean of the units",
        row_height=22,
        slanted=True,
    )
    caption = "Each unit's score on each pillar. Red is above the mean of the units, and blue below."
    if len(top) < len(ranking.latest):
        caption += f" These are the top {len(top)}."
    headings = [("Unit", str), *((name, lambda value: fixed(value, ranking.decimals)) for name in names)]
    cells = np.where(np.isnan(scores[listed]), None, scores[listed])  # type: ignore[call-overload]
    rows = ([name, *row] for name, row in zip(ranking.names(listed), cells, strict=True))
    note = f"These are the first {_LISTED}; the rows have them all." if len(listed) < len(scores) else ""
    chart = Chart("pillars", "Strengths and weaknesses", caption, spec, least_width=220 + 42 * len(names[shown]))
    table = report_table("pillars", "Scores on the pillars", headings, rows, note=note, folded=True)
    return [Section("pillars", "The pillars", [chart, table])]
