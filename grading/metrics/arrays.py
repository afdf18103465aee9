"""Lets a kernel run on any array of the array API standard, on whichever device holds it."""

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
