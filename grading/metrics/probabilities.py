"""Metrics of predicted probabilities, or scores, against labels of 0 and 1."""

import math
import sys

from grading.metrics.arrays import Array, namespace_of

# The reference grader clips here, as scikit-learn does, where Kaggle clipped at 1e-15.
_CLIP = sys.float_info.epsilon


def roc_auc(truth: Array, predicted: Array) -> float:
    """The share of (positive, negative) pairs in the right order, a tie counting half. NaN without pairs."""
    xp = namespace_of(truth, predicted)
    positives = xp.sort(predicted[truth == 1], stable=False)
    negatives = xp.sort(predicted[truth != 1], stable=False)
    pairs: int = positives.shape[0] * negatives.shape[0]
    if not pairs:
        return math.nan
    beaten = int(xp.sum(xp.searchsorted(negatives, positives, side="left")))
    beaten_or_tied = int(xp.sum(xp.searchsorted(negatives, positives, side="right")))
    return (beaten + beaten_or_tied) / (2 * pairs)


def binary_log_loss(truth: Array, predicted: Array) -> float:
    xp = namespace_of(truth, predicted)
    return _mean_surprise(xp.where(truth == 1, predicted, 1 - predicted))


def multiclass_log_loss(truth: Array, predicted: Array) -> float:
    """Takes a column for each class, with `truth` one-hot. Rows are not rescaled."""
    return _mean_surprise(predicted[truth == 1])


def _mean_surprise(probabilities: Array) -> float:
    xp = namespace_of(probabilities)
    return -float(xp.mean(xp.log(xp.clip(probabilities, _CLIP, 1 - _CLIP))))
