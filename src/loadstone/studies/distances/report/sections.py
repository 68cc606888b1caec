"""The parts of a report on distances, for the training rows and for new ones alike."""

import numpy as np

from loadstone.base.formatting import figure, percent
from loadstone.base.words import count
from loadstone.blocks.rows import Array
from loadstone.findings.labels import MAP_WIDTH
from loadstone.findings.model import Block, Chart, Section, report_table
from loadstone.studies.common.axis_titles import directed_title
from loadstone.studies.distances.arrangement import MOST_MAPPED, Arrangement
from loadstone.studies.distances.pairs import Distances
from loadstone.studies.distances.report import charts

_LISTED, _MOST_BARS, _MOST_SHARES = 500, 70, 20


def when(distances: Distances, period: int) -> str:
    return f" in {distances.panel.labels[period]}" if distances.panel else ""


def by_distance_from_origin(distances: Distances, period: int) -> Array:
    """The other records of a period whose distance is known, the nearest first."""
    group = np.sort(distances.groups[period])
    group = group[~distances.is_origin[group] & ~np.isnan(distances.from_origin[group])]
    return group[np.argsort(distances.from_origin[group].round(10), kind="stable")]


def _both_ends(records: Array, most: int) -> Array:
    return records if len(records) <= most else np.append(records[: most // 2], records[-most // 2 :])


def _shares(distances: Distances, records: Array) -> Array:
    terms = distances.metric.terms(distances.values[distances.origins[records]], distances.values[records])
    totals = np.nansum(terms, axis=1, keepdims=True)
    return terms / np.where(totals > 0, totals, np.inf)


def origin_section(distances: Distances, period: int) -> Section:
    others, columns = by_distance_from_origin(distances, period), distances.columns
    drawn, listed = _both_ends(others, _MOST_BARS), _both_ends(others, _LISTED)
    parts = np.nan_to_num(_shares(distances, drawn)) * distances.from_origin[drawn, None]
    of_what = "squared distance" if distances.metric.name in ("euclidean", "mahalanobis") else "distance"
    caption = f"Each bar is a distance, split by each column's share of the {of_what}."
    if (parts < 0).any():
        caption += " Where columns correlate, a part can be below 0, and the distance is the bar's net length."
    if len(drawn) < len(others):
        caption += f" These are the {_MOST_BARS // 2} nearest and the {_MOST_BARS // 2} farthest."
    shares = _shares(distances, listed)
    shown = np.sort(np.argsort(-np.nansum(shares, axis=0), kind="stable")[:_MOST_SHARES])
    headings = [("Unit", str), ("Distance", figure), ("Mostly in", str)]
    headings += [(f"Share of {columns[i]}", percent) for i in shown]
    rows = (
        (
            name,
            distance,
            columns[np.nanargmax(own)] if distance else "",
            *(None if np.isnan(s) else s for s in own[shown]),
        )
        for name, distance, own in zip(
            distances.names.gather(listed), distances.from_origin[listed], shares, strict=True
        )
    )
    note = f"These are the {_LISTED} at either end; the pairs have them all." if len(listed) < len(others) else ""
    spec = charts.stacked_parts(distances.names.gather(drawn).to_list(), parts, columns)
    blocks: list[Block] = [
        Chart("origin", "Which columns make each distance", caption, spec, least_width=480),
        report_table("origin", "Distances, the nearest first", headings, rows, note=note, folded=len(listed) > 30),
    ]
    return Section("origin", f"From {distances.origin_name}{when(distances, period)}", blocks)


def _map(distances: Distances, arranged: Arrangement, n_units: int) -> Chart:
    titles = [
        directed_title(f"Axis {axis + 1} ({percent(share)})", distances.columns, arranged.correlations[:, axis])
        for axis, share in enumerate(arranged.shares)
    ]
    origin = next(iter(np.flatnonzero(distances.is_origin[arranged.records]).tolist()), None)
    names, is_named = distances.names.gather(arranged.records).to_list(), distances.prepared.roles.id is not None
    spec, naming = charts.scaling_map(arranged.points, names, titles, origin, is_named)
    held = float(arranged.shares.sum())
    caption = (
        f"Units that are alike lie close together. The two axes hold {percent(held)} of the variation"
        f"{' in the roots of the distances' if arranged.is_rooted else ''}"
        f"{'' if held > 0.99 else ', so units that are close here may differ in other ways'}.{naming}"
    )
    if n_units > MOST_MAPPED:
        caption += f" A random sample of {MOST_MAPPED:,} units was taken."
    if n_blank := min(n_units, MOST_MAPPED) - len(names):
        caption += f" It leaves out {count(n_blank, 'unit')} with blank distances."
    return Chart("map", "Multidimensional scaling", caption, spec, least_width=MAP_WIDTH)


def _heat_map(distances: Distances, arranged: Arrangement) -> Chart:
    order = arranged.heat_order
    names = distances.names.gather(arranged.records[order]).to_list()
    caption = "Dark cells are near pairs. Like units stand side by side, so a dark square on the diagonal is a cluster."
    if len(order) < len(arranged.records):
        caption += f" These are a random {len(order)} of the {len(arranged.records):,} units on the map."
    spec = charts.distance_heat_map(arranged.matrix[np.ix_(order, order)], names)
    return Chart("heat_map", "Clustered heat map", caption, spec, least_width=spec["width"])


def _neighbours_section(distances: Distances, period: int) -> Section:
    group = distances.groups[period]
    results = distances.results[group].drop("distance", strict=False).insert_column(0, distances.names.gather(group))
    headings = [("Unit", str), ("Nearest", str), ("Its distance", figure), ("Farthest", str), ("That distance", figure)]
    note = f"These are the first {_LISTED}; the rows have them all." if len(group) > _LISTED else ""
    rows = sorted(results.rows())[:_LISTED]
    table = report_table(
        "neighbours", "Each unit's nearest and farthest", headings, rows, note=note, folded=len(rows) > 30
    )
    return Section("neighbours", f"Nearest and farthest{when(distances, period)}", [table])


def distance_sections(distances: Distances, period: int) -> list[Section]:
    """The sections on one period."""
    sections = [] if distances.origin is None else [origin_section(distances, period)]
    if arranged := Arrangement.of(distances, period):
        blocks: list[Block] = [_map(distances, arranged, len(distances.groups[period])), _heat_map(distances, arranged)]
        sections.append(Section("map", f"The map{when(distances, period)}", blocks))
    return [*sections, _neighbours_section(distances, period)] if distances.matrices else sections
