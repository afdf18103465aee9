"""Runs claimed jobs, and decides what a failure means."""

import logging
from collections.abc import Callable
from dataclasses import dataclass
from datetime import timedelta

from grading.sandbox import SandboxError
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
MAX_TRIES = 60
"""Anything else is probably an outage. With the longest delay, this rides out twenty minutes of it."""
LONGEST_DELAY = timedelta(seconds=20)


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
    try:
        HANDLERS[job.kind].perform(job)
    except leases.LeaseLost:
        logger.info("%s was taken from this worker, which dropped its result.", job)
    except leases.Interrupted:
        leases.release(job, delay=timedelta(), error="Its worker stopped.")
    except SandboxError as error:
        logger.warning("%s failed in the sandbox: %s %s", job, error, error.detail)
        job.strikes += 1
        fail(job, cause=str(error))
    except Exception as error:
        # Only its type is kept: the text of an unforeseen exception might quote a label.
        logger.exception("%s failed.", job)
        fail(job, cause=f"The server met a fault of its own ({type(error).__name__}).")


def fail(job: Job, *, cause: str) -> None:
    """Postpone a job that failed, so that it cannot loop, or give it up."""
    if job.strikes < MAX_STRIKES and job.tries < MAX_TRIES:
        delay = min(timedelta(seconds=2 ** min(job.tries - 1, 10)), LONGEST_DELAY)
        leases.release(job, delay=delay, error=cause)
        return
    try:
        with leases.finishing(job, Job.Status.FAILED, error=cause) as run:
            HANDLERS[job.kind].give_up(job, run, cause)
    except leases.LeaseLost:
        logger.info("%s was taken from this worker before it could be given up.", job)
