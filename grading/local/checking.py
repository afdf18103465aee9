"""Checks one competition's file in this process, and gives no score."""

from pathlib import Path

from grading.engine import check_against_sample
from grading.graders import grader_for
from grading.labels import answers_file, sample_file
from grading.local.judging import ANY_FAULT, failure, grade_submissions
from grading.verdicts import Outcome, Verdict


def check_submission(competition: str, submission: Path, data_dir: Path) -> Verdict:
    """Check a file against the answers, or without them the sample submission. The verdict has no score."""
    if not (answers := answers_file(competition, data_dir)).is_file():
        return _check_without_answers(competition, submission, data_dir)
    verdict = grade_submissions(competition, [submission], answers)[0]
    return Verdict(verdict.outcome, errors=verdict.errors)


def _check_without_answers(competition: str, submission: Path, data_dir: Path) -> Verdict:
    """Check a file against the sample submission. One with no fault gets the outcome `no_labels`."""
    try:
        reasons = check_against_sample(
            grader_for(competition), submission, sample_file(competition, data_dir)
        )
    except ANY_FAULT as error:
        return failure(error, submission)
    return Verdict(Outcome.INVALID, errors=reasons) if reasons else Verdict(Outcome.NO_LABELS)
