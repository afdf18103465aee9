from tests.support.one_column import grade_cells, scored

CHAII = "chaii-hindi-and-tamil-question-answering"


def test_a_row_without_words_on_either_side_scores_nothing():
    assert grade_cells(CHAII, ["None", " ", "a"], ["None", "", "A"]) == scored(0.33333)


def test_only_a_whole_cell_is_a_missing_value_marker():
    assert grade_cells(CHAII, ["na", "na"], ["NA", "NA "]) == scored(0.5)
