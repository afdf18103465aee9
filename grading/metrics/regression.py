"""Errors between two vectors of doubles."""

import math

from grading.metrics.arrays import Array, heavy, is_on_device, namespace_of

_ROWS_IN_CACHE = 2**15


@heavy
def mean_absolute_error(truth: Array, predicted: Array) -> float:
    xp = namespace_of(truth, predicted)
    return float(xp.mean(xp.abs(predicted - truth)))


@heavy
def root_mean_squared_error(truth: Array, predicted: Array) -> float:
    xp = namespace_of(truth, predicted)
    rows = truth.shape[0]
    step = rows if is_on_device() else _ROWS_IN_CACHE
    parts = (slice(start, min(start + step, rows)) for start in range(0, rows, step))
    return math.sqrt(sum(float(xp.sum(xp.square(predicted[part] - truth[part]))) for part in parts) / rows)


@heavy
def root_mean_squared_log_error(truth: Array, predicted: Array) -> float:
    xp = namespace_of(truth, predicted)
    return root_mean_squared_error(xp.log1p(truth), xp.log1p(predicted))


def laplace_log_likelihood(errors: Array, deviations: Array) -> float:
    """The mean log density of absolute errors, each under a Laplace law with its own standard deviation."""
    xp = namespace_of(errors, deviations)
    # The logarithm is split so that no finite deviation overflows.
    return -float(xp.mean(math.sqrt(2) * errors / deviations + xp.log(deviations))) - math.log(2) / 2
