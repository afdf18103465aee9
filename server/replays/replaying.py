"""The job that runs an attempt's code, grades what it wrote, and gives the verdict."""

from pathlib import Path

from django.db import connection

from grading.replay.ids import Shuffle, UnknownRows
from grading.replay.layout import BadPaths
from grading.replay.plan import Execution
from grading.replay.sandbox import Abandoned, ReplaySandbox, Task
from grading.replay.verdict import find_mismatch
from grading.verdicts import Outcome, Verdict
from server import files
from server.audits.rules import Rule
from server.audits.services import raise_finding
from server.catalog.judging import judge
from server.jobs.leases import Interrupted, finishing
from server.jobs.models import Job
from server.replays import host
from server.replays.models import Replay, ReplayCause, ReplayState
from server.replays.services import conclude, show_on_the_board
from server.replays.sources import sources_of
from server.replays.staging import stage
from server.runs.artifacts import displayable
from server.runs.models import Run


def replay_attempt(job: Job) -> None:
    replay = Replay.objects.select_related(
        "attempt__competition", "attempt__run__revision", "claim__labels", "claim__thresholds"
    ).get(job=job)
    with files.scratch_folder() as scratch:
        verdict, cause = _carry_out(replay, job, scratch)
    with finishing(job) as run:
        conclude(replay, verdict, cause)
        if verdict == ReplayState.MISMATCHED:
            raise_finding(
                run, rule=Rule.REPLAY_MISMATCH, attempt=replay.attempt, explanation=_explain(replay)
            )
        show_on_the_board(run)


def give_up(job: Job, run: Run, cause: str) -> None:
    replay = Replay.objects.get(job=job)
    replay.errors = [cause]
    conclude(replay, ReplayState.FAILED, ReplayCause.SERVER)
    show_on_the_board(run)


def _carry_out(replay: Replay, job: Job, scratch: Path) -> tuple[ReplayState, str]:
    """Fills in the replay, without saving it."""
    sandbox, sources = host.sandbox(), sources_of(replay.attempt)
    replay.withheld = sources.withheld
    if not sources.can_run:  # The manifest was edited while this waited.
        return ReplayState.FAILED, ReplayCause.NO_CODE
    try:
        task, shuffle = stage(replay, sources, sandbox.runtime, scratch)
    except BadPaths as error:
        replay.errors = [str(error)]
        return ReplayState.FAILED, ReplayCause.BAD_PATHS

    execution = _execute(sandbox, task, job)
    replay.ids_shuffled = shuffle is not None
    replay.device = str(job.assignment.gpu.device) if job.assignment.gpu else "CPU"
    replay.log, replay.exit_status = displayable(execution.log.encode()), execution.exit_status
    replay.seconds, replay.peak_memory_bytes = execution.seconds, execution.peak_memory_bytes
    replay.capped_by = execution.capped_by
    if execution.cause:
        return ReplayState.FAILED, execution.cause
    return _compare(replay, _grade(replay, task, shuffle))


def _execute(sandbox: ReplaySandbox, task: Task, job: Job) -> Execution:
    if not connection.in_atomic_block:
        connection.close()  # It would not survive a day of idleness.
    try:
        return sandbox.run(task, gpu=job.assignment.gpu, wanted=job.assignment.is_wanted)
    except Abandoned as error:
        raise Interrupted from error


def _grade(replay: Replay, task: Task, shuffle: Shuffle | None) -> Verdict:
    """Against the labels that the claim was graded on."""
    assert replay.claim.labels
    output = task.destination
    size = output.stat().st_size
    if shuffle and size <= task.limits.output_bytes:  # A larger file is refused unread.
        output = output.with_name("restored.csv")
        try:
            shuffle.restore(task.destination, output)
        except UnknownRows as error:
            return Verdict(Outcome.INVALID, errors=(str(error),))
        size = output.stat().st_size
    replay.output_sha256 = files.checksum(output)
    files.bundle_files.take(replay.output_sha256, output)
    return judge(replay.attempt.competition, replay.claim.labels, replay.output_sha256, size)


def _compare(replay: Replay, graded: Verdict) -> tuple[ReplayState, str]:
    assert replay.claim.score is not None
    thresholds, lower_is_better = replay.claim.thresholds, replay.attempt.competition.lower_is_better
    replay.score, replay.errors = graded.score, list(graded.errors)
    replay.medal = thresholds.award(graded.score, lower_is_better=lower_is_better).medal or ""
    mismatch = find_mismatch(
        replay.claim.score,
        graded.score,
        thresholds=thresholds.lines,
        score_at_percentile=thresholds.score_at_percentile,
        lower_is_better=lower_is_better,
    )
    return (ReplayState.MISMATCHED, mismatch) if mismatch else (ReplayState.MATCHED, "")


def _explain(replay: Replay) -> str:
    replayed = "no score" if replay.score is None else replay.score
    return f"{replay.get_cause_display()} Claimed: {replay.claim.score}. Replayed: {replayed}."
