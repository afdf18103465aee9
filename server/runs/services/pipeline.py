"""The order of a run's work: each attempt is graded and audited, then the run is cross-checked as a whole."""

from django.db.models import Exists, OuterRef, QuerySet
from django.utils.translation import gettext_noop

from grading.manifest import Manifest
from server.jobs.models import Job
from server.jobs.queue import enqueue
from server.runs.models import Attempt, Run, State, Trust
from server.runs.services.standing import refresh_standing
from server.runs.services.states import move

_PER_ATTEMPT = (Job.Kind.GRADE, Job.Kind.AUDIT)


def audited_budget(manifest: Manifest) -> dict[str, float | None]:
    return {"hours": manifest.budget.hours, "gpus": manifest.budget.gpus}


def start_audit(run: Run, attempts: QuerySet[Attempt]) -> None:
    """Crashed attempts are audited too: what they saw, their re-runs may have used."""
    has_logs = Exists(Attempt.logs.through.objects.filter(attempt=OuterRef("id")))
    has_code = Exists(Attempt.code.through.objects.filter(attempt=OuterRef("id")))
    enqueue(Job.Kind.AUDIT, run, list(attempts.filter(has_logs | has_code)))


def reopen(run: Run, *, reason: str) -> None:
    """There is more to do on a locked run. A published one stays published meanwhile."""
    if run.state == State.GRADED:
        move(run, State.GRADING, reason=reason)


def advance(run: Run) -> None:
    """Take a locked run to its next step, if it has finished this one."""
    active = run.jobs.filter(status__in=Job.ACTIVE)
    if active.filter(kind__in=_PER_ATTEMPT).exists():
        return
    if run.trust == Trust.REPORTED:  # Grading reports hold nothing to check.
        conclude(run)
    elif not active.filter(kind=Job.Kind.CROSS_CHECK, status=Job.Status.QUEUED).exists():
        enqueue(Job.Kind.CROSS_CHECK, run)


def conclude(run: Run) -> None:
    """Does nothing if work was added during the cross-check, as that leads to another."""
    if run.jobs.filter(status__in=Job.ACTIVE, kind__in=[*_PER_ATTEMPT, Job.Kind.CROSS_CHECK]).exists():
        return
    if run.state == State.GRADING:
        reported = gettext_noop("Every attempt has an outcome.")
        audited = gettext_noop("Every attempt has an outcome, and the audit is finished.")
        move(run, State.GRADED, reason=reported if run.trust == Trust.REPORTED else audited)
    elif run.standing and set(run.standing.grade_ids) != _counted_grades(run):
        refresh_standing(run, "More attempts were graded.")


def _counted_grades(run: Run) -> set[int | None]:
    return set(run.attempts.filter(superseded=False, void_reason="").values_list("grade", flat=True))
