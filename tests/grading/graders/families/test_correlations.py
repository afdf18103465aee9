import polars as pl

from tests.support.frames import invalid, scored, vector, verdict_of

PATENTS, QUEST = "us-patent-phrase-to-phrase-matching", "google-quest-challenge"


def test_constant_predictions_are_told_that_they_have_no_correlation():
    assert verdict_of(PATENTS, vector(PATENTS).with_columns(score=pl.lit(0.1))) == invalid(
        "Column 'score' has the same value in every row. Constant predictions have no correlation."
    )


def test_only_identical_doubles_tie():
    answers = {"qa_id": [1, 2, 3], "helpful": ["0.3", "0.30000000000000004", "1"]}

    assert verdict_of(QUEST, answers | {"helpful": ["-1", "0.0", "5"]}, answers) == scored(1.0)
    assert verdict_of(QUEST, answers | {"helpful": ["-0.0", "0.0", "5"]}, answers) == scored(0.86603)
