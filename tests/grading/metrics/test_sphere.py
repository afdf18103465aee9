import math

import numpy as np
import pytest
from sklearn.metrics.pairwise import haversine_distances

from grading.metrics.sphere import Directions, Places, angular_errors, haversine_angles


def plain_angular_error(azimuth, zenith, other_azimuth, other_zenith):
    around = math.cos(azimuth) * math.cos(other_azimuth) + math.sin(azimuth) * math.sin(other_azimuth)
    cosine = math.sin(zenith) * math.sin(other_zenith) * around + math.cos(zenith) * math.cos(other_zenith)
    return math.acos(max(-1, min(cosine, 1)))


@pytest.mark.parametrize("spread", [1, 360, 1e300])
def test_angular_errors_agree_with_the_plain_formula_for_angles_of_any_size(rng, to_array, spread):
    angles = rng.normal(size=(4, 50)) * [[2], [2], [spread], [spread]]

    errors = angular_errors(Directions(*map(to_array, angles[:2])), Directions(*map(to_array, angles[2:])))

    assert list(map(float, errors)) == pytest.approx(list(map(plain_angular_error, *angles)), abs=1e-11)


def test_rounding_leaves_equal_and_opposite_directions_defined(rng, to_array):
    azimuth, zenith = np.append(rng.uniform(0, np.pi, (2, 50)), [[0, np.pi], [np.pi, 0]], axis=1)
    truth = Directions(to_array(azimuth), to_array(zenith))
    opposite = Directions(to_array(azimuth + np.pi), to_array(np.pi - zenith))

    assert list(map(float, angular_errors(truth, truth))) == pytest.approx([0] * 52, abs=1e-7)
    assert list(map(float, angular_errors(truth, opposite))) == pytest.approx([np.pi] * 52, abs=1e-7)


@pytest.mark.parametrize("spread", [1e-8, 1])
def test_haversine_angles_agree_with_scikit_learn_near_and_far(rng, to_array, spread):
    truth = rng.uniform(-1.5, 1.5, (2, 50))
    predicted = rng.normal(truth, spread)

    angles = haversine_angles(Places(*map(to_array, truth)), Places(*map(to_array, predicted)))

    expected = haversine_distances(truth.T, predicted.T).diagonal()
    assert list(map(float, angles)) == pytest.approx(expected, rel=1e-10, abs=0)


def test_a_place_named_from_beyond_the_pole_is_the_same_place(rng, to_array):
    latitude, longitude = rng.uniform(-1.5, 1.5, (2, 50))
    beyond = Places(to_array(np.pi - latitude), to_array(longitude + np.pi))

    angles = haversine_angles(Places(to_array(latitude), to_array(longitude)), beyond)

    assert list(map(float, angles)) == pytest.approx([0] * 50, abs=1e-7)
