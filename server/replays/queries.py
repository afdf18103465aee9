"""Reads about replays, and the rule for the trust `reproduced`."""

from collections import Counter
from collections.abc import Sequence

from django.db.models import Exists, OuterRef, QuerySet, Subquery
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from grading.replay.verdict import Tally
from server.audits.models import FindingStatus
from server.audits.rules import Rule
from server.jobs.models import Job, Queue, Worker
from server.replays.models import Replay, ReplayState, Sample
from server.runs.models import Run, Trust


def replays_of(run: Run) -> QuerySet[Replay]:
    in_sample = Exists(Sample.attempts.through.objects.filter(attempt=OuterRef("attempt")))
    replays = Replay.objects.filter(attempt__run=run).annotate(in_sample=in_sample)
    return replays.select_related("attempt__competition", "claim", "job")


def sample_verdicts(run: Run) -> dict[int, str | None]:
    """The latest verdict on each attempt of the run's sample, by the attempt's id."""
    latest = Replay.objects.filter(attempt=OuterRef("id")).exclude(verdict="").order_by("-id")
    sample = run.attempts.filter(samples__run=run).annotate(verdict=Subquery(latest.values("verdict")[:1]))
    return dict(sample.values_list("id", "verdict"))


def tally_of(run: Run) -> Tally:
    verdicts = list(sample_verdicts(run).values())
    return Tally(
        size=len(verdicts),
        matched=verdicts.count(ReplayState.MATCHED),
        finished=len(verdicts) - verdicts.count(None),
    )


def tally_for_the_board(run: Run) -> tuple[int, int] | tuple[None, None]:
    """How many matched, and of how many. A sample that is under way says nothing yet."""
    tally = tally_of(run)
    is_telling = tally.is_enough or 0 < tally.size == tally.finished
    return (tally.matched, tally.size) if is_telling else (None, None)


def has_unreviewed_mismatch(run: Run) -> bool:
    return run.findings.filter(rule=Rule.REPLAY_MISMATCH, status=FindingStatus.OPEN).exists()


def earned_trust(run: Run) -> Trust:
    """The trust of a run that a reviewer has approved."""
    if run.trust == Trust.REPORTED:
        return Trust.REPORTED
    is_reproduced = tally_of(run).is_enough and not has_unreviewed_mismatch(run)
    return Trust.REPRODUCED if is_reproduced else Trust.VERIFIED


def why_waiting(replay: Replay, workers: Sequence[Worker]) -> str | None:
    """Why a queued replay has not started, given the workers that are online."""
    if replay.state != ReplayState.QUEUED:
        return None
    able = [worker for worker in workers if worker.replay_caps]
    if not able:
        return _("No worker with a working replay sandbox is online.")
    queue = Queue.GPU if replay.needs_gpu else Queue.REPLAY
    serving = [worker for worker in able if queue in worker.queues]
    if not serving and replay.needs_gpu:
        return _("The code needs a GPU, and no worker that has one is online.")
    if not serving:
        return _("No worker that takes replays on the CPU is online.")
    if not any(replay.attempt.competition_id in worker.competitions for worker in serving):
        return _("No worker that could run it holds the public data of %(competition)s.") % {
            "competition": replay.attempt.competition_id
        }
    return _("It starts as soon as a worker is free.")


def what_replays_wait_for(run: Run) -> list[str]:
    queued = list(replays_of(run).filter(job__status=Job.Status.QUEUED).defer("log"))
    workers = list(Worker.objects.online()) if queued else []
    return [
        ngettext("%(count)d replay waits. %(reason)s", "%(count)d replays wait. %(reason)s", count)
        % {"count": count, "reason": reason}
        for reason, count in Counter(why_waiting(replay, workers) for replay in queued).items()
    ]
