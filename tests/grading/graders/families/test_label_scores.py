import polars as pl
import pytest

from grading.verdicts import Outcome
from tests.support.frames import scored, vector, verdict_of, with_first_cell

TOXIC, SOUNDS = "jigsaw-toxic-comment-classification-challenge", "freesound-audio-tagging-2019"
PLANTS, CATHETERS = "plant-pathology-2020-fgvc7", "ranzcr-clip-catheter-line-classification"


@pytest.mark.parametrize(
    ("competition", "is_allowed"), [(TOXIC, True), (PLANTS, True), (CATHETERS, True), (SOUNDS, False)]
)
def test_the_id_may_come_last_except_for_sounds(competition, is_allowed):
    good = vector(competition)

    verdict = verdict_of(competition, good.select(*good.columns[1:], good.columns[0]))

    assert verdict.score == (verdict_of(competition, good).score if is_allowed else None)


@pytest.mark.parametrize("competition", [TOXIC, SOUNDS, PLANTS])
def test_a_saved_index_is_refused(competition):
    assert verdict_of(competition, vector(competition).with_row_index("")).errors[0].endswith("index=False.")


@pytest.mark.parametrize("competition", [PLANTS, CATHETERS])
def test_columns_of_true_and_false_are_read_as_1_and_0(competition):
    perfect = vector(competition, "cases/perfect")

    words = perfect.with_columns(pl.col(perfect.columns[1:]).cast(float) > 0.5)

    assert verdict_of(competition, words) == scored(1.0)


def test_a_bad_cell_gets_the_same_reason_whether_or_not_its_comment_is_scored():
    answers = vector(TOXIC, "answers")
    verdicts = {
        verdict_of(TOXIC, with_first_cell(answers.sort("toxic", descending=scored_first), "threat", "inf"))
        for scored_first in (True, False)
    }

    assert [verdict.outcome for verdict in verdicts] == [Outcome.INVALID]


def test_a_clip_without_a_true_label_adds_nothing():
    answers = {"fname": ["a", "b"], "bark": [1, 0], "purr": [0, 0]}

    assert verdict_of(SOUNDS, answers | {"bark": [3, 9], "purr": [3, 1]}, answers) == scored(0.5)
