from dataclasses import replace

import pytest

from grading.answers import Answers
from grading.catalog import mle_bench_catalog
from grading.engine import grade_against
from grading.graders import grader_for
from grading.tables import csv_file
from grading.tables.cells import Cells

HEADER = "event_id,azimuth,zenith\n"
ROWS = [f"{number},{number / 7},{number / 31}\n" for number in range(40)]
FILES = {
    "in order": ROWS,
    "the last two swapped": [*ROWS[:-2], ROWS[-1], ROWS[-2]],
    "cut short": ROWS[:-1],
    "one row too many": [*ROWS, "40,0,0\n"],
    "a row twice": [*ROWS, ROWS[-1]],
    "two bad cells": [*ROWS[:10], "10,x,0\n", *ROWS[11:-1], "39,0,\n"],
    "a bad cell after a wrong id": [*ROWS[:10], "99,0,0\n", *ROWS[11:-1], "39,0,\n"],
    "a row of separators": [*ROWS, ",,\n"],
    "blank lines": [f"{row}\n" for row in ROWS],
    "no rows": [],
}


@pytest.mark.parametrize("name", FILES)
def test_the_verdict_is_that_of_reading_the_whole_file_first(tmp_path, monkeypatch, name):
    monkeypatch.setattr(csv_file, "BLOCK_BYTES", 100)
    grader = grader_for("icecube-neutrinos-in-deep-ice")
    (tmp_path / "answers").write_text(HEADER + "".join(f"{number},1,2\n" for number in range(40)))
    (tmp_path / "submission").write_text(HEADER + "".join(FILES[name]))
    answers = Answers.read(grader, tmp_path / "answers")

    as_read, whole = (
        grade_against(
            replace(grader, metric=replace(grader.metric, **unused)), tmp_path / "submission", answers
        )
        for unused in ({"score": None} if name == "in order" else {}, {"total": None})
    )

    assert as_read == whole


def test_no_grader_that_scores_as_it_reads_has_a_rule_about_whole_columns():
    graders = [grader for grader in map(grader_for, mle_bench_catalog()) if grader.metric.total]

    assert graders
    for grader in graders:
        assert not grader.checks
        assert grader.scored_rows is None
        assert {type(kind).finish for kind in (grader.ids | grader.targets).values()} == {Cells.finish}
