import pytest

from grading.engine import InvalidLabels
from tests.support.one_column import grade_cells, invalid, scored

TRUTH = ["a b c", "01 1", "d"]


@pytest.mark.parametrize("batch_bytes", [1, 1000])
def test_swaps_are_pooled_over_the_notebooks(monkeypatch, batch_bytes):
    monkeypatch.setattr("grading.metrics.text_batches.BATCH_BYTES", batch_bytes)

    assert grade_cells("AI4Code", TRUTH, ["\ta\xa0 b c ", "1 01", "d"]) == scored(0.5)


@pytest.mark.parametrize(
    ("predicted", "demand", "rows"),
    [
        (
            ["a b", "01 1", "d d"],
            "as many cells as its notebook has in the sample submission",
            "2 rows: line 2 (2), line 4 (2)",
        ),
        (["a d B", "01 1", "a"], "only its own notebook's cells", "2 rows: line 2 ('d'), line 4 ('a')"),
        (["c c c", "01 1", "d"], "each cell only once", "1 row: line 2 ('c')"),
    ],
)
def test_an_order_must_rearrange_its_notebook(predicted, demand, rows):
    assert grade_cells("AI4Code", TRUTH, predicted) == invalid(
        f"Column 'cell_order' must list {demand}. Not so in {rows}."
    )


def test_answers_must_list_each_cell_once():
    with pytest.raises(InvalidLabels, match=r"each once\. Not so in 2 rows: line 2, line 4\."):
        grade_cells("AI4Code", ["a a", "b", " "], ["a", "b", "c"])
