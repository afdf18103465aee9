"""An array library that silently keeps only single precision, as a badly set up GPU might."""

import array_api_strict
import numpy as np
from array_api_strict import Device, ones, sum  # noqa: A004, F401


def asarray(values, device):
    return array_api_strict.asarray(values.astype(np.float32).astype(np.float64), device=device)
