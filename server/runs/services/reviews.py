"""What people decide about a run: staff review it, and its team may withdraw it."""

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from server.accounts.models import User
from server.boards.models import PublishedResult
from server.errors import Conflict, stated
from server.replays.queries import earned_trust
from server.runs.models import Attempt, Event, Outcome, Review, Run, State, Track, Trust
from server.runs.permissions import is_member, require_member, require_staff
from server.runs.queries import approval_blockers
from server.runs.services.corrections import withdraw_superseded
from server.runs.services.grades import resume_grading
from server.runs.services.standing import refresh_standing
from server.runs.services.states import lock, log, move


@transaction.atomic
def review_run(
    run: Run, *, reviewer: User, decision: str, reason: str, seen_revision: int | None = None
) -> Review:
    """Approve, reject, or ask for changes. `seen_revision` guards against an edit made during the review."""
    require_staff(reviewer)
    run = lock(run)
    assert run.revision
    if objections := _objections(run, decision, seen_revision):
        raise Conflict(*objections)
    review = run.reviews.create(
        reviewer=reviewer,
        decision=decision,
        reason=stated(reason),
        revision=run.revision,
        own_run=is_member(reviewer, run),
    )
    if decision == Review.Decision.APPROVE:
        run.trust = earned_trust(run)
        run.published_at = timezone.now()
        withdraw_superseded(run)
        move(run, State.PUBLISHED, reason=review.reason, actor=reviewer)
    elif decision == Review.Decision.REJECT:
        move(run, State.REJECTED, reason=review.reason, actor=reviewer)
    else:
        log(run, Event.Kind.CHANGES, reason=review.reason, actor=reviewer)
    return review


def _objections(run: Run, decision: str, seen_revision: int | None) -> list[str]:
    if decision == Review.Decision.REJECT:
        return [_("The run is already rejected.")] if run.state == State.REJECTED else []
    if decision == Review.Decision.REQUEST_CHANGES:
        is_final = run.is_public or run.is_closed
        return (
            [_("The manifest can be edited only until the run is published or closed.")] if is_final else []
        )
    objections = approval_blockers(run)
    if run.revision and seen_revision not in (None, run.revision.number):
        objections.append(_("The manifest has changed since you read it."))
    return objections


@transaction.atomic
def withdraw_run(run: Run, *, user: User, reason: str) -> Run:
    require_member(user, run)
    run = lock(run)
    move(run, State.WITHDRAWN, reason=stated(reason), actor=user)
    return run


@transaction.atomic
def attach_to_published_row(run: Run, result: PublishedResult, *, reviewer: User) -> Run:
    """Say that a reported run holds a self-reported row's reports. While published, it replaces that row."""
    require_staff(reviewer)
    run = lock(run)
    if run.trust != Trust.REPORTED or run.benchmark_id != result.benchmark_id or run.is_closed:
        raise Conflict(_("Only an open run of MLE-bench grading reports can replace a self-reported row."))
    if Run.objects.filter(replaces=result).exclude(id=run.id).exclude(state__in=Run.CLOSED).exists():
        raise Conflict(_("Another run already replaces that row."))
    if result.known_leakage and run.track != Track.OPEN:
        raise Conflict(_("That row has known leakage, which this run's manifest does not disclose."))
    run.replaces = result
    run.save(update_fields=["replaces"])
    log(run, Event.Kind.ATTACHMENT, reason=f"These are the grading reports of {result}.", actor=reviewer)
    refresh_standing(run, f"It replaced the self-reported row {result}.")
    return run


@transaction.atomic
def retry_attempt(attempt: Attempt, *, reviewer: User) -> None:
    require_staff(reviewer)
    run = _lock_stuck(attempt)
    log(run, Event.Kind.RETRY, reason=f"{attempt} is being graded again.", actor=reviewer)
    resume_grading(
        run, run.attempts.filter(id=attempt.id), reason=gettext_noop("An attempt is being graded again.")
    )


@transaction.atomic
def void_stuck_attempt(attempt: Attempt, *, reviewer: User, reason: str) -> None:
    """Count an attempt that we cannot grade as earning nothing, so that its run can go on."""
    require_staff(reviewer)
    reason = stated(reason)
    run = _lock_stuck(attempt)
    Attempt.objects.filter(id=attempt.id).update(void_reason=reason)
    log(run, Event.Kind.VOID, reason=f"{attempt}: {reason}", actor=reviewer)
    refresh_standing(run, f"{attempt} was voided.")


def _lock_stuck(attempt: Attempt) -> Run:
    run = lock(attempt.run)
    if run.is_closed:
        raise Conflict(_("The run is closed."))
    if not run.attempts.filter(id=attempt.id, grade__outcome=Outcome.ERROR, void_reason="").exists():
        raise Conflict(_("Only an attempt that is stuck in a grading error can be retried or voided."))
    return run
