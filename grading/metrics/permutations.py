"""Metrics of lists put in order."""

import math

import numpy as np
from numpy.typing import NDArray

# Few enough for the many passes over them to stay in the processor's cache.
_LISTS_PER_BATCH = 500


def pooled_kendall_tau(positions: NDArray[np.int64], sizes: NDArray[np.int64]) -> float:
    """Kendall's tau over the pairs within every list. NaN if there are none.

    `positions` holds the lists end to end. One of size n has the true positions 0 to n - 1, as predicted.
    """
    pairs = int(np.sum(sizes * (sizes - 1))) // 2
    cuts = np.arange(_LISTS_PER_BATCH, len(sizes), _LISTS_PER_BATCH)
    inversions = sum(map(_inversions, np.split(positions, np.cumsum(sizes)[cuts - 1]), np.split(sizes, cuts)))
    return 1 - 2 * inversions / pairs if pairs else math.nan


def _inversions(positions: NDArray[np.int64], sizes: NDArray[np.int64]) -> int:
    """Radix-sorts all lists at once, highest bit first, and counts the items that pass each other."""
    slots = np.arange(len(positions))
    list_starts = np.repeat(np.cumsum(sizes) - sizes, sizes)
    inversions = 0
    for bit in reversed(range(int(positions.max(initial=0)).bit_length())):
        # Items that agree in the higher bits are together by now, and those bits say where.
        group_starts = list_starts + (positions & -(2 << bit))
        is_high = (positions >> bit) & 1
        highs_before = np.cumsum(is_high) - is_high
        highs_before -= highs_before[group_starts]
        inversions += int(np.sum(highs_before * (1 - is_high)))
        destinations = np.where(is_high, group_starts + (1 << bit) + highs_before, slots - highs_before)
        moved = np.empty_like(positions)
        moved[destinations] = positions
        positions = moved
    return inversions
