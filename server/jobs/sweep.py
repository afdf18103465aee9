"""Finds work that was lost, whether by a worker or by the broker, and puts it back."""

import logging
import time
from datetime import timedelta

from django.conf import settings
from django.db import close_old_connections
from django.db.models.functions import Now

from server.jobs import leases, runner
from server.jobs.celery import wake_workers
from server.jobs.models import Job, Queue, Worker
from server.mail.delivery import Courier
from server.runs.services.grades import grade_waiting_attempts
from server.uploads.expiry import expire_uploads

logger = logging.getLogger(__name__)

_FORGET_WORKERS_AFTER = timedelta(days=1)


class Sweeper:
    """Sweeps when it is due, and outlives any outage."""

    def __init__(self) -> None:
        self._due = time.monotonic()
        self._courier = Courier()

    def tick(self) -> None:
        if time.monotonic() < self._due:
            return
        try:
            close_old_connections()
            self._courier.call()
            sweep()
        except Exception:
            logger.exception("The sweep failed, and will run again.")
        self._due = time.monotonic() + settings.SWEEP_INTERVAL.total_seconds()


def sweep() -> None:
    for job in Job.objects.filter(status=Job.Status.RUNNING, lease_expires_at__lt=Now()):
        runner.fail(job, cause="The worker that had this job stopped answering.")
    grade_waiting_attempts()
    Worker.objects.filter(seen_at__lt=Now() - _FORGET_WORKERS_AFTER).delete()
    _wake_idle_workers()
    expire_uploads()


def _wake_idle_workers() -> None:
    """Messages go only to threads that can take them, so none pile up while workers are busy or away."""
    queue = Queue.GRADING  # The threads of the other queues look for work unasked.
    threads = sum(worker.concurrency for worker in Worker.objects.online() if queue in worker.queues)
    idle = threads - Job.objects.filter(status=Job.Status.RUNNING, queue=queue).count()
    wake_workers(queue, min(idle, leases.claimable(queue).count()))
