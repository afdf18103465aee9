import math

import numpy as np
import polars as pl
import pytest
from sklearn.metrics import accuracy_score, cohen_kappa_score, f1_score, matthews_corrcoef

from grading.metrics.classes import accuracy, macro_f1, matthews_correlation, quadratic_weighted_kappa


@pytest.mark.parametrize("dtype", [int, str])
def test_class_metrics_agree_with_scikit_learn_when_some_classes_are_on_one_side(rng, dtype):
    truth, predicted = rng.integers(0, 8, 200).astype(dtype), rng.integers(2, 11, 200).astype(dtype)
    series = pl.Series("truth", truth), pl.Series("predicted", predicted)

    assert accuracy(*series) == accuracy_score(truth, predicted)
    assert macro_f1(*series) == pytest.approx(f1_score(truth, predicted, average="macro"), rel=1e-12)


@pytest.mark.parametrize("classes", [[-1, 0, 1], [0, 1, 2**62], [False, True]])
def test_macro_f1_takes_classes_that_are_no_small_numbers(rng, classes):
    truth, predicted = rng.choice(classes, (2, 50))

    score = macro_f1(pl.Series(truth), pl.Series(predicted))

    assert score == pytest.approx(f1_score(truth, predicted, average="macro"), rel=1e-12)


@pytest.mark.parametrize("dtype", [int, float])
def test_kappa_and_matthews_agree_with_scikit_learn_when_classes_have_gaps(rng, dtype):
    truth = rng.choice([0, 1, 2, 5], 200).astype(dtype)
    predicted = np.where(rng.random(200) < 0.5, truth, rng.choice([-3, 1, 4, 40], 200))
    series = pl.Series("truth", truth), pl.Series("predicted", predicted)

    assert quadratic_weighted_kappa(*series) == pytest.approx(
        cohen_kappa_score(truth, predicted, weights="quadratic"), rel=1e-12
    )
    assert matthews_correlation(*series) == pytest.approx(matthews_corrcoef(truth, predicted), rel=1e-12)


def test_matthews_correlation_does_not_overflow_at_real_size():
    classes = pl.Series(np.arange(470_000) % 2)

    assert matthews_correlation(classes, 1 - classes) == -1


def test_kappa_of_a_single_class_is_undefined():
    assert math.isnan(quadratic_weighted_kappa(pl.Series([3, 3]), pl.Series([3, 3])))
