"""How the units of a panel moved over time."""

import numpy as np

from loadstone.base.formatting import fixed
from loadstone.base.words import count, listing
from loadstone.blocks.rows import Array
from loadstone.findings import charts
from loadstone.findings.charts import FAINT, Spec, category, chart, data, number
from loadstone.findings.model import Chart, Section, Text, report_table
from loadstone.studies.common.panels import PanelIndex, unit_names
from loadstone.studies.index.ranking import Ranking

_NAMED, _LISTED, _MOST_POINTS = 3, 500, 6_000


def _lines(ranking: Ranking, panel: PanelIndex, picked: Array) -> Spec:
    """A grey line for each unit, and a coloured one for the unit of each record in `picked`."""
    labels = charts.distinct_labels(panel.labels)
    names = charts.distinct_labels(unit_names(ranking.prepared.whole, picked))
    name_of = dict(zip(panel.units[picked].tolist(), names, strict=True))

    def points(records: Array) -> Spec:
        records = records[np.lexsort([panel.periods[records], panel.units[records]])]
        return data(
            unit=panel.units[records],
            name=[name_of.get(unit, "") for unit in panel.units[records].tolist()],
            row=ranking.names(records),
            period=[labels[period] for period in panel.periods[records]],
            index=ranking.index[records],
            rank=ranking.ranks[records],
        )

    others = np.isin(panel.units, panel.units[ranking.order[: _MOST_POINTS // len(labels)]])
    colours = {"domain": names, "range": list(map(charts.colour, range(len(names))))}
    axis = {"labelAngle": 0, "labelOverlap": True, "labelSeparation": 8}
    return chart(
        380,
        encoding={
            "x": category("period", scale={"domain": labels, "padding": 0.1}, axis=axis),
            "y": number("index", "Index", scale={"zero": False}),
            "detail": category("unit"),
        },
        layer=[
            {"data": points(np.flatnonzero(others)), "mark": {"type": "line", "color": FAINT, "strokeWidth": 0.7}},
            {
                "data": points(np.flatnonzero(np.isin(panel.units, list(name_of)))),
                "mark": {"type": "line", "strokeWidth": 2.5, "point": True},
                "encoding": {
                    "color": category("name", scale=colours, legend={"orient": "bottom", "columns": 3}),
                    "tooltip": charts.tooltips(row="Unit", index="Index", rank="Rank"),
                },
            },
        ],
    )


def trajectory_sections(ranking: Ranking) -> list[Section]:
    """The section on who rose and fell, if any unit has several periods."""
    panel = ranking.panel
    if panel is None or not len(panel.steps()[0]):
        return []
    first, last = panel.ends()
    gained, change = ranking.ranks[first] - ranking.ranks[last], ranking.index[last] - ranking.index[first]
    order = np.lexsort([-change, -gained])
    first, last, gained, change = first[order], last[order], gained[order], change[order]
    is_clear = (ranking.worst[last] < ranking.best[first]) | (ranking.best[last] > ranking.worst[first])
    names = unit_names(ranking.prepared.whole, last)
    risers, fallers = np.flatnonzero(gained > 0)[:_NAMED], np.flatnonzero(gained < 0)[::-1][:_NAMED]
    said = [
        f"{listing(f'{names[i]} (from {ranking.ranks[first[i]]} to {ranking.ranks[last[i]]})' for i in movers)} "
        f"{verb} most."
        for movers, verb in ((risers, "rose"), (fallers, "fell"))
        if len(movers)
    ]
    text = (
        f"Each unit's rank in its last period is compared with that in its first. {' '.join(said) or 'None changed.'} "
        f"For {is_clear.sum():,} of {count(len(last), 'unit')}, the two ranges of ranks do not overlap."
    )
    if np.ptp(sizes := np.bincount(panel.periods)):
        text += f" Periods have {sizes.min():,} to {sizes.max():,} ranked units, which itself moves ranks."
    headings = [
        *((title, str) for title in ("Unit", "From", "To", "First rank", "Last rank")),
        ("Places gained", lambda value: fixed(value, 0)),
        ("Change in the index", lambda value: fixed(value, ranking.decimals)),
        ("Beyond the ranges", str),
    ]
    kept = np.arange(len(last))
    if len(kept) > _LISTED:
        kept = np.append(kept[: _LISTED // 2], kept[-_LISTED // 2 :])
    rows = (
        (
            names[i],
            *(panel.labels[panel.periods[end[i]]] for end in (first, last)),
            *(ranking.ranks[end[i]] for end in (first, last)),
            gained[i],
            change[i],
            "Yes" if is_clear[i] else "",
        )
        for i in kept
    )
    note = f"These are the {_LISTED} at either end." if len(kept) < len(last) else ""
    picked = np.concatenate([ranking.latest[:1], last[risers], last[fallers]])
    picked = picked[np.sort(np.unique(panel.units[picked], return_index=True)[1])]
    caption = "Each line is a unit. In colour are the last period's leader, and those that rose and fell most in rank."
    blocks = [
        Text(text),
        Chart("trajectories", "The index over time", caption, _lines(ranking, panel, picked)),
        report_table("movers", "Who rose and who fell", headings, rows, note=note, folded=len(kept) > 30),
    ]
    return [Section("time", "Over time", blocks)]  # type: ignore[arg-type]
