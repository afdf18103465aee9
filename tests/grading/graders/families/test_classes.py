import pytest

from tests.support.one_column import grade_cells, invalid, scored

NFL, INATURALIST = "nfl-player-contact-detection", "inaturalist-2019-fgvc6"


@pytest.mark.parametrize(
    "competition",
    [
        "cassava-leaf-disease-classification",
        "cdiscount-image-classification-challenge",
        "tabular-playground-series-dec-2021",
    ],
)
def test_any_whole_number_is_a_class(competition):
    truth, predicted = [1000010653, 1000010653, 0, 2, 3], ["1000010653.0", 1000010654, "-0", " 2 ", "1e30"]

    assert grade_cells(competition, truth, predicted) == scored(0.6)


def test_other_numbers_are_not_classes():
    assert grade_cells(
        "cassava-leaf-disease-classification", [1] * 5, [1, 1.5, "inf", "", "True"]
    ) == invalid(
        "Column 'label' must hold a whole number. "
        "Not so in 4 rows: line 3 ('1.5'), line 4 ('inf'), line 5 (empty), line 6 ('True')."
    )


@pytest.mark.parametrize(
    ("competition", "column", "number"),
    [
        ("herbarium-2021-fgvc8", "Predicted", "a number"),
        ("iwildcam-2019-fgvc6", "Category", "a number"),
        ("iwildcam-2020-fgvc7", "Category", "a whole number"),
        ("learning-agency-lab-automated-essay-scoring-2", "score", "a whole number"),
    ],
)
def test_some_competitions_refuse_a_class_beyond_64_bits(competition, column, number):
    assert grade_cells(competition, [1, 2], [1, "1e30"]) == invalid(
        f"Column {column!r} must hold {number} that fits 64 bits. Not so in 1 row: line 3 ('1e30')."
    )


def test_fractions_are_cut_towards_zero():
    assert grade_cells("herbarium-2020-fgvc7", [0, 3], [-0.9, 3.75]) == scored(1.0)


@pytest.mark.parametrize(("right", "score"), [(301, 0.94063), (307, 0.95937)])
def test_a_tie_is_rounded_by_its_binary_value(right, score):
    predicted = [1] * right + [2] * (320 - right)

    assert grade_cells("tabular-playground-series-dec-2021", [1] * 320, predicted) == scored(score)


def test_contact_may_be_true_and_false_but_only_throughout():
    assert grade_cells(NFL, [1, 0, 0], ["TRUE", "false", "False"]) == scored(1.0)
    assert grade_cells(NFL, [1, 0], [1, "False"]) == invalid(
        "Column 'contact' must hold a whole number. Not so in 1 row: line 3 ('False')."
    )


def test_negative_zero_is_not_a_class_of_its_own():
    assert grade_cells(NFL, [1, 0, 0], [1, "-0.0", 0]) == scored(1.0)


def test_only_the_first_species_is_read():
    assert grade_cells(INATURALIST, [7] * 5, ["\t+7 x", "007\xa01.5", "7\n", "8 7", "-7"]) == scored(0.4)


def test_the_first_species_must_be_written_as_an_integer():
    assert grade_cells(INATURALIST, [7] * 5, [" ", "7.0", "7,8", "7e0", 2**63]) == invalid(
        "Column 'predicted' must hold labels separated by spaces, the first a 64-bit integer without a "
        "decimal point. Not so in 5 rows: line 2 (' '), line 3 ('7.0'), line 4 ('7,8'), line 5 ('7e0'), "
        "line 6 ('9223372036854775808')."
    )


def test_a_spoken_word_is_missing_only_if_it_is_exactly_a_marker():
    speech = "tensorflow-speech-recognition-challenge"

    assert grade_cells(speech, ["no"] * 3, ["no", " NA", "none"]) == scored(0.33333)
    assert grade_cells(speech, ["no"] * 2, ["no", "None"]) == invalid(
        "Column 'label' must hold text that is neither empty nor a missing-value marker such as NA. "
        "Not so in 1 row: line 3 ('None')."
    )
