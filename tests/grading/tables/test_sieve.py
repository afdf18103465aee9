import polars as pl
import pytest

from grading.tables import csv_file as csv_module
from grading.tables.cells import NUMBER, TEXT
from grading.tables.header import ColumnSpec
from grading.tables.reasons import InvalidTable
from grading.tables.sieve import read_expected_rows
from grading.tables.text_buffers import buffers_of

ROWS = [f"id-{number},{number}{' and a long text' * 5}" for number in range(5000)]


@pytest.fixture
def sift(csv_file, monkeypatch):
    monkeypatch.setattr(csv_module, "BLOCK_BYTES", 100_000)

    def read(rows, expected, cells=TEXT):
        file, spec = csv_file("\n".join(["id,p", *rows])), ColumnSpec({"id": TEXT, "p": cells})
        return read_expected_rows(file, spec, pl.DataFrame({"id": expected}), max_rows=10_000)

    return read


def test_expected_rows_are_kept_with_their_lines_and_few_others_are(sift):
    expected = {f"id-{number}": number + 3 for number in range(0, 5000, 100)}

    table = sift(["", *ROWS], list(expected))

    assert expected.items() <= dict(zip(table["id"], table.lines, strict=True)).items()
    assert len(table) < 500


def test_the_other_rows_texts_are_not_held(sift):
    table = sift(ROWS, [f"id-{number}" for number in range(0, 5000, 100)])

    assert sum(map(len, buffers_of(table["p"]))) < sum(map(len, ROWS)) / 5


def test_a_repeat_among_the_other_ids_calls_for_the_whole_file(sift):
    assert sift([*ROWS, ROWS[1]], ["id-0"]) is None


def test_a_faulty_cell_in_another_row_is_refused(sift):
    with pytest.raises(InvalidTable, match=r"line 3 \('x'\)"):
        sift(["a,1", "b,x"], ["a"], NUMBER)
