"""Reads about runs. Who may see which run is in `permissions`."""

from dataclasses import dataclass

from django.db.models import Case, Count, Exists, F, OuterRef, Q, QuerySet, When
from django.template.defaultfilters import filesizeformat
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from server.audits.models import Finding, FindingStatus
from server.audits.queries import finding_blockers, has_new_medal_in_question
from server.catalog.models import Competition
from server.jobs.models import Queue
from server.jobs.queries import is_served, jobs_ahead_of, memory_lacking_for
from server.replays.queries import what_replays_wait_for
from server.runs.models import Attempt, Outcome, Review, Run, State, Track


@dataclass(frozen=True)
class Progress:
    total: int
    done: int
    outcomes: dict[str, int]


def progress_of(runs: list[Run]) -> dict[Run, Progress]:
    """How far each run's grading has come, in one query."""
    counts: dict[object, dict[str | None, int]] = {run.id: {} for run in runs}
    attempts = Attempt.objects.filter(run__in=runs, superseded=False).order_by()
    for run_id, outcome, count in attempts.values_list("run", "grade__outcome").annotate(count=Count("id")):
        counts[run_id][outcome] = count
    progress = {}
    for run in runs:
        outcomes = {outcome: counts[run.id].get(outcome, 0) for outcome in Outcome.values}
        progress[run] = Progress(sum(counts[run.id].values()), sum(outcomes.values()), outcomes)
    return progress


def attempts_of(run: Run) -> QuerySet[Attempt]:
    return run.attempts.select_related("competition", "submission", "grade__labels", "grade__thresholds")


def published_attempts(competition: Competition) -> QuerySet[Attempt]:
    """Every counted attempt of a published run on one competition, best first and voided ones last."""
    attempts = competition.attempts.filter(run__state=State.PUBLISHED, superseded=False)
    score = F("grade__score")
    best_first = score.asc(nulls_last=True) if competition.lower_is_better else score.desc(nulls_last=True)
    return attempts.select_related("run__revision", "grade__labels", "grade__thresholds").order_by(
        Case(When(void_reason="", then=0), default=1), best_first, "id"
    )


def review_queue() -> QuerySet[Run]:
    """Oldest first: runs that await a decision or soon will, and published ones that need a reviewer."""
    questioned = Exists(Finding.objects.filter(run=OuterRef("id"), status=FindingStatus.OPEN))
    stuck = Exists(Attempt.objects.filter(run=OuterRef("id"), grade__outcome=Outcome.ERROR, void_reason=""))
    waiting = Run.objects.filter(Q(published_at=None) | questioned | stuck).exclude(state__in=Run.CLOSED)
    return waiting.select_related("team", "benchmark", "revision").order_by("created_at")


def approval_blockers(run: Run) -> list[str]:
    """Why the run cannot be approved now. This is the whole rule for publication."""
    if run.is_closed or run.state == State.PUBLISHED:
        return [_("The run is already %(state)s.") % {"state": run.get_state_display().lower()}]
    return [*_unfinished_business(run), *finding_blockers(run)]


def requested_changes(run: Run) -> Review | None:
    """A reviewer's request that the team has not yet answered with a new revision."""
    return run.reviews.filter(decision=Review.Decision.REQUEST_CHANGES, revision=run.revision_id).last()


def _unfinished_business(run: Run) -> list[str]:
    blockers = []
    if run.state == State.GRADING and not run.attempts.filter(grade=None).exists():
        blockers.append(_("The audit is unfinished."))
    elif run.is_working:
        blockers.append(_("Grading is unfinished."))
    if stuck := _count(run, Outcome.ERROR):
        blockers.append(
            ngettext(
                "%(count)d attempt ended in a grading error. Retry it or void it.",
                "%(count)d attempts ended in a grading error. Retry them or void them.",
                stuck,
            )
            % {"count": stuck}
        )
    if run.state != State.RECEIVED and (missing := run.manifest.missing_for_publication()):
        blockers.append(
            _("The manifest is incomplete. It lacks: %(fields)s.") % {"fields": ", ".join(missing)}
        )
    if run.replaces and run.replaces.known_leakage and run.track != Track.OPEN:
        blockers.append(_("That row has known leakage, which this run's manifest does not disclose."))
    return blockers


def waiting_for(run: Run) -> list[str]:
    """What stands between the run and its next step, so that it is never stuck without a reason."""
    if run.is_closed:
        return []
    reasons = []
    ahead = jobs_ahead_of(run)
    if ahead is not None and not is_served(Queue.GRADING):
        reasons.append(_("No worker is online. Work starts as soon as one is."))
    elif ahead is not None and (needed := memory_lacking_for(run)):
        reasons.append(
            _("An attempt needs %(memory)s of memory, which no worker that is online has.")
            % {"memory": filesizeformat(needed)}
        )
    elif ahead:
        reasons.append(
            ngettext("%(count)d job is ahead in the queue.", "%(count)d jobs are ahead in the queue.", ahead)
            % {"count": ahead}
        )
    if unlabelled := _count(run, Outcome.NO_LABELS):
        reasons.append(
            ngettext(
                "%(count)d attempt waits for labels that this server has not imported.",
                "%(count)d attempts wait for labels that this server has not imported.",
                unlabelled,
            )
            % {"count": unlabelled}
        )
    if run.state == State.GRADED:
        reasons += _awaited_review(run)
    elif run.state == State.PUBLISHED:
        reasons += _unfinished_business(run)
        if has_new_medal_in_question(run):
            reasons += finding_blockers(run)
    if run.is_public or not run.benchmark.secret_labels:  # A sample would tell a team where it won medals.
        reasons += what_replays_wait_for(run)
    return reasons


def _awaited_review(run: Run) -> list[str]:
    reasons = _unfinished_business(run)
    if request := requested_changes(run):
        reasons.append(
            _("A reviewer asked for changes to the manifest: %(reason)s") % {"reason": request.reason}
        )
    if not run.benchmark.secret_labels:  # Which findings block would tell the team where it won medals.
        reasons += finding_blockers(run)
    return reasons or [_("The run waits for a reviewer.")]


def _count(run: Run, outcome: Outcome) -> int:
    return run.attempts.filter(grade__outcome=outcome, void_reason="").count()
