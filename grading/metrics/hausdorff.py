"""The exact Hausdorff distance between two sets of voxels, found on their ranges.

The search keeps a lower bound, and the part of one set that may still lie farther than that from the other.
It measures one voxel of that part against the whole other set, which may raise the bound. It then strikes out
whatever is within the bound of two witnesses: the one that was nearest, and the one that lies the same way
from each remaining one. Nearby shapes yield to the second and distant ones to the first, so a scan of ten
million voxels takes a few dozen rounds.
"""

import math
import random
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from grading.metrics.pixel_ranges import PixelRanges
from grading.metrics.spans import Integers, ranges

_SLOW_PROGRESS = 0.75


class Volume(NamedTuple):
    """Voxels are numbered down each column, then across each slice. Every side has length 1."""

    slices: int
    width: int
    height: int


@dataclass(frozen=True, slots=True)
class _Segments:
    """Ranges cut at the ends of their columns. `top` and `bottom` are both inside."""

    z: Integers
    x: Integers
    top: Integers
    bottom: Integers

    @classmethod
    def of(cls, voxels: PixelRanges, volume: Volume) -> Self:
        first_columns = voxels.starts // volume.height
        counts = (voxels.ends - 1) // volume.height - first_columns + 1
        columns = ranges(first_columns, counts)
        origins = columns * volume.height
        top = np.maximum(np.repeat(voxels.starts, counts) - origins, 0)
        bottom = np.minimum(np.repeat(voxels.ends, counts) - origins, volume.height) - 1
        z, x = np.divmod(columns, volume.width)
        return cls(z, x, top, bottom)

    def __len__(self) -> int:
        return len(self.z)

    def __getitem__(self, index: Integers | int) -> Self:
        return type(self)(self.z[index], self.x[index], self.top[index], self.bottom[index])


def hausdorff_distance(first: PixelRanges, second: PixelRanges, volume: Volume) -> float:
    """The Hausdorff distance between two sets of voxels. Each must be merged and not empty."""
    ours, theirs = _Segments.of(first, volume), _Segments.of(second, volume)
    squared = _Target(theirs, volume).farthest(ours, at_least=0)
    squared = _Target(ours, volume).farthest(theirs, at_least=squared)
    return math.sqrt(squared) / math.prod(volume)


class _Target:
    """The set that distances are measured to. They are squared, in a unit that makes them all integers."""

    def __init__(self, segments: _Segments, volume: Volume) -> None:
        self._segments, self._volume = segments, volume
        self._z_step, self._x_step, self._y_step = (math.prod(volume) // side for side in volume)
        tops, bottoms = (self._place(segments.z, segments.x, y) for y in (segments.top, segments.bottom))
        self._watersheds = (bottoms[:-1] + tops[1:]) // 2

    def farthest(self, rest: _Segments, at_least: int) -> int:
        # Chance decides only how soon the search ends. It keeps an unlucky order from being the rule.
        rng = random.Random(0)  # noqa: S311
        bound = at_least
        while len(rest):
            probe = rest[rng.randrange(len(rest))]
            y = probe.top + (probe.bottom - probe.top) * rng.randrange(3) // 2
            gaps = np.minimum(np.maximum(y, self._segments.top), self._segments.bottom) - y
            distances = self._between_columns(self._segments, probe) + (gaps * self._y_step) ** 2
            index = int(distances.argmin())
            nearest, bound = self._segments[index], max(bound, int(distances[index]))
            before = len(rest)
            moved = self._place(
                rest.z + (nearest.z - probe.z), rest.x + (nearest.x - probe.x), (rest.top + rest.bottom) // 2
            )
            rest = self._out_of_reach(rest, self._segments[np.searchsorted(self._watersheds, moved)], bound)
            # Only this witness is sure to strike out the probe, but for nearby shapes it strikes little else.
            if len(rest) > _SLOW_PROGRESS * before:
                rest = self._out_of_reach(rest, nearest, bound)
        return bound

    def _place(self, z: Integers, x: Integers, y: Integers) -> Integers:
        """Map voxels to a line, spacing columns so that a voxel's nearest segment is in its own column."""
        return (z * self._volume.width + x) * (2 * self._volume.height) + y

    def _between_columns(self, first: _Segments, second: _Segments) -> Integers:
        return ((first.z - second.z) * self._z_step) ** 2 + ((first.x - second.x) * self._x_step) ** 2

    def _out_of_reach(self, segments: _Segments, witnesses: _Segments, bound: int) -> _Segments:
        """What is left of each segment, above and below the stretch that is within `bound` of its witness."""
        room = bound - self._between_columns(segments, witnesses)
        slack = np.sqrt(np.maximum(room, 0)).astype(np.int64) // self._y_step
        is_reached = room >= 0
        upper_bottom = np.where(
            is_reached, np.minimum(segments.bottom, witnesses.top - slack - 1), segments.bottom
        )
        lower_top = np.maximum(segments.top, witnesses.bottom + slack + 1)
        upper = np.flatnonzero(segments.top <= upper_bottom)
        lower = np.flatnonzero(is_reached & (lower_top <= segments.bottom))
        both = np.concatenate((upper, lower))
        return _Segments(
            segments.z[both],
            segments.x[both],
            np.concatenate((segments.top[upper], lower_top[lower])),
            np.concatenate((upper_bottom[upper], segments.bottom[lower])),
        )
