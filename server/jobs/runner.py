"""Runs claimed jobs, and decides what a failure means."""

import logging
import time
from collections.abc import Callable
from dataclasses import dataclass
from datetime import timedelta

from grading.sandbox import SandboxError, SandboxKilled, SandboxUnavailable
from server import files, logs
from server.audits import auditing, cross_checks
from server.jobs import leases
from server.jobs.models import Job
from server.regrades import services as regrades
from server.replays import replaying
from server.runs.models import Run
from server.runs.services import grades, unpacking
from server.uploads import assembly

logger = logging.getLogger(__name__)

MAX_STRIKES = 3
"""A file that kills its sandbox will do so every time."""
KILLS_FORGIVEN = 4
"""A sandbox that is killed from outside says nothing about its file, unless it happens again and again."""
MAX_TRIES = 60
"""Anything else is probably an outage. With the longest delay, this rides out twenty minutes of it."""
LONGEST_DELAY = timedelta(seconds=20)
_OUTAGE_DELAY = timedelta(seconds=5)


@dataclass(frozen=True)
class Handler:
    perform: Callable[[Job], None]
    """Does the work, and writes the result inside `leases.finishing`."""
    give_up: Callable[[Job, Run, str], None]
    """Records, on the locked run, that the work cannot be done, with a cause that the team may read."""


HANDLERS: dict[str, Handler] = {
    Job.Kind.ASSEMBLE: Handler(assembly.assemble_bundle, unpacking.give_up),
    Job.Kind.UNPACK: Handler(unpacking.unpack_bundle, unpacking.give_up),
    Job.Kind.GRADE: Handler(grades.grade_attempt, grades.give_up),
    Job.Kind.AUDIT: Handler(auditing.audit_attempt, auditing.give_up),
    Job.Kind.CROSS_CHECK: Handler(cross_checks.cross_check, cross_checks.give_up),
    Job.Kind.REGRADE: Handler(regrades.regrade_attempt, regrades.give_up),
    Job.Kind.REPLAY: Handler(replaying.replay_attempt, replaying.give_up),
}


def perform(job: Job) -> None:
    with logs.about(run_id=job.run_id, job_id=job.id, attempt_id=job.attempt_id):
        _perform(job)


def _perform(job: Job) -> None:
    started = time.monotonic()
    try:
        HANDLERS[job.kind].perform(job)
        logger.info("%s is done.", job, extra={"seconds": round(time.monotonic() - started, 3)})
    except leases.LeaseLost:
        logger.info("%s was taken from this worker, which dropped its result.", job)
    except leases.Interrupted:
        leases.release(job, delay=timedelta(), error="Its worker stopped.")
    except SandboxError as error:
        logger.warning("%s failed in the sandbox: %s %s", job, error, error.detail)
        job.strikes += _is_strike(job, error)
        fail(job, cause=str(error))
    except Exception as error:
        # Only its type is kept: the text of an unforeseen exception might quote a label.
        logger.exception("%s failed.", job)
        if files.is_reachable():
            fail(job, cause=f"The server met a fault of its own ({type(error).__name__}).")
        else:  # However long it is away, no job is given up for it.
            job.tries -= 1
            leases.release(job, delay=_OUTAGE_DELAY, error="Storage could not be reached.")


def _is_strike(job: Job, error: SandboxError) -> bool:
    if isinstance(error, SandboxKilled):
        return job.tries > KILLS_FORGIVEN
    return not isinstance(error, SandboxUnavailable)


def fail(job: Job, *, cause: str, longest_delay: timedelta = LONGEST_DELAY) -> None:
    """Postpone a job that failed, so that it cannot loop, or give it up."""
    if job.strikes < MAX_STRIKES and job.tries < MAX_TRIES:
        delay = min(timedelta(seconds=2 ** min(job.tries - 1, 10)), longest_delay)
        leases.release(job, delay=delay, error=cause)
        return
    try:
        with leases.finishing(job, Job.Status.FAILED, error=cause) as run:
            HANDLERS[job.kind].give_up(job, run, cause)
    except leases.LeaseLost:
        logger.info("%s was taken from this worker before it could be given up.", job)
