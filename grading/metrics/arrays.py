"""Lets a kernel run on any array of the array API standard, on whichever device holds it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from functools import wraps
from typing import Any, TypeAlias

import numpy as np
from array_api_compat import array_namespace

# The standard has no static types yet.
Array: TypeAlias = Any
Namespace: TypeAlias = Any


def namespace_of(*arrays: Array) -> Namespace:
    # NumPy follows the standard itself, and its wrapper is slow to import in every fresh sandbox.
    if all(isinstance(array, np.ndarray) for array in arrays):
        return np
    return array_namespace(*arrays)


@dataclass
class Placement:
    """A device of some array library."""

    xp: Namespace
    device: Any
    arrays_moved: int = 0

    def move(self, value: Any) -> Any:
        if isinstance(value, tuple):  # A named tuple of arrays.
            return type(value)(*map(self.move, value))
        if not isinstance(value, np.ndarray):
            return value
        self.arrays_moved += 1
        # A writable copy, since Polars lends read-only memory, which PyTorch does not take.
        return self.xp.asarray(np.array(value, dtype=np.float64, order="C"), device=self.device)


_placement: ContextVar[Placement | None] = ContextVar("placement", default=None)


@contextmanager
def placed_on(placement: Placement) -> Iterator[Placement]:
    token = _placement.set(placement)
    try:
        yield placement
    finally:
        _placement.reset(token)


def is_on_device() -> bool:
    return _placement.get() is not None


def heavy(kernel: Callable[..., float]) -> Callable[..., float]:
    """Marks a kernel that is worth moving: within `placed_on`, it gets its arrays on that device."""

    @wraps(kernel)
    def run(*arrays: Any) -> float:
        placement = _placement.get()
        return kernel(*(map(placement.move, arrays) if placement else arrays))

    return run
