"""Gives attempts their grades."""

from django.db import transaction
from django.db.models import QuerySet
from django.utils.translation import gettext_noop

from grading.verdicts import Outcome, Verdict
from server.catalog.judging import judge
from server.catalog.models import LabelVersion
from server.jobs.leases import finishing
from server.jobs.models import Job
from server.jobs.queue import enqueue
from server.runs.models import Attempt, Grade, Run, State
from server.runs.services.pipeline import advance, reopen
from server.runs.services.states import lock


def start_grading(run: Run, attempts: QuerySet[Attempt]) -> None:
    """Queue attempts of a locked run. Those that need no sandbox get their grade at once."""
    # The largest go first, so that the run does not end with one core on a huge file and the rest idle.
    chosen = list(attempts.select_related("competition__thresholds").order_by("-submission__size", "id"))
    for attempt in chosen:
        verdict = _evident_verdict(attempt)
        attempt.grade = new_grade(attempt, verdict) if verdict else None
    Grade.objects.bulk_create([attempt.grade for attempt in chosen if attempt.grade])
    Attempt.objects.filter(id__in=[attempt.id for attempt in chosen]).update(grade=None)
    Attempt.objects.bulk_update([attempt for attempt in chosen if attempt.grade], ["grade"], batch_size=200)
    enqueue(Job.Kind.GRADE, run, [attempt for attempt in chosen if attempt.grade is None])


def resume_grading(run: Run, attempts: QuerySet[Attempt], *, reason: str) -> None:
    """Grade attempts that had no result."""
    reopen(run, reason=reason)
    start_grading(run, attempts)
    advance(run)


def grade_waiting_attempts() -> int:
    """Queue every attempt whose labels have arrived since it was found to have none."""
    waiting = Attempt.objects.filter(
        grade__outcome=Outcome.NO_LABELS,
        competition__labels__isnull=False,
        run__state__in=[State.GRADING, State.GRADED, State.PUBLISHED],
    )
    queued = 0
    for run in Run.objects.filter(id__in=waiting.values("run")):
        with transaction.atomic():
            locked = lock(run)
            if count := waiting.filter(run=locked).count():
                resume_grading(
                    locked, waiting.filter(run=locked), reason=gettext_noop("Labels were imported.")
                )
                queued += count
    return queued


def grade_attempt(job: Job) -> None:
    grade = graded_in_sandbox(job)
    with finishing(job) as run:
        _record(run, grade)


def graded_in_sandbox(job: Job) -> Grade:
    """An unsaved grade for the job's attempt, on the current labels, thresholds and grader."""
    attempt = Attempt.objects.select_related(
        "submission", "competition__labels", "competition__thresholds"
    ).get(jobs=job)
    labels = attempt.competition.labels
    assert labels
    assert attempt.submission
    verdict = judge(attempt.competition, labels, attempt.submission.sha256, attempt.submission.size)
    return new_grade(attempt, verdict, labels)


def give_up(job: Job, run: Run, cause: str) -> None:
    assert job.attempt
    _record(run, new_grade(job.attempt, Verdict(Outcome.ERROR, errors=(cause,))))


def _evident_verdict(attempt: Attempt) -> Verdict | None:
    if attempt.claim is not None:
        return _claimed_verdict(attempt.claim)
    if attempt.submission_id is None:
        return Verdict(Outcome.MISSING)
    if attempt.competition.labels_id is None:
        return Verdict(Outcome.NO_LABELS)
    return None


def _claimed_verdict(claim: dict[str, object]) -> Verdict:
    if isinstance(claim["score"], int | float):
        return Verdict(Outcome.SCORED, score=float(claim["score"]))
    if claim["submission_exists"]:
        return Verdict(Outcome.INVALID, errors=("The team's grading report gives this file no score.",))
    return Verdict(Outcome.MISSING)


def new_grade(attempt: Attempt, verdict: Verdict, labels: LabelVersion | None = None) -> Grade:
    competition = attempt.competition
    assert competition.thresholds
    award = competition.thresholds.award(verdict.score, lower_is_better=competition.lower_is_better)
    return Grade(
        attempt=attempt,
        outcome=verdict.outcome,
        score=verdict.score,
        medal=award.medal or "",
        above_median=award.above_median,
        errors=list(verdict.errors),
        score_if_repaired=verdict.score_if_repaired,
        labels=labels,
        thresholds=competition.thresholds,
        grader_version=competition.grader_version if labels else "",
        device=verdict.device if labels else "",
    )


def _record(run: Run, grade: Grade) -> None:
    grade.save()
    Attempt.objects.filter(id=grade.attempt_id).update(grade=grade)
    advance(run)
