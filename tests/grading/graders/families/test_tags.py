import pytest

from tests.support.one_column import grade_cells, invalid, scored

FACEBOOK, PLANTS = "facebook-recruiting-iii-keyword-extraction", "plant-pathology-2021-fgvc8"


def test_null_is_a_tag_only_beside_another():
    assert grade_cells(FACEBOOK, ["null java", "null"], ["null", "null java"]) == scored(0.0)
    assert grade_cells(FACEBOOK, ["null java", "null"], ["null c", "java"]) == scored(0.5)


def test_answers_without_any_tag_score_nothing():
    assert grade_cells(FACEBOOK, [""], ["java"]) == scored(0.0)


def test_more_text_than_memory_should_hold_is_refused(monkeypatch):
    monkeypatch.setattr("grading.tables.reader._MAX_TEXT_BYTES", 8)

    assert grade_cells(FACEBOOK, ["java"] * 3, ["java", "java", ""]) == scored(0.8)
    assert grade_cells(FACEBOOK, ["java"] * 3, ["java", "java", "c"]) == invalid(
        "The ids and predictions hold over 8 bytes of text."
    )


def test_attributes_are_compared_as_text():
    assert grade_cells("imet-2020-fgvc7", ["7"] * 3, ["07", "7.0", "7"]) == scored(0.5)


@pytest.mark.parametrize(
    ("predicted", "rows"),
    [
        (["0", " 1.5", "2e0"], "3 rows: line 2 ('0'), line 3 (' 1.5'), line 4 ('2e0')"),
        (["", "3", "NA"], "1 row: line 3 ('3')"),
        (["True", "", "FALSE"], "2 rows: line 2 ('True'), line 4 ('FALSE')"),
    ],
)
def test_diseases_must_be_named(predicted, rows):
    assert grade_cells(PLANTS, ["rust"] * 3, predicted) == invalid(
        "Column 'labels' must hold the names of classes, rather than only numbers or booleans. "
        f"Not so in {rows}."
    )


def test_numbers_among_names_are_merely_unknown():
    assert grade_cells(PLANTS, ["rust"] * 3, ["0", "True", "rust"]) == scored(0.5)
