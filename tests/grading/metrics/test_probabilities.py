import math

import numpy as np
import pytest
from scipy.stats import entropy
from sklearn.metrics import (
    f1_score,
    label_ranking_average_precision_score,
    log_loss,
    roc_auc_score,
    roc_curve,
)

from grading.metrics.probabilities import (
    binary_log_loss,
    kl_divergence,
    label_weighted_ranking_precision,
    multiclass_log_loss,
    probabilistic_f1,
    roc_area_below,
    roc_auc,
    weighted_log_loss,
)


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


@pytest.mark.parametrize("height", [0.4, 1.0])
def test_the_area_below_a_height_agrees_with_cutting_scikit_learns_curve(rng, to_array, height):
    truth = rng.integers(2, size=300)
    predicted = rng.normal(truth).round(rng.integers(3))
    false_rates, true_rates, _ = roc_curve(truth, predicted, drop_intermediate=False)
    cut = np.searchsorted(true_rates, height)
    crossing = np.interp(height, true_rates[cut - 1 : cut + 1], false_rates[cut - 1 : cut + 1])
    area = np.trapezoid([*true_rates[:cut], height, height], [*false_rates[:cut], crossing, 1])

    assert roc_area_below(to_array(truth), to_array(predicted), height) == pytest.approx(area, rel=1e-12)


def test_probabilistic_f1_agrees_with_f1_over_rows_split_by_weight(rng, to_array):
    truth, predicted = rng.integers(2, size=300), rng.normal(0.5, size=300)
    yes = predicted.clip(0, 1)
    expected = f1_score([*truth, *truth], [1] * 300 + [0] * 300, sample_weight=[*yes, *(1 - yes)])

    assert probabilistic_f1(to_array(truth), to_array(predicted)) == pytest.approx(expected, rel=1e-12)


def test_probabilistic_f1_is_zero_when_nothing_is_found(to_array):
    assert probabilistic_f1(to_array([0, 0]), to_array([0.0, 0.0])) == 0


def test_ranking_precision_agrees_with_scikit_learn_despite_ties_and_rows_without_labels(rng, to_array):
    truth = (rng.random((60, 8)) < 0.2).astype(int)
    predicted = rng.normal(truth).round()
    expected = label_ranking_average_precision_score(truth, predicted, sample_weight=truth.sum(axis=1))

    precision = label_weighted_ranking_precision(to_array(truth), to_array(predicted))

    assert precision == pytest.approx(expected, rel=1e-12)


def test_weighted_log_loss_agrees_with_scikit_learn(rng, to_array):
    truth, (predicted, weights) = rng.integers(2, size=300), rng.random((2, 300))

    assert weighted_log_loss(*map(to_array, (truth, predicted, weights))) == pytest.approx(
        log_loss(truth, predicted, sample_weight=weights), rel=1e-12
    )


@pytest.mark.parametrize(("truth", "predicted", "loss"), [(1, 0.0, 34.538776), (0, 1.0, 34.539576)])
def test_weighted_log_loss_clips_before_it_subtracts(to_array, truth, predicted, loss):
    assert round(weighted_log_loss(to_array([truth]), to_array([predicted]), to_array([1.0])), 6) == loss


def test_kl_divergence_agrees_with_scipy(rng, to_array):
    votes = rng.multinomial(rng.integers(1, 9, size=200), [1 / 6] * 6)
    predicted = rng.dirichlet([1] * 6, size=200)

    assert kl_divergence(to_array(votes), to_array(predicted)) == pytest.approx(
        entropy(votes, predicted, axis=1).mean(), rel=1e-12
    )
