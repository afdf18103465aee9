import pytest

from tests.support.one_column import grade_cells, invalid, scored

GESTURES = "multi-modal-gesture-recognition"


@pytest.mark.parametrize(
    ("predicted", "distance"), [(" ", 3), (" abc\r\n", 3), ("bac", 2), ("ab😀", 1), ("1.50", 4), ("NA ", 3)]
)
def test_a_sentence_is_taken_exactly_as_written(predicted, distance):
    assert grade_cells("billion-word-imputation", ["abc"], [predicted]) == scored(distance)


def test_a_missing_molecule_is_the_letters_nan():
    assert grade_cells("bms-molecular-translation", ["InChI"] * 2, ["", "<NA>"]) == scored(4.0)


def test_missing_tokens_are_all_alike():
    truth, predicted = ["", "null", "na", "1"], ["NA", "", "", "1.0"]

    assert grade_cells("text-normalization-challenge-english-language", truth, predicted) == scored(0.5)


@pytest.mark.parametrize(
    ("predicted", "edits"),
    [("\t+01\xa0 012 3 4\n", 0), ("", 4), (" ", 4), ("1 2 3 4", 1), ("-1 12 3 4", 1), (f"1 12 3 {9**99}", 1)],
)
def test_gestures_are_compared_as_whole_integers(predicted, edits):
    assert grade_cells(GESTURES, ["1 12 3 4"], [predicted]) == scored(edits / 4)


def test_a_gesture_must_be_written_as_an_integer():
    assert grade_cells(GESTURES, ["1"] * 5, ["1 4.0", "1,2", "[1", "nan", "1-2"]) == invalid(
        "Column 'Sequence' must hold integers separated by spaces, such as '4 17 2', or nothing. "
        "Not so in 5 rows: line 2 ('1 4.0'), line 3 ('1,2'), line 4 ('[1'), line 5 ('nan'), line 6 ('1-2')."
    )
