"""Grades lists of cells, for the competitions that have one id column and one target."""

import csv
import tempfile
from pathlib import Path

from grading.engine import grade, prepare_labels
from grading.graders import grader_for
from grading.verdicts import Outcome, Verdict


def grade_cells(competition, truth, predicted):
    """The rows are numbered from 0, so the first cell is on line 2."""
    grader = grader_for(competition)
    with tempfile.TemporaryDirectory() as folder:
        answers, labels, submission = (Path(folder, name) for name in ("answers", "labels", "submission"))
        write_rows(answers, grader.columns, enumerate(truth))
        write_rows(submission, grader.columns, enumerate(predicted))
        prepare_labels(grader, answers, labels)
        return grade(grader, submission, labels)


def write_rows(path, header, rows):
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([header, *rows])


def scored(score):
    return Verdict(Outcome.SCORED, score)


def invalid(*reasons):
    return Verdict(Outcome.INVALID, errors=reasons)
