import numpy as np
import pytest
from scipy import stats

from grading.metrics.correlations import pearson, spearman


@pytest.mark.parametrize(("ours", "scipys"), [(pearson, stats.pearsonr), (spearman, stats.spearmanr)])
def test_correlations_agree_with_scipy_despite_ties(ours, scipys, rng, to_array):
    truth = rng.integers(5, size=300) / 4
    predicted = rng.normal(truth * rng.choice([-1, 1])).round(1)

    assert ours(to_array(truth), to_array(predicted)) == pytest.approx(
        scipys(truth, predicted).statistic, rel=1e-12
    )


@pytest.mark.parametrize(("scale", "offset"), [(4e307, 0), (5e-324, 0), (1, 2.0**50)])
def test_pearson_is_blind_to_any_scale_and_offset(scale, offset, to_array):
    truth, predicted = np.array([1.0, 2, 3, 4]), np.array([1.0, 3, 2, 4]) * scale + offset

    assert pearson(to_array(truth), to_array(predicted)) == pytest.approx(0.8, rel=1e-12)
