import numpy as np
import polars as pl
import pytest
from scipy.stats import pmean
from sklearn.metrics import roc_auc_score

from grading.answers import InvalidLabels
from grading.graders.families.unintended_bias import IDENTITIES
from tests.support.frames import invalid, scored, vector, verdict_of

JIGSAW = "jigsaw-unintended-bias-in-toxicity-classification"


@pytest.mark.parametrize("seed", range(5))
def test_the_score_agrees_with_scikit_learns_aucs_of_thresholded_predictions(seed):
    rng = np.random.default_rng(seed)
    toxicity, *shares = rng.random((10, 400)).round(1)
    predicted = rng.normal(toxicity, 0.4).round(1)
    answers = {"id": range(400), "toxicity": toxicity} | dict(zip(IDENTITIES, shares, strict=True))
    toxic, mentions = toxicity >= 0.5, np.array(shares) >= 0.5

    def auc(rows):
        return roc_auc_score(toxic[rows], predicted[rows] >= 0.5)

    means = [pmean(list(map(auc, sets)), -5) for sets in (mentions, mentions != toxic, mentions == toxic)]

    verdict = verdict_of(JIGSAW, {"id": range(400), "prediction": predicted}, answers)

    assert verdict == scored(round(float(np.mean([auc(slice(None)), *means])), 5))


def test_predictions_may_be_named_toxicity_and_be_true_or_false():
    good = vector(JIGSAW)

    words = good.select("id", toxicity=pl.col("prediction").cast(float) >= 0.5)

    assert verdict_of(JIGSAW, words) == scored(verdict_of(JIGSAW, good).score)
    assert verdict_of(JIGSAW, good.with_columns(toxicity=1)) == invalid(
        "The header has both 'prediction' and 'toxicity'; expected only one."
    )


def test_answers_that_leave_an_auc_undefined_are_refused():
    with pytest.raises(InvalidLabels, match="both with and without 'jewish'"):
        verdict_of(JIGSAW, vector(JIGSAW), vector(JIGSAW, "answers").with_columns(jewish=None))
