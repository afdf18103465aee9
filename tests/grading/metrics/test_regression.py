import math

import pytest
from scipy import stats
from sklearn import metrics

from grading.metrics import regression


@pytest.mark.parametrize(
    "name", ["mean_absolute_error", "root_mean_squared_error", "root_mean_squared_log_error"]
)
def test_errors_agree_with_scikit_learn(name, rng, to_array):
    truth, predicted = rng.lognormal(sigma=3, size=(2, rng.integers(1, 500)))

    error = getattr(regression, name)(to_array(truth), to_array(predicted))

    assert error == pytest.approx(getattr(metrics, name)(truth, predicted), rel=1e-12)


def test_squared_errors_are_summed_over_several_slices(rng, to_array):
    truth, predicted = rng.normal(size=(2, 70_000))

    error = regression.root_mean_squared_error(to_array(truth), to_array(predicted))

    assert error == pytest.approx(metrics.root_mean_squared_error(truth, predicted), rel=1e-12)


def test_the_laplace_log_likelihood_agrees_with_scipy(rng, to_array):
    errors, deviations = rng.lognormal(size=(2, 300))
    expected = stats.laplace.logpdf(errors, scale=deviations / math.sqrt(2)).mean()

    likelihood = regression.laplace_log_likelihood(to_array(errors), to_array(deviations))

    assert likelihood == pytest.approx(expected, rel=1e-12)
