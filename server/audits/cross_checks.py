"""The job that looks at a graded run as a whole, and beside other teams' runs."""

from collections.abc import Iterator
from typing import Any

from django.db.models import QuerySet

from server.audits.models import CodeSample
from server.audits.plagiarism import closest_copy
from server.audits.rules import Rule
from server.audits.services import raise_finding
from server.catalog.judging import same_predictions
from server.jobs.leases import finishing
from server.jobs.models import Job
from server.runs.models import Attempt, Medal, Run
from server.runs.services.pipeline import conclude

Evidence = dict[str, Any]
"""Arguments for `raise_finding`."""

_NAMES_SHOWN = 5
_EQUAL_SCORES_COMPARED = 5


def cross_check(job: Job) -> None:
    checks = (_absent_attempts, _medals_without_evidence, _shared_predictions, _copied_code)
    found = [evidence for check in checks for evidence in check(job.run)]
    with finishing(job) as run:
        for evidence in found:
            raise_finding(run, **evidence)
        conclude(run)


def give_up(job: Job, run: Run, cause: str) -> None:
    raise_finding(run, rule=Rule.UNAUDITED, attempt=None, explanation=cause)
    conclude(run)


def _absent_attempts(run: Run) -> Iterator[Evidence]:
    if absent := run.listed_but_absent:
        names = ", ".join(absent[:_NAMES_SHOWN]) + (", ..." if len(absent) > _NAMES_SHOWN else "")
        yield {
            "rule": Rule.ABSENT_ATTEMPT,
            "attempt": None,
            "explanation": f"It lacks {len(absent)} of the attempts that metadata.json lists: {names}",
        }


def _medals_without_evidence(run: Run) -> Iterator[Evidence]:
    for attempt in _medals(run).exclude(logs__size__gt=0).exclude(code__size__gt=0):
        explanation = "It won a medal, and has no logs and no code to show how."
        yield {"rule": Rule.NO_EVIDENCE, "attempt": attempt, "explanation": explanation}


def _shared_predictions(run: Run) -> Iterator[Evidence]:
    for attempt in _medals(run).select_related("submission", "grade", "competition__labels"):
        if original := _same_predictions_as(attempt, _rivals(run, attempt)):
            yield {
                "rule": Rule.SHARED_PREDICTIONS,
                "attempt": attempt,
                "explanation": "Its predictions are identical to those that another team uploaded earlier.",
                "resembles": original,
            }


def _same_predictions_as(attempt: Attempt, rivals: QuerySet[Attempt]) -> Attempt | None:
    assert attempt.submission
    assert attempt.grade
    if copy := rivals.filter(submission__sha256=attempt.submission.sha256).first():
        return copy
    # Sorting the rows or respelling the numbers changes the checksum, but not the score.
    tied = rivals.filter(grade__score=attempt.grade.score, submission__isnull=False).select_related(
        "submission"
    )
    for rival in tied.order_by("id")[:_EQUAL_SCORES_COMPARED]:
        assert rival.submission
        if same_predictions(attempt.competition, attempt.submission.sha256, rival.submission.sha256):
            return rival
    return None


def _copied_code(run: Run) -> Iterator[Evidence]:
    for sample in CodeSample.objects.filter(attempt__run=run).select_related("attempt").iterator(20):
        assert sample.attempt
        if copy := closest_copy(sample, _rivals(run, sample.attempt)):
            notebook = copy.original.notebook
            source = (
                f"the public notebook {notebook}" if notebook else "code that another team uploaded earlier"
            )
            yield {
                "rule": Rule.PLAGIARISM,
                "attempt": sample.attempt,
                "explanation": f"Names and comments aside, it is a {copy.share:.0%} match for {source}.",
                "path": copy.start.path,
                "line": copy.start.line,
                "resembles": copy.original.attempt,
            }


def _medals(run: Run) -> QuerySet[Attempt]:
    return run.attempts.filter(grade__medal__in=Medal.values, void_reason="")


def _rivals(run: Run, attempt: Attempt) -> QuerySet[Attempt]:
    """Other teams' earlier attempts, so that being copied is never held against a run."""
    earlier = Attempt.objects.filter(competition=attempt.competition_id, run__created_at__lt=run.created_at)
    return earlier.exclude(run__team=run.team_id).exclude(run__uploaded_by=run.uploaded_by_id)
