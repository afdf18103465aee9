import polars as pl
import pytest

from grading.answers import InvalidLabels
from grading.verdicts import Outcome
from tests.support.frames import invalid, scored, vector, verdict_of

HMS, LMSYS, DOGS = (
    "hms-harmful-brain-activity-classification",
    "lmsys-chatbot-arena",
    "dog-breed-identification",
)


def thirds(third):
    return {"id": [1], "winner_model_a": [third], "winner_model_b": [third], "winner_tie": [third]}


def test_the_chatbot_sum_rule_is_named_with_the_row_and_its_sum():
    answers = thirds(0) | {"winner_tie": [1]}

    assert verdict_of(LMSYS, thirds(0.3333333), answers) == scored(1.09861)
    assert verdict_of(LMSYS, thirds(0.333333), answers) == invalid(
        "Rows are not rescaled, so each one's sum, rounded to 6 decimal places, must be 1. "
        "Not so in 1 row: line 2 (0.999999)."
    )


@pytest.mark.parametrize(
    ("competition", "tolerated", "refused"),
    [(LMSYS, 4.9e-7, 5.1e-7), (HMS, 4.9e-6, 5.1e-6), (DOGS, 1.09e-5, 1.11e-5)],
)
@pytest.mark.parametrize("sign", [1, -1])
def test_each_competition_has_its_own_tolerance_for_a_sum(competition, tolerated, refused, sign):
    sample = vector(competition, "sample_submission")
    _, first, second, *others = sample.columns

    def outcome(excess):
        values = {first: 0.5, second: 0.5 + sign * excess} | dict.fromkeys(others, 0)
        return verdict_of(competition, sample.with_columns(**values)).outcome

    assert (outcome(tolerated), outcome(refused)) == (Outcome.SCORED, Outcome.INVALID)


@pytest.mark.parametrize(
    ("competition", "cell", "is_tolerated"),
    [(DOGS, "7", True), (LMSYS, "7", True), (HMS, "7", False), (HMS, "0.0", True), (HMS, "", True)],
)
def test_an_extra_column_is_no_part_of_the_sum(competition, cell, is_tolerated):
    good = vector(competition)

    verdict = verdict_of(competition, good.with_columns(extra=pl.lit(cell)))

    assert verdict.score == (verdict_of(competition, good).score if is_tolerated else None)


def test_answers_with_a_row_of_no_votes_are_refused():
    answers = vector(HMS, "answers").head(1).with_columns(pl.col("^.*_vote$").str.replace(r"\d+", "0"))

    with pytest.raises(InvalidLabels, match="at least one vote"):
        verdict_of(HMS, vector(HMS), answers)
