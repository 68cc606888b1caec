import itertools

import numpy as np
import pytest

from loadstone.findings.labels import EXTREMES, MapFrame, MapLabel, place_labels, row_labels


def placed(n):
    dots = np.random.default_rng(n).normal(size=(n, 2)).tolist()
    frame = MapFrame.around(dots, one_scale=True)
    labels = row_labels(frame, dots, [f"Country {number}" for number in range(n)])
    return frame, dots, labels, place_labels(frame, labels, dots)


@pytest.mark.parametrize("n", [1, 30, 200, 1500])
def test_labels_stay_in_the_frame_and_cover_no_label_or_dot(n):
    frame, dots, _, boxes = placed(n)
    boxes = [box for box in boxes if box]
    assert boxes
    assert not any(a.overlaps(b) for a, b in itertools.combinations(boxes, 2))
    assert all(0 <= box.left < box.right <= frame.width and 0 <= box.bottom < box.top <= frame.height for box in boxes)
    pixels = [frame.to_pixels(*dot) for dot in dots]
    assert not any(box.nearest(point) == point for box in boxes for point in pixels)


def test_all_are_named_when_they_fit_and_otherwise_the_extremes():
    assert all(placed(30)[3])
    _, _, labels, _ = placed(1500)
    assert len(labels) == EXTREMES
    assert min(np.hypot(label.x, label.y) for label in labels) > 2.5


def test_key_labels_on_one_spot_all_find_a_place():
    frame = MapFrame((-1, 1), (-1, 1))
    assert all(place_labels(frame, [MapLabel(0, 0, f"Attribute {i}", is_key=True) for i in range(20)], [(0, 0)]))


def test_one_scale_makes_distances_true():
    frame = MapFrame.around([(0, 0), (100, 1)], one_scale=True)
    assert np.subtract(frame.to_pixels(1, 1), frame.to_pixels(0, 0)) == pytest.approx([6.24, 6.24])
