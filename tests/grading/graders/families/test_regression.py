import polars as pl
import pytest

from tests.support.frames import invalid, scored, vector, verdict_of, with_first_cell

CHAMPS, VACCINE = "champs-scalar-coupling", "stanford-covid-vaccine"


def couplings(*constants, types="aab"):
    return {"id": [1, 2, 3], "type": list(types), "scalar_coupling_constant": list(map(float, constants))}


def test_coupling_types_come_from_the_answers_and_weigh_alike():
    assert verdict_of(CHAMPS, couplings(1, 7, 0.25, types="xyz"), couplings(0, 0, 0)) == scored(0.0)


@pytest.mark.parametrize("constants", [(1, 1, 0), (1.7e308, 1.7e308, 1)], ids=["one exact type", "overflow"])
def test_a_coupling_score_must_be_finite(constants):
    assert verdict_of(CHAMPS, couplings(*constants), couplings(0, 0, 0)) == invalid(
        "The score (Mean log MAE by coupling type) is not a finite number: "
        "these predictions make it overflow, or leave it undefined."
    )


def test_taxi_keys_are_text_and_fares_may_be_negative():
    keys = ["2011-08-18 00:35:00.0000001", "2011-08-18 00:35:00.00000010"]
    answers, submission = {"key": keys, "fare_amount": [-3, 9]}, {"key": keys[::-1], "fare_amount": [7, -5]}

    assert verdict_of("new-york-city-taxi-fare-prediction", submission, answers) == scored(2.0)


@pytest.mark.parametrize(("value", "score"), [(0.99, None), (1, 49.0), (100, 50.0), (100.01, None)])
def test_pawpularity_runs_from_1_to_100(value, score):
    answers = {"Id": ["a"], "Pawpularity": [50]}

    assert (
        verdict_of("petfinder-pawpularity-score", answers | {"Pawpularity": [value]}, answers).score == score
    )


def test_the_vaccines_rows_are_scored_by_keep_and_not_by_position():
    answers = vector(VACCINE, "answers").with_columns(keep=pl.col("id_seqpos").str.ends_with("_100"))
    submission = answers.with_columns(reactivity=pl.lit(3), deg_pH10=pl.lit("x"), deg_50C=None)

    assert verdict_of(VACCINE, with_first_cell(submission, "deg_Mg_50C", "x"), answers) == scored(1.0)
