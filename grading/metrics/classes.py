"""Metrics of one predicted class for each row. Classes may be numbers, text or booleans."""

import math

import numpy as np
import polars as pl
from numpy.typing import NDArray


def accuracy(truth: pl.Series, predicted: pl.Series) -> float:
    return int((truth == predicted).sum()) / len(truth)


def macro_f1(truth: pl.Series, predicted: pl.Series) -> float:
    """The mean F1 over the classes that occur on either side."""
    true, guessed = _codes(truth, predicted)
    mentions = np.bincount(np.concatenate([true, guessed]))
    right = np.bincount(true[true == guessed], minlength=len(mentions))
    occurs = mentions > 0
    return math.fsum(2 * right[occurs] / mentions[occurs]) / int(np.count_nonzero(occurs))


def matthews_correlation(truth: pl.Series, predicted: pl.Series) -> float:
    """Matthews' correlation for any number of classes. 0 if either side is constant."""
    true_counts, predicted_counts = (
        np.bincount(side, minlength=2 * len(truth)) for side in _positions(truth, predicted)
    )
    # Python's integers, since the product under the root overflows 64 bits.
    rows, right = len(truth), int((truth == predicted).sum())
    covariance = right * rows - int(true_counts @ predicted_counts)
    variances = math.prod(rows**2 - int(counts @ counts) for counts in (true_counts, predicted_counts))
    return covariance / math.sqrt(variances) if variances else 0.0


def quadratic_weighted_kappa(truth: pl.Series, predicted: pl.Series) -> float:
    """Cohen's kappa, weighted by squared distance among the classes that occur. NaN if only one does."""
    true, guessed = (side.astype(np.float64) for side in _positions(truth, predicted))
    observed = len(truth) * np.square(true - guessed).sum()
    # The sum of (i - j)² over every pairing of two rows, expanded so that it needs no confusion matrix.
    by_chance = len(truth) * (np.square(true) + np.square(guessed)).sum() - 2 * true.sum() * guessed.sum()
    return float(1 - observed / by_chance) if by_chance else math.nan


def _codes(truth: pl.Series, predicted: pl.Series) -> list[NDArray[np.uint32]]:
    """Both sides, with a small number for each class. Most classes are such numbers already."""
    if truth.dtype.is_integer() and predicted.dtype.is_integer():
        sides = [truth.to_numpy(), predicted.to_numpy()]
        if all(side.min() >= 0 and side.max() < len(side) for side in sides):
            return sides
    return _positions(truth, predicted)


def _positions(truth: pl.Series, predicted: pl.Series) -> list[NDArray[np.uint32]]:
    """Both sides, with each class replaced by its position among all that occur, in ascending order."""
    classes = pl.concat([truth.unique(), predicted.unique()]).unique().sort()
    return [classes.search_sorted(side).to_numpy() for side in (truth, predicted)]
