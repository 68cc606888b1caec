"""The map of a segment report."""

from typing import NamedTuple

import numpy as np

from loadstone.base.formatting import figure, percent
from loadstone.blocks.rows import Array
from loadstone.findings.charts import chart
from loadstone.findings.labels import (
    MAP_WIDTH,
    MOST_TRIED,
    MapFrame,
    label_layers,
    naming_caption,
    place_labels,
    row_labels,
)
from loadstone.findings.model import Chart, Section
from loadstone.numerics.summaries import group_means
from loadstone.prepare.recipe import Recipe
from loadstone.studies.common.axis_titles import directed_title
from loadstone.studies.common.panels import PanelIndex, unit_names
from loadstone.studies.common.reduction import Reduction
from loadstone.studies.segment.report import charts
from loadstone.studies.segment.segmentation import Segmentation

MAP_ROWS = 2_000
_CENTRE_ROWS = 50_000
_HOVER_COLUMNS = 12


class _MapView(NamedTuple):
    """Where the first rows of the sample lie, and the words for that."""

    points: Array
    titles: list[str]
    heading: str
    caption: str
    log_axes: str = ""  # "x", "y" or both


def axis_titles(recipe: Recipe, projection: Reduction) -> list[str]:
    """Each axis of the map, with the columns that weigh most on it and the way that they run."""
    names = [step.variable.label for step in recipe.numbers]
    names += [f"{step.variable.label} {level}" for step in recipe.categories for level in step.variable.levels]
    return [
        directed_title(f"PC{axis + 1} ({percent(share)})", names, projection.axes[:, axis], len(recipe.numbers))
        for axis, share in enumerate(projection.shares)
    ]


def _component_plane(segments: Segmentation) -> _MapView:
    projection, held = segments.map, sum(segments.map.shares)
    caption = (
        f"Similar rows lie close together. The two axes carry {percent(held)} of the variation"
        f"{'' if held > 0.99 else ', so segments that overlap here may differ in other ways'}."
    )
    points, titles = projection.transform(segments.matrix[:_CENTRE_ROWS]), axis_titles(segments.recipe, projection)
    return _MapView(points, titles, "Rows on the first two principal components", caption)


def _column_plane(segments: Segmentation) -> _MapView:
    """The two columns in their own units."""
    recipe, records = segments.recipe, segments.prepared.sample.records
    matrix, columns, titles, log_axes, has_gaps = segments.matrix[:_CENTRE_ROWS], [], [], "", False
    for channel, variable in zip("xy", recipe.variables, strict=True):
        place, values = recipe.column_slices()[variable.name].start, records.values[variable.name][: len(matrix)]
        step, has_gaps = recipe.numbers[place], has_gaps or bool(np.isnan(values).any())
        columns.append(np.where(np.isnan(values), step.unscaled(matrix[:, place]), values))
        is_logged = step.log_shift is not None and 0 < 20 * columns[-1].min() < columns[-1].max()
        log_axes += channel if is_logged else ""
        titles.append(variable.label + (" (log scale)" if is_logged else ""))
    caption = "The axes are the two columns, in their own units." + (
        " A gap is drawn at its estimate." if has_gaps else ""
    )
    return _MapView(np.column_stack(columns), titles, "Rows on the two columns", caption, log_axes)


def map_section(segments: Segmentation) -> Section:
    prepared, recipe, shown = segments.prepared, segments.recipe, slice(MAP_ROWS)
    telling = {feature.variable.name: feature.variable for feature in segments.telling_features(4 * _HOVER_COLUMNS)}
    names = prepared.sample.row_names(shown)
    hover = {prepared.roles.id or "Row": names}
    for variable in list(telling.values())[:_HOVER_COLUMNS]:
        label = variable.label if variable.role == "date" else variable.name
        hover[label] = prepared.sample.first_as_text(variable, MAP_ROWS)
    has_two_columns = len(recipe.numbers) == 2 and not recipe.categories and not recipe.centred
    plane = _column_plane(segments) if has_two_columns else _component_plane(segments)
    labels, is_log = segments.labels[: len(plane.points)], np.array([channel in plane.log_axes for channel in "xy"])
    centres = group_means(np.log(plane.points, out=plane.points.copy(), where=is_log), labels, segments.k, None)
    np.exp(centres, out=centres, where=is_log)
    centres[np.bincount(labels, minlength=segments.k) == 0] = np.nan
    points, caption, width = plane.points[shown], plane.caption, 0
    axes, layers, frame = charts.map_axes(plane.titles, plane.log_axes), [], None
    # Among thousands of customers a name says nothing, and nor does a serial number anywhere.
    has_names = prepared.roles.id and not all(str(name).isdecimal() for name in names)
    if has_names and (prepared.n_rows <= MOST_TRIED or prepared.table.meaning.periods):
        dots, badges = points.tolist(), centres[~np.isnan(centres[:, 0])].tolist()
        frame = MapFrame.around([*dots, *badges], one_scale=False, log_axes=plane.log_axes)
        named, panel = np.arange(len(dots)), PanelIndex.of(prepared.sample.head(MAP_ROWS))
        if panel:  # one unit's periods would crowd out the other units
            named, names = named[panel.periods == panel.periods.max()], unit_names(prepared.sample, shown)
        texts = row_labels(frame, points[named].tolist(), [names[i] for i in named])
        boxes = place_labels(frame, texts, dots, badges)
        axes, layers, width = frame.axes(plane.titles), label_layers(frame, texts, boxes), MAP_WIDTH
        caption += f" Names mark the rows of {panel.labels[-1]}." if panel else naming_caption(boxes, len(dots))
    caption += " Point at a row for its details, or click a name to single out its segment."
    if len(segments.labels) > MAP_ROWS:
        caption += f" A random sample of {figure(MAP_ROWS)} rows is drawn."
    marks = charts.segment_marks(points, labels[shown], centres, segments.names, hover)
    spec = chart(460, encoding=axes, layer=marks)
    if frame:
        spec = frame.chart(layer=[{"encoding": axes, "layer": marks}, *layers])
    return Section("map", "The map", [Chart("map", plane.heading, caption, spec, least_width=width)])
