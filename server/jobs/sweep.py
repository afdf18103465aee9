"""Finds work that a worker has lost, and puts it back."""

import logging
import time
from datetime import timedelta

from django.conf import settings
from django.db import OperationalError, close_old_connections, connection
from django.db.models.functions import Now

from server import logs
from server.jobs import runner
from server.jobs.models import Job, Worker
from server.mail.delivery import Courier
from server.runs.services.grades import grade_waiting_attempts
from server.uploads.expiry import expire_uploads

logger = logging.getLogger(__name__)

_FORGET_WORKERS_AFTER = timedelta(days=1)


class Sweeper:
    """Sweeps when it is due, and outlives any outage."""

    def __init__(self) -> None:
        self._due = time.monotonic()
        self._database_was_away = False
        self._courier = Courier()

    def tick(self) -> None:
        if time.monotonic() < self._due:
            return
        pause = settings.SWEEP_INTERVAL
        try:
            close_old_connections()
            if self._database_was_away:  # Nobody could renew a lease, so give them a heartbeat's time.
                connection.ensure_connection()
                self._database_was_away, pause = False, settings.JOB_LEASE / 3
            else:
                self._courier.call()
                sweep()
        except Exception as error:
            logger.exception("The sweep failed, and will run again.")
            self._database_was_away = isinstance(error, OperationalError)
        self._due = time.monotonic() + pause.total_seconds()


def sweep() -> None:
    for job in Job.objects.filter(status=Job.Status.RUNNING, lease_expires_at__lt=Now()):
        with logs.about(run_id=job.run_id, job_id=job.id):
            logger.warning("%s has outlived its lease on %s.", job, job.worker)
            cause = "The worker that had this job stopped answering."
            runner.fail(job, cause=cause, longest_delay=timedelta())  # It has waited for a whole lease.
    grade_waiting_attempts()
    Worker.objects.filter(seen_at__lt=Now() - _FORGET_WORKERS_AFTER).delete()
    expire_uploads()
