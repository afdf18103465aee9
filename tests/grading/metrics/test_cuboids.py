import numpy as np
import pytest

from grading.metrics.cuboids import Cuboids, cuboid_iou
from tests.support.plain_detection import plain_cuboid_iou


def test_the_iou_agrees_with_shapely(rng):
    low, high = [2000, 900, 0, 0.5, 0.5, 1, -7], [2003, 903, 2, 5, 5, 3, 7]
    first, second = rng.uniform(low, high, (2, 200, 7))
    # Shared edges and corners, with right angles that are exact and that are not.
    for boxes in (first, second):
        boxes[100:] = np.ceil(boxes[100:])
        boxes[100:, 6] *= np.pi / 2

    overlaps = cuboid_iou(Cuboids(*first.T), Cuboids(*second.T))

    assert overlaps == pytest.approx(list(map(plain_cuboid_iou, first, second)), abs=1e-9)


def test_an_iou_on_a_threshold_is_exact():
    truth = np.array([[1024, 512, -16, 2, 7, 2, 0]] * 3, float)
    guesses = truth - [[0, 0, 0, 1, 0, 0, 0], [1, 0, 0, 0, 0, 0, 0], [0, 0, 0, 0, 0, 0, 0]]

    assert cuboid_iou(Cuboids(*guesses.T), Cuboids(*truth.T)).tolist() == [0.5, 0.75, 1]
