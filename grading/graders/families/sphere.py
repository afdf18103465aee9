"""Competitions that ask for a point on a sphere: a direction in the sky, or a place on Earth."""

import math
from collections.abc import Iterator
from itertools import chain

import numpy as np
import polars as pl

from grading.graders.grader import Grader, Metric, Rows
from grading.metrics.arrays import is_on_device
from grading.metrics.sphere import Directions, Places, haversine_angles, total_angular_error
from grading.tables.cells import NUMBER, SCORE, TEXT, WHOLE_NUMBER
from grading.tables.header import ExtraColumns

_EARTH_RADIUS_METRES = 6_371_000
_DEGREES = ("LatitudeDegrees", "LongitudeDegrees")
# Small enough for the kernel's temporary arrays to stay in the processor's cache.
_EVENTS_PER_BATCH = 10_000
# Polars is slower than NumPy to take a slice, so it gives several batches at a time.
_EVENTS_PER_SLICE = 20 * _EVENTS_PER_BATCH
_EVENTS_PER_DEVICE_BATCH = 2_000_000


def _total_angular_error(rows: Rows) -> float:
    size = _EVENTS_PER_DEVICE_BATCH if is_on_device() else _EVENTS_PER_BATCH
    totals = chain.from_iterable(
        map(total_angular_error, _directions(batch.truth, size), _directions(batch.predicted.frame, size))
        for batch in rows.batches(max(size, _EVENTS_PER_SLICE))
    )
    return math.fsum(totals)


def _directions(events: pl.DataFrame, size: int) -> Iterator[Directions]:
    azimuth, zenith = events["azimuth"].to_numpy(), events["zenith"].to_numpy()
    for start in range(0, events.height, size):
        yield Directions(azimuth[start : start + size], zenith[start : start + size])


def _mean_trip_error(rows: Rows) -> float:
    """Average the trips' errors. Each is the mean of the 50th and 95th percentiles of its distances."""
    metres = _EARTH_RADIUS_METRES * haversine_angles(_places(rows.truth), _places(rows.predicted.frame))
    median, tail = (pl.col("metres").quantile(share, interpolation="linear") for share in (0.5, 0.95))
    trips = rows.truth.select("tripId", metres=metres).group_by("tripId").agg((median + tail) / 2)
    return math.fsum(trips["metres"]) / trips.height


def _places(fixes: pl.DataFrame) -> Places:
    return Places(*(np.radians(fixes[name].to_numpy()) for name in _DEGREES))


GRADERS = {
    "icecube-neutrinos-in-deep-ice": Grader(
        task="Trace where a neutrino came from by the light it set off in the Antarctic ice.",
        metric=Metric.mean_of("Mean angular error", _total_angular_error),
        ids={"event_id": WHOLE_NUMBER},
        targets={"azimuth": NUMBER, "zenith": NUMBER},
        extra_columns=ExtraColumns.REFUSED,
        format_note="Angles are in radians.",
    ),
    "smartphone-decimeter-2022": Grader(
        task="Locate a phone through a drive from its raw satellite measurements.",
        metric=Metric("Mean of 50th and 95th percentile distance", _mean_trip_error),
        ids={"tripId": TEXT, "UnixTimeMillis": WHOLE_NUMBER},
        targets=dict.fromkeys(_DEGREES, SCORE),
        version=2,
    ),
}
