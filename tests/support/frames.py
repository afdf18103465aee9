"""Grades tables that a test builds in memory, through real CSV files."""

import tempfile
from pathlib import Path

import polars as pl

from grading.answers import Answers
from grading.engine import grade_against
from grading.graders import grader_for
from grading.verdicts import Outcome, Verdict

VECTORS = Path(__file__).parents[1] / "vectors"


def vector(competition, name="cases/good"):
    """One of a competition's vector files, with every cell as text."""
    return pl.read_csv(VECTORS / competition / f"{name}.csv", infer_schema=False)


def verdict_of(competition, submission, answers=None):
    """Takes frames or mappings of columns. The answers default to the vectors'."""
    grader = grader_for(competition)
    with tempfile.TemporaryDirectory() as folder:
        submission_path, answers_path = Path(folder, "submission"), Path(folder, "answers")
        pl.DataFrame(submission).write_csv(submission_path)
        pl.DataFrame(vector(competition, "answers") if answers is None else answers).write_csv(answers_path)
        return grade_against(grader, submission_path, Answers.read(grader, answers_path))


def with_first_cell(frame, column, text):
    return frame.with_columns(frame[column].clone().scatter(0, text))


def scored(score):
    return Verdict(Outcome.SCORED, score)


def invalid(*reasons):
    return Verdict(Outcome.INVALID, errors=reasons)
