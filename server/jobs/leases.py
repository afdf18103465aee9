"""A job belongs to one worker at a time. Every step after the claim is conditional on its lease."""

import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta

from django.conf import settings
from django.db import transaction
from django.db.models import QuerySet
from django.db.models.functions import Now

from server.jobs.capacity import Capacity
from server.jobs.models import Job
from server.runs.models import Run


class LeaseLost(Exception):
    """The job was cancelled or given to another worker, so this worker's result must be dropped."""


class Interrupted(Exception):
    """The job was recalled before it finished, through no fault of its own."""


def claimable(queue: str) -> QuerySet[Job]:
    return Job.objects.filter(status=Job.Status.QUEUED, queue=queue, available_at__lte=Now())


@transaction.atomic
def claim_next(queue: str, worker: str, capacity: Capacity | None = None) -> Job | None:
    """A large job whose turn has come waits for room. If small ones could pass it, it might wait for ever."""
    capacity = capacity or Capacity()
    fitting = claimable(queue).filter(capacity.admits()).order_by("turn", "id")
    job = fitting.select_for_update(of=["self"], no_key=True, skip_locked=True).first()
    if job is None or not capacity.has_room_for(job):
        return None
    job.status, job.lease, job.worker = Job.Status.RUNNING, uuid.uuid4(), worker
    job.tries += 1
    Job.objects.filter(id=job.id).update(
        status=job.status,
        lease=job.lease,
        lease_expires_at=Now() + settings.JOB_LEASE,
        worker=worker,
        tries=job.tries,
        started_at=Now(),
    )
    return job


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
        tries=job.tries,
        strikes=job.strikes,
        last_error=error,
    )


@contextmanager
def finishing(job: Job, status: Job.Status = Job.Status.DONE, error: str = "") -> Iterator[Run]:
    """The transaction in which a job's result is written. Yields its run, locked."""
    with transaction.atomic():
        # The run first, as everywhere else, so that a withdrawal cannot deadlock with us.
        run = Run.objects.select_for_update(no_key=True).get(id=job.run_id)
        if not _held(job).update(status=status, lease=None, finished_at=Now(), last_error=error):
            raise LeaseLost
        yield run


def _held(job: Job) -> QuerySet[Job]:
    return Job.objects.filter(id=job.id, status=Job.Status.RUNNING, lease=job.lease)
