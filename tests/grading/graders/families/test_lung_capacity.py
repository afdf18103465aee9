import pytest

from grading.answers import InvalidLabels
from tests.support.frames import scored, verdict_of

OSIC = "osic-pulmonary-fibrosis-progression"
IDS = {"Patient_Week": ["a_-3", "a_9", "a_10", "a_11", "a_100", "a_101", "b_-2"]}
ANSWERS = IDS | {"Patient": list("aaaaaab"), "FVC": [2000] * 5 + [None, 2000]}
BEST = -4.59507


def verdict(capacities=(2000,) * 7, confidence="70"):
    return verdict_of(OSIC, IDS | {"FVC": capacities, "Confidence": [confidence] * 7}, ANSWERS)


def test_only_the_last_three_visits_of_each_patient_count():
    counts = [verdict([2000 + (row == wrong) for row in range(7)]) != scored(BEST) for wrong in range(7)]

    assert counts == [False, False, True, True, True, False, True]


@pytest.mark.parametrize(
    ("confidence", "score"), [("", BEST), ("NA", BEST), ("-5", BEST), ("inf", None), ("sure", None)]
)
def test_a_confidence_is_finite_or_missing(confidence, score):
    assert verdict(confidence=confidence).score == score


def test_a_huge_confidence_cannot_reveal_a_scored_week_by_overflowing():
    assert verdict(confidence="1.7e308") == scored(-710.07341)


def test_answers_whose_ids_name_no_week_are_refused():
    with pytest.raises(InvalidLabels, match="must end in _ and a week"):
        verdict_of(OSIC, {}, {"Patient_Week": ["a"], "Patient": ["a"], "FVC": [2000]})
