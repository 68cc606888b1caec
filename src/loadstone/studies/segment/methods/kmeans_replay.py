"""One plain k-means run, round by round, for the report's animation."""

from dataclasses import dataclass

import numpy as np

from loadstone.base.formatting import figure
from loadstone.base.words import count
from loadstone.blocks.rows import Array, Rows
from loadstone.findings.charts import MUTED, Spec, category, chart, data, number
from loadstone.numerics.distances import squared_distances
from loadstone.numerics.kmeans.lloyd import inertia_of, lloyd, nearest_centres
from loadstone.numerics.kmeans.search import KMeansRunner
from loadstone.numerics.matching import greedy_pairs
from loadstone.studies.segment.report.charts import centre_badges, map_axes, segment_colours

_STARTS = 16
_MOST_FRAMES = 14


@dataclass(frozen=True)
class Frame:
    centres: Array
    labels: Array | None  # None before any row is assigned
    caption: str


def replay(sample: Rows, final: Array, seed: int) -> list[Frame]:
    """Of several runs from random rows, the one that ends best; then the delivered centres."""
    k, random = len(final), np.random.default_rng(seed)
    table = KMeansRunner(sample.matrix, sample.each_weight())
    starts = [sample.take(random.choice(len(sample), k, replace=False)) for _ in range(_STARTS)]
    trail: list[Array] = []
    ended = lloyd(sample, min(starts, key=lambda start: round(table.single_run(start).inertia, 6)), 300, 0.0, trail)
    order = greedy_pairs(squared_distances(final, ended.centres))  # so that colours carry over

    frames = [Frame(trail[0][order], None, f"Start: {k} rows are picked at random as the first centres.")]
    last = len(trail) - 1
    spaced = np.geomspace(1, len(trail), _MOST_FRAMES).round().astype(int) - 1
    for index in range(len(trail)) if last < _MOST_FRAMES else np.unique(spaced):
        centres = trail[index][order]
        labels = nearest_centres(sample, centres)
        if index:
            moved = int((labels != nearest_centres(sample, trail[index - 1][order])).sum())
            action = f"each centre moves to the middle of its rows, and {count(moved, 'row')} then change centre"
            action = action if moved else "the centres move, no row changes centre, and the run ends"
        else:
            action = "every row joins its nearest centre"
        caption = f"Round {index + 1}: {action}. Inertia {figure(inertia_of(sample, centres, labels))}."
        frames.append(Frame(centres, labels, caption.replace("1 row then change ", "1 row then changes ")))
    caption = f"The segments delivered. Inertia {figure(inertia_of(sample, final))}."
    return [*frames, Frame(final, nearest_centres(sample, final), caption)]


def animation(points: Array, frames: list[Frame], centres: list[Array], titles: list[str]) -> Spec:
    """`centres` are the frames' centres on the map."""
    k = len(centres[0])
    history = np.array(
        [np.zeros(len(points), int) if f.labels is None else f.labels[: len(points)] + 1 for f in frames]
    )
    path = np.concatenate(centres)
    trails = data(
        x=path[:, 0],
        y=path[:, 1],
        segment=np.tile(np.arange(1, k + 1), len(frames)),
        step=np.repeat(range(len(frames)), k),
    )
    return chart(
        380,
        params=[{"name": "frame", "value": len(frames) - 1}],
        encoding=map_axes(titles),
        layer=[
            {
                "data": data(x=points[:, 0], y=points[:, 1], history=history.T.tolist()),
                "transform": [{"calculate": "datum.history[frame]", "as": "segment"}],
                "mark": {"type": "circle", "size": 34, "opacity": 0.65, "aria": False},
                "encoding": {"color": segment_colours(k)},
            },
            {
                "data": trails,
                "transform": [{"filter": "datum.step <= frame"}],
                "mark": {"type": "line", "color": MUTED, "strokeWidth": 1.5},
                "encoding": {"detail": category("segment"), "order": number("step")},
            },
            {"data": trails, "transform": [{"filter": "datum.step == frame"}], "layer": centre_badges(k, 11)},
        ],
    )
