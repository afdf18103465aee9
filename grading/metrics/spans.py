"""Cuts uneven work into parts of bounded size."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

Integers = NDArray[np.int64]
Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]


def spans(sizes: Integers, budget: int) -> Iterator[slice]:
    """Consecutive slices whose sizes add up to at most `budget`. A larger item gets a slice to itself."""
    totals = np.cumsum(sizes)
    start = 0
    while start < len(sizes):
        spent = totals[start] - sizes[start]
        stop = max(int(np.searchsorted(totals, spent + budget, side="right")), start + 1)
        yield slice(start, stop)
        start = stop


def ranges(starts: Integers, counts: Integers) -> Integers:
    """`range(start, start + count)` for each pair, joined."""
    offsets = np.cumsum(counts) - counts
    return np.repeat(starts - offsets, counts) + np.arange(counts.sum())
