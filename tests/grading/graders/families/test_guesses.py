import pytest

from grading.engine import InvalidLabels, max_submission_bytes
from grading.graders import grader_for
from tests.support.one_column import grade_cells, invalid, scored

FASHION, HOTELS = "h-and-m-personalized-fashion-recommendations", "hotel-id-2021-fgvc8"


@pytest.mark.parametrize("competition", [FASHION, HOTELS])
@pytest.mark.parametrize(
    ("predicted", "score"),
    [
        ([" 007 ", "+8"], 1.0),
        (["007", 9**99], 0.5),
        (["7", ""], 0.0),
        (["7", "NA"], 0.0),
        (["7", "8.0"], 0.0),
        (["7", "8e0"], 0.0),
        (["007", "9 8"], 0.25),
        ([" 7", "eight"], 0.25),
        (["", "8 9"], 0.5),
        (["7", " "], 0.5),
    ],
)
def test_a_column_of_single_numbers_is_read_as_numbers(competition, predicted, score):
    assert grade_cells(competition, [7, 8], predicted) == scored(score)


@pytest.mark.parametrize(("unscored", "score"), [("9", 1.0), ("9 10", 0.0), ("", 0.0)])
def test_unscored_customers_count_in_how_the_column_is_read(unscored, score):
    assert grade_cells(FASHION, [7], ["007", unscored]) == scored(score)


def test_whales_are_always_text():
    assert grade_cells("whale-categorization-playground", [7, 8, 9], ["7", "08", ""]) == scored(0.33333)


def test_absent_customers_are_neither_named_nor_counted():
    assert grade_cells(FASHION, [7, 8, 9], ["7"]) == invalid(
        "The file lacks ids in column 'customer_id'. Which are scored is secret, "
        "so give a row for every id of the sample submission."
    )


def test_a_row_for_every_customer_is_within_the_size_limit():
    assert max_submission_bytes(grader_for(FASHION), answers_size=0) > 1_371_980 * (64 + 12 * 11 + 2)


def test_answers_must_have_a_label_in_every_row():
    with pytest.raises(InvalidLabels, match=r"at least one label\. Not so in 1 row: line 3\."):
        grade_cells(FASHION, [7, " "], [7, 8])
