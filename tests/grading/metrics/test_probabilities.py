import math

import numpy as np
import pytest
from sklearn.metrics import log_loss, roc_auc_score

from grading.metrics.probabilities import binary_log_loss, multiclass_log_loss, roc_auc


def test_roc_auc_agrees_with_scikit_learn_despite_ties(rng, to_array):
    truth = rng.integers(2, size=300)
    predicted = rng.normal(truth).round(rng.integers(3))

    assert roc_auc(to_array(truth), to_array(predicted)) == pytest.approx(
        roc_auc_score(truth, predicted), rel=1e-12
    )


def test_roc_auc_of_one_class_is_undefined(to_array):
    assert math.isnan(roc_auc(to_array([1, 1]), to_array([0.2, 0.7])))


def test_binary_log_loss_agrees_with_scikit_learn_even_at_0_and_1(rng, to_array):
    truth, predicted = rng.integers(2, size=300), rng.random(300).round(1)

    assert binary_log_loss(to_array(truth), to_array(predicted)) == pytest.approx(
        log_loss(truth, predicted), rel=1e-12
    )


def test_multiclass_log_loss_agrees_with_scikit_learn_even_at_0_and_1(rng, to_array):
    truth = np.eye(5, dtype=int)[rng.integers(5, size=300)]
    predicted = rng.multinomial(4, [0.2] * 5, size=300) / 4

    assert multiclass_log_loss(to_array(truth), to_array(predicted)) == pytest.approx(
        log_loss(truth, predicted), rel=1e-12
    )
