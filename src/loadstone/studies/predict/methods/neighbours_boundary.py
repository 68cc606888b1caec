"""The decision boundary of neighbours on two axes, for several ks."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from loadstone.base.errors import OptionError
from loadstone.base.mentions import mention
from loadstone.base.words import fold, listing
from loadstone.blocks.rows import Array
from loadstone.findings.charts import INK, RAMP, Spec, category, chart, colour, data, distinct_labels, number
from loadstone.findings.model import Chart, Section
from loadstone.numerics.neighbours.index import NeighbourIndex
from loadstone.numerics.neighbours.votes import NeighbourPredictor
from loadstone.prepare.recipe import NumberStep
from loadstone.studies.predict import example
from loadstone.studies.predict.methods.neighbours_space import vote_predictions
from loadstone.studies.predict.methods.neighbours_tuning import CVResult
from loadstone.studies.predict.predictions import Decision
from loadstone.studies.predict.report.charts import AT_FRAME
from loadstone.studies.predict.task import PredictionTask
from loadstone.studies.predict.training import TrainingSet

_SAMPLE_ROWS, _DOTS, _MOST_CLASSES = 3_000, 800, 10
_GRID, _MARGIN, _MOST_AXES = (72, 48), 0.03, 4
_FLAT = 0.95  # of the field in one class
_KS = (1, 3, 9, 27, 79, 229)


class _Plane(NamedTuple):
    """Two coordinates for a sample of the training rows."""

    points: Array
    titles: list[str]
    steps: list[NumberStep]  # those that made the axes; none for components


@dataclass(frozen=True, kw_only=True)
class _BoundaryPlot:
    """What the chart shows. `cells` and `shades` hold positions in `legend`."""

    titles: list[str]
    edges: list[Array]  # of the grid, on each axis
    cells: Array  # frames x rows x columns
    first_frame: int
    points: Array
    shades: Array  # of the points
    legend: dict[str, str]  # a colour for each name
    true_boundary: Array | None  # its height at each edge of the first axis

    def spec(self) -> Spec:
        colours, names = list(self.legend.values()), distinct_labels(self.legend)
        xs, ys = self.edges
        runs = [
            {
                "frame": frame,
                "x": float(xs[start]),
                "to_x": float(xs[end]),
                "y": float(ys[row]),
                "to_y": float(ys[row + 1]),
                "shade": colours[line[start]],
            }
            for frame, lines in enumerate(self.cells)
            for row, line in enumerate(lines)
            for start, end in itertools.pairwise([0, *(np.flatnonzero(np.diff(line)) + 1), len(line)])
        ]
        position = {
            axis: number(
                axis,
                title,
                scale={"domain": [float(edges[0]), float(edges[-1])], "nice": False, "zero": False},
                axis={"grid": False, "tickCount": 6},
            )
            for axis, title, edges in zip("xy", self.titles, self.edges, strict=True)
        }
        stroke = category("name", scale={"domain": names, "range": colours}, legend={"orient": "bottom", "columns": 5})
        layers: list[Spec] = [
            {
                "data": {"values": runs},
                "transform": AT_FRAME,
                "mark": {"type": "rect", "opacity": 0.22, "aria": False},
                "encoding": {"x2": {"field": "to_x"}, "y2": {"field": "to_y"}, "fill": category("shade", scale=None)},
            },
            {
                "data": data(x=self.points[:, 0], y=self.points[:, 1], name=(names[shade] for shade in self.shades)),
                "mark": {"type": "point", "size": 14, "opacity": 0.85, "clip": True, "aria": False},
                "encoding": {"stroke": stroke},
            },
        ]
        if self.true_boundary is not None:
            dashed = {"type": "line", "color": INK, "strokeDash": [7, 5], "clip": True}
            layers.append({"data": data(x=xs, y=self.true_boundary), "mark": dashed})
        return chart(420, params=[{"name": "frame", "value": self.first_frame}], encoding=position, layer=layers)


def requested_axes(task: PredictionTask) -> list[str]:
    """The two columns that the user asked to plot, or none."""
    asked = task.options.plot
    if not asked or [fold(name) for name in asked] == ["components"]:
        return []
    names = task.prepared.table.require(asked, "plot")
    numbers = [variable.name for variable in task.prepared.variables if variable.role != "category"]
    if len(names) != 2 or not set(names) <= set(numbers):
        raise OptionError(
            f"{mention('plot')} takes 'components', or two of the number columns in use: {listing(numbers)}.", "plot"
        )
    return names


def _planes(training: TrainingSet) -> Iterator[_Plane]:
    """The columns asked for, or else pairs of the most relevant numbers, and then the first two components."""
    task, steps = training.task, {step.variable.name: step for step in training.recipe.numbers}
    if task.options.plot:
        names = requested_axes(task)
    elif task.is_example and set(example.AXES) <= set(steps):
        names = list(example.AXES)
    else:
        names = [name for name in training.ranked_columns if name in steps and not steps[name].is_flag][:_MOST_AXES]
    matrix, places = training.matrix[:_SAMPLE_ROWS], training.recipe.column_slices()
    for pair in itertools.combinations(names, 2):
        points = matrix[:, [places[name].start for name in pair]]
        yield _Plane(points, [steps[name].variable.label for name in pair], [steps[name] for name in pair])
    if len(task.prepared.variables) > 1:
        yield _Plane(training.components.first(2).transform(matrix), ["PC1", "PC2"], [])


def boundary_sections(training: TrainingSet, best: CVResult, k: int, decision: Decision) -> list[Section]:
    """The section on the decision boundary, on the first two axes that show one."""
    if len(training.task.target.classes) > _MOST_CLASSES:
        return []
    planes = (plane for plane in _planes(training) if np.ptp(plane.points, axis=0).all())
    return next(filter(None, (_sections_on(plane, training, best, k, decision) for plane in planes)), [])


def _sections_on(plane: _Plane, training: TrainingSet, best: CVResult, k: int, decision: Decision) -> list[Section]:
    target, points, y = training.task.target, plane.points, training.y[: len(plane.points)]
    ks = sorted({each for each in (*_KS, k) if each <= len(points) / 2 or each == min(k, len(points))})
    # The margin keeps a pile of rows at an axis's end in view.
    margins = _MARGIN * np.ptp(points, axis=0)
    edges = list(map(np.linspace, points.min(axis=0) - margins, points.max(axis=0) + margins, np.add(_GRID, 1)))
    centres = np.stack(np.meshgrid(*((ends[1:] + ends[:-1]) / 2 for ends in edges)), axis=-1).reshape(-1, 2)
    predictor = NeighbourPredictor(NeighbourIndex(points), y, len(target.classes) or None)
    votes = predictor.votes(centres, ks, [best.weighting])
    cells = np.array([decision.apply(vote_predictions(votes, k=i), target.positive).y_pred for i in range(len(ks))])
    first_frame = ks.index(k) if k in ks else len(ks) - 1
    if (
        target.classes
        and not training.task.options.plot
        and np.bincount(cells[first_frame]).max() > _FLAT * len(centres)
    ):
        return []
    if target.classes:
        shades, legend = y, {name: colour(i) for i, name in enumerate(target.classes)}
    else:
        cuts = np.unique(np.quantile(y, [0.2, 0.4, 0.6, 0.8]))
        cells, shades = np.searchsorted(cuts, cells), np.searchsorted(cuts, y)
        names = [*(f"up to {target.variable.show(cut)}" for cut in cuts), f"over {target.variable.show(cuts[-1])}"]
        # Padding keeps two cuts distinct where they round to the same text.
        legend = {name + " " * i: shade for i, (name, shade) in enumerate(zip(names, RAMP, strict=False))}
    if plane.steps:
        edges = [step.unscaled(ends) for step, ends in zip(plane.steps, edges, strict=True)]
        points = np.column_stack([step.unscaled(axis) for step, axis in zip(plane.steps, points.T, strict=True)])
    knows_truth = training.task.is_example and tuple(step.variable.name for step in plane.steps) == example.AXES
    plot = _BoundaryPlot(
        titles=plane.titles,
        edges=edges,
        cells=cells.reshape(len(ks), *_GRID[::-1]),
        first_frame=first_frame,
        points=points[:_DOTS],
        shades=shades[:_DOTS],
        legend=legend,
        true_boundary=example.boundary(edges[0]) if knows_truth else None,
    )
    caption = (
        "The shading is what neighbours on these two axes alone would predict, and the rings are training rows. "
        f"Choose other axes with {mention('plot')}."
    )
    if knows_truth:
        caption += " The dashed line is the Bayes boundary: the true rule behind this simulated table."
    frames = [f"k = {each} (the k in use)" if each == k else f"k = {each}" for each in ks]
    boundary = Chart(
        "boundary",
        "From ragged to smooth as k grows",
        caption,
        plot.spec(),
        frames=frames,
        first_frame=plot.first_frame,
    )
    return [Section("boundary", "The decision boundary", [boundary])]
