"""Angles between points on a sphere, in radians. Coordinates may lie outside their usual ranges."""

from typing import NamedTuple

from grading.metrics.arrays import Array, heavy, namespace_of


class Directions(NamedTuple):
    azimuth: Array
    zenith: Array


class Places(NamedTuple):
    latitude: Array
    longitude: Array


def angular_errors(truth: Directions, predicted: Directions) -> Array:
    """Angles by the haversine formula, written in the tangents of half angles.

    NumPy vectorises the tangent, but not the sine or the cosine. Azimuths are not subtracted, which would
    lose the digits of large ones.
    """
    xp = namespace_of(*truth, *predicted)
    u, v, s, t = (
        xp.tan(0.5 * angles) for angles in (truth.azimuth, predicted.azimuth, truth.zenith, predicted.zenith)
    )
    across, down, product = xp.square(u - v), xp.square(s - t), s * t
    haversine = across / (across + xp.square(1 + u * v))
    haversine *= 4 * product
    haversine += down
    haversine /= down + xp.square(1 + product)
    return _from_haversine(haversine)


@heavy
def total_angular_error(truth: Directions, predicted: Directions) -> float:
    return float(namespace_of(*truth).sum(angular_errors(truth, predicted)))


def haversine_angles(truth: Places, predicted: Places) -> Array:
    """Angles by the haversine formula, which unlike an arc cosine stays exact for very close places."""
    xp = namespace_of(*truth, *predicted)
    north = xp.square(xp.sin((predicted.latitude - truth.latitude) / 2))
    east = xp.square(xp.sin((predicted.longitude - truth.longitude) / 2))
    return _from_haversine(north + xp.cos(truth.latitude) * xp.cos(predicted.latitude) * east)


def _from_haversine(haversine: Array) -> Array:
    xp = namespace_of(haversine)
    return 2 * xp.asin(xp.sqrt(xp.clip(haversine, 0.0, 1.0)))
