"""Grades one competition's files in this process. A fault of ours becomes an `error` verdict."""

import logging
from collections.abc import Sequence
from pathlib import Path

from polars.exceptions import PanicException

from grading.answers import Answers, InvalidLabels
from grading.engine import grade_against
from grading.graders import grader_for
from grading.verdicts import Outcome, Verdict

logger = logging.getLogger(__name__)

# All are caught, so that one file's trouble never loses the other files' results.
ANY_FAULT = (Exception, PanicException)


def grade_submissions(competition: str, submissions: Sequence[Path], path: Path) -> list[Verdict]:
    """Grade each submission, reading the answers at `path` only once."""
    try:
        if not path.is_file():
            return [_no_labels(competition, path)] * len(submissions)
        answers = Answers.read(grader_for(competition), path)
    except ANY_FAULT as error:
        return [failure(error, path)] * len(submissions)
    return [_grade(competition, submission, answers) for submission in submissions]


def _grade(competition: str, submission: Path, answers: Answers) -> Verdict:
    try:
        return grade_against(grader_for(competition), submission, answers)
    except ANY_FAULT as error:
        return failure(error, submission)


def _no_labels(competition: str, path: Path) -> Verdict:
    reason = f"There are no answers at {path}. Run `mlebench prepare -c {competition}`, or give --data-dir."
    return Verdict(Outcome.NO_LABELS, errors=(reason,))


def failure(error: BaseException, path: Path) -> Verdict:
    if isinstance(error, InvalidLabels):
        reason = f"The prepared data is faulty, so prepare it again. {error}"
    elif isinstance(error, OSError):
        reason = f"{error.filename or path} cannot be read: {error.strerror or error}."
    else:
        logger.error("Medalboard failed on %s", path, exc_info=error)
        reason = f"Medalboard failed on {path} with {type(error).__name__}. This is not the file's fault."
    return Verdict(Outcome.ERROR, errors=(reason,))
