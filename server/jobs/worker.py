"""What one worker process does: drain queues, keep its leases alive, and say that it is there."""

import logging
import os
import socket
import threading
import time
import uuid
from collections.abc import Sequence

from django.conf import settings
from django.db import DatabaseError, close_old_connections
from django.db.models.functions import Now

from grading.sandbox import protections
from server.jobs import leases, runner
from server.jobs.models import Worker

logger = logging.getLogger(__name__)


class WorkerProcess:
    def __init__(self) -> None:
        self.name = f"{socket.gethostname()}:{os.getpid()}"
        self._stopping = threading.Event()
        self._leases: set[uuid.UUID] = set()

    def drain(self, queue: str) -> None:
        """Work until the queue is empty. Any number of threads may do so at once."""
        while not self._stopping.is_set() and (job := leases.claim_next(queue, self.name)):
            assert job.lease
            self._leases.add(job.lease)
            try:
                runner.perform(job)
            finally:
                self._leases.discard(job.lease)

    def start_heartbeat(self, queues: Sequence[str], concurrency: int) -> None:
        details = {"queues": list(queues), "concurrency": concurrency, "sandbox": protections().describe()}
        threading.Thread(target=self._beat_forever, args=[details], name="heartbeat", daemon=True).start()

    def stop(self) -> None:
        """Take no more jobs. Those in hand are finished, and their leases renewed until then."""
        self._stopping.set()

    def sign_off(self) -> None:
        Worker.objects.filter(name=self.name).delete()

    def beat(self, details: dict[str, object]) -> None:
        leases.renew(list(self._leases.copy()))
        if not self._stopping.is_set():
            Worker.objects.update_or_create(name=self.name, defaults={**details, "seen_at": Now()})

    def _beat_forever(self, details: dict[str, object]) -> None:
        while True:
            try:
                close_old_connections()
                self.beat(details)
            except DatabaseError:
                logger.warning("The heartbeat could not reach the database.", exc_info=True)
            time.sleep(settings.JOB_LEASE.total_seconds() / 4)


this_worker = WorkerProcess()
