"""Starts replays. `replaying` is the job that carries one out."""

import random
from collections.abc import Collection
from pathlib import Path

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from grading.replay.verdict import SAMPLE_SIZE
from server.accounts.models import User
from server.errors import Conflict, Refusal
from server.jobs.models import Job, Queue
from server.jobs.queue import cancel, enqueue
from server.replays.models import DataFolder, Placement, Replay, ReplayCause, ReplayState, Sample
from server.replays.queries import earned_trust, sample_verdicts, tally_for_the_board, tally_of
from server.replays.sources import needs_gpu, sources_of
from server.runs.models import Attempt, Outcome, Run, State, Trust
from server.runs.permissions import require_staff
from server.runs.services.standing import refresh_standing
from server.runs.services.states import lock


@transaction.atomic
def replay_attempts(
    run: Run, attempt_ids: Collection[int], *, user: User, device: str = Placement.AUTO
) -> list[Replay]:
    require_staff(user)
    run = _lock_replayable(run)
    attempts = list(run.attempts.filter(id__in=attempt_ids).select_related("grade"))
    if strangers := set(attempt_ids) - {attempt.id for attempt in attempts}:
        raise Refusal(_("The run has no attempt %(id)d.") % {"id": min(strangers)})
    for attempt in attempts:
        if not (attempt.grade and attempt.grade.outcome == Outcome.SCORED):
            raise Conflict(_("%(attempt)s has no score to compare a replay with.") % {"attempt": attempt})
    return _start(run, attempts, user, Placement(device))


@transaction.atomic
def replay_sample(run: Run, *, user: User, device: str = Placement.AUTO) -> list[Replay]:
    """Draw the run's sample and replay it. Once it is drawn, replay whatever in it has not matched."""
    require_staff(user)
    run = _lock_replayable(run)
    if not Sample.objects.filter(run=run).exists():
        _draw_sample(run, user)
    unmatched = [one for one, verdict in sample_verdicts(run).items() if verdict != ReplayState.MATCHED]
    attempts = run.attempts.filter(id__in=unmatched, grade__outcome=Outcome.SCORED).select_related("grade")
    return _start(run, list(attempts), user, Placement(device))


def conclude(replay: Replay, verdict: ReplayState, cause: str = "") -> None:
    replay.verdict, replay.cause, replay.finished_at = verdict, cause, timezone.now()
    replay.save()


def show_on_the_board(run: Run) -> None:
    """Give a locked run a new standing, if its replays have changed what the board says of it."""
    if not (run.state == State.PUBLISHED and (standing := run.standing)):
        return
    shown = (standing.trust, (standing.sample_matched, standing.sample_size))
    if shown != (earned_trust(run), tally_for_the_board(run)):
        tally = tally_of(run)
        refresh_standing(run, f"A replay finished. {tally.matched} of a sample of {tally.size} matched.")


def remember_data_folder(folder: Path) -> None:
    DataFolder.objects.update_or_create(path=str(folder.resolve()))


def _lock_replayable(run: Run) -> Run:
    run = lock(run)
    if run.is_closed:
        raise Conflict(_("The run is closed."))
    if run.trust == Trust.REPORTED:
        raise Conflict(_("A run of grading reports has no code to replay."))
    return run


def _draw_sample(run: Run, user: User) -> None:
    if run.is_working or run.attempts.filter(grade=None).exists():
        raise Conflict(_("Grading is unfinished, and the sample is drawn only once."))
    counted = run.attempts.filter(superseded=False, void_reason="")
    winners = list(counted.exclude(grade__medal="").values_list("id", flat=True))
    if not winners:
        raise Conflict(
            _("The run won no medal, so there is no sample to draw. Replay single attempts instead.")
        )
    sample = Sample.objects.create(run=run, medals=len(winners), requested_by=user)
    sample.attempts.set(random.SystemRandom().sample(winners, min(SAMPLE_SIZE, len(winners))))


def _start(run: Run, attempts: list[Attempt], user: User, placement: Placement) -> list[Replay]:
    replays = [_start_one(attempt, user, placement) for attempt in attempts]
    show_on_the_board(run)
    return replays


def _start_one(attempt: Attempt, user: User, placement: Placement) -> Replay:
    """An attempt that is being replayed gets no second replay, but a queued one can change its device."""
    assert attempt.grade
    if active := attempt.replays.filter(job__status__in=Job.ACTIVE).first():
        if placement != Placement.AUTO and active.state == ReplayState.QUEUED:
            cancel(Job.objects.filter(replay=active))
            _enqueue(active, on_gpu=placement == Placement.GPU)
        return active
    sources = sources_of(attempt)
    replay = Replay(attempt=attempt, claim=attempt.grade, requested_by=user, withheld=sources.withheld)
    if not sources.can_run:
        conclude(replay, ReplayState.FAILED, ReplayCause.NO_CODE)
    elif placement == Placement.AUTO:
        _enqueue(replay, on_gpu=needs_gpu(attempt, sources))
    else:
        _enqueue(replay, on_gpu=placement == Placement.GPU)
    return replay


def _enqueue(replay: Replay, *, on_gpu: bool) -> None:
    attempt = replay.attempt
    enqueue(Job.Kind.REPLAY, attempt.run, [attempt], Queue.GPU if on_gpu else Queue.REPLAY)
    replay.job = attempt.jobs.get(kind=Job.Kind.REPLAY, status=Job.Status.QUEUED)
    replay.needs_gpu = on_gpu
    replay.save()
