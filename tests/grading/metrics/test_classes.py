import polars as pl
import pytest
from sklearn.metrics import accuracy_score, f1_score

from grading.metrics.classes import accuracy, macro_f1


@pytest.mark.parametrize("dtype", [int, str])
def test_class_metrics_agree_with_scikit_learn_when_some_classes_are_on_one_side(rng, dtype):
    truth, predicted = rng.integers(0, 8, 200).astype(dtype), rng.integers(2, 11, 200).astype(dtype)
    series = pl.Series("truth", truth), pl.Series("predicted", predicted)

    assert accuracy(*series) == accuracy_score(truth, predicted)
    assert macro_f1(*series) == pytest.approx(f1_score(truth, predicted, average="macro"), rel=1e-12)
