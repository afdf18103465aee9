"""A job belongs to one worker at a time. Every step here is a conditional update on that lease."""

import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta

from django.conf import settings
from django.db import transaction
from django.db.models import F, QuerySet
from django.db.models.functions import Now

from server.jobs.capacity import Capacity
from server.jobs.models import Job
from server.runs.models import Run

_CANDIDATES = 8


class LeaseLost(Exception):
    """The job was cancelled or given to another worker, so this worker's result must be dropped."""


class Interrupted(Exception):
    """The job was recalled before it finished, through no fault of its own."""


def claimable(queue: str) -> QuerySet[Job]:
    return Job.objects.filter(status=Job.Status.QUEUED, queue=queue, available_at__lte=Now())


def claim_next(queue: str, worker: str, capacity: Capacity = Capacity()) -> Job | None:  # noqa: B008
    fitting = claimable(queue).filter(capacity.admits()).order_by("turn", "id")
    while candidates := list(fitting.values_list("id", flat=True)[:_CANDIDATES]):
        for job_id in candidates:
            lease = uuid.uuid4()
            won = claimable(queue).filter(id=job_id)
            if won.update(
                status=Job.Status.RUNNING,
                lease=lease,
                lease_expires_at=Now() + settings.JOB_LEASE,
                worker=worker,
                tries=F("tries") + 1,
                started_at=Now(),
            ) and (job := Job.objects.filter(id=job_id, lease=lease).first()):
                return job
    return None


def renew(leases: list[uuid.UUID]) -> set[uuid.UUID]:
    """Returns those that are lost."""
    held = Job.objects.filter(status=Job.Status.RUNNING, lease__in=leases)
    held.update(lease_expires_at=Now() + settings.JOB_LEASE)
    return set(leases).difference(held.values_list("lease", flat=True))


def release(job: Job, *, delay: timedelta, error: str) -> None:
    """Put a job back in the queue, if it is still ours."""
    _held(job).update(
        status=Job.Status.QUEUED,
        lease=None,
        available_at=Now() + delay,
        strikes=job.strikes,
        last_error=error,
    )


@contextmanager
def finishing(job: Job, status: Job.Status = Job.Status.DONE, error: str = "") -> Iterator[Run]:
    """The transaction in which a job's result is written. Yields its run, locked."""
    with transaction.atomic():
        # The run first, as everywhere else, so that a withdrawal cannot deadlock with us.
        run = Run.objects.select_for_update().get(id=job.run_id)
        if not _held(job).update(status=status, lease=None, finished_at=Now(), last_error=error):
            raise LeaseLost
        yield run


def _held(job: Job) -> QuerySet[Job]:
    return Job.objects.filter(id=job.id, status=Job.Status.RUNNING, lease=job.lease)
