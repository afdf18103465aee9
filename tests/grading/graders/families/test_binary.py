import polars as pl
import pytest

from grading.graders.families.binary import GRADERS
from grading.verdicts import Outcome
from tests.support.frames import invalid, scored, vector, verdict_of, with_first_cell

BREAST = "rsna-breast-cancer-detection"
UNBOUNDED = {"alaska2-image-steganalysis", BREAST}
NUMERIC_IDS = {
    "dogs-vs-cats-redux-kernels-edition",
    "mlsp-2013-birds",
    "rsna-miccai-brain-tumor-radiogenomic-classification",
    "tabular-playground-series-may-2022",
}


@pytest.mark.parametrize("competition", GRADERS)
def test_true_and_false_score_as_1_and_0_beside_an_extra_column(competition):
    good, is_yes = vector(competition), pl.col(*GRADERS[competition].targets).cast(float) > 0.5

    digits = verdict_of(competition, good.with_columns(is_yes.cast(int)))

    assert verdict_of(competition, good.with_columns(is_yes, note=pl.lit("x"))) == scored(digits.score)


@pytest.mark.parametrize("competition", GRADERS)
@pytest.mark.parametrize("cell", ["-0.001", "1.001", "inf"])
def test_only_two_competitions_take_any_finite_number(competition, cell):
    submission = with_first_cell(vector(competition), *GRADERS[competition].targets, cell)

    is_scored = verdict_of(competition, submission).outcome == Outcome.SCORED

    assert is_scored == (competition in UNBOUNDED and cell != "inf")


@pytest.mark.parametrize("competition", GRADERS)
def test_only_a_numeric_id_may_gain_a_leading_zero(competition):
    (column,) = GRADERS[competition].ids
    padded = vector(competition).with_columns(pl.format("0{}", column).alias(column))

    assert (verdict_of(competition, padded).outcome == Outcome.SCORED) == (competition in NUMERIC_IDS)


def test_repeated_comments_pair_in_order_of_appearance():
    answers = {"Insult": [1, 0, 0], "Comment": ['"a"', '"b"', '"a"']}
    submission = {"Comment": ['"b"', '"a"', '"a"'], "Insult": [0.5, 0.9, 0.1]}

    assert verdict_of("detecting-insults-in-social-commentary", submission, answers) == scored(1.0)


def test_cancer_predictions_may_be_negative_but_not_all_of_them():
    def verdict(*values):
        ids = {"prediction_id": ["1_L", "1_R"]}
        return verdict_of(BREAST, ids | {"cancer": values}, ids | {"cancer": [1, 0]})

    assert verdict(-1, 0) == scored(0.0)
    assert verdict(7, -1) == scored(1.0)
    assert verdict(-1, -2) == invalid("Every value in column 'cancer' is negative; expected probabilities.")
