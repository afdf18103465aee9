"""Errors between two vectors of doubles."""

from grading.metrics.arrays import Array, namespace_of


def mean_absolute_error(truth: Array, predicted: Array) -> float:
    xp = namespace_of(truth, predicted)
    return float(xp.mean(xp.abs(predicted - truth)))


def root_mean_squared_error(truth: Array, predicted: Array) -> float:
    xp = namespace_of(truth, predicted)
    return float(xp.sqrt(xp.mean(xp.square(predicted - truth))))


def root_mean_squared_log_error(truth: Array, predicted: Array) -> float:
    xp = namespace_of(truth, predicted)
    return root_mean_squared_error(xp.log1p(truth), xp.log1p(predicted))
