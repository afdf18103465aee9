"""What one worker process does: drain queues, keep its leases alive, and say that it is there."""

import logging
import os
import socket
import threading
import uuid
from collections.abc import Sequence
from dataclasses import replace

from django.conf import settings
from django.db import close_old_connections, connection
from django.db.models.functions import Now

from grading.devices import Device, Reservation, reserve
from grading.sandbox import protections
from server.jobs import leases, runner
from server.jobs.assignment import Assignment
from server.jobs.capacity import Capacity
from server.jobs.models import Job, Queue, Worker
from server.replays import host

logger = logging.getLogger(__name__)


class WorkerProcess:
    """Each queue has threads of its own, as a replay can take a day. Celery's messages only wake them."""

    def __init__(self, devices: Sequence[Device] = ()) -> None:
        self.name = f"{socket.gethostname()}:{os.getpid()}"
        self.devices = devices
        self.capacity = Capacity()
        self._stopping = threading.Event()
        self._signed_off = threading.Event()
        self._heart: threading.Thread | None = None
        self._claiming = threading.Lock()
        self._assignments: dict[uuid.UUID, Assignment] = {}
        self._calls: dict[str, threading.Event] = {}
        self._lanes: list[threading.Thread] = []

    def answer(self, queue: str) -> None:
        """A message says that the queue has jobs."""
        self._calls[queue].set()

    def drain(self, queue: str) -> None:
        """Work until the queue has nothing that we can take. Any number of threads may do so at once."""
        if queue != Queue.GRADING:
            self._survey()
        while not self._stopping.is_set() and self._work_once(queue):
            pass

    def open_lanes(self, queue: str, count: int) -> None:
        self._calls[queue] = threading.Event()
        self._lanes += [threading.Thread(target=self._serve, args=[queue], name=queue) for _ in range(count)]

    def start(self, queues: Sequence[str], concurrency: int) -> None:
        details = {
            "queues": list(queues),
            "concurrency": concurrency,
            "sandbox": protections().describe(),
            "replay_caps": host.check_sandbox().capped_by if set(queues) != {Queue.GRADING} else "",
        }
        self._heart = threading.Thread(target=self._beat_forever, args=[details], name="heartbeat")
        self._heart.start()
        for lane in self._lanes:
            lane.start()

    def stop(self) -> None:
        """Take no more jobs. Short ones in hand are finished, and long ones go back to their queue."""
        self._stopping.set()
        for event in (*(one.recalled for one in self._assignments.copy().values()), *self._calls.values()):
            event.set()

    def sign_off(self) -> None:
        self.stop()
        for lane in self._lanes:
            if lane.is_alive():
                lane.join()
        self._signed_off.set()
        if self._heart:
            self._heart.join()
        Worker.objects.filter(name=self.name).delete()

    def beat(self, details: dict[str, object]) -> None:
        in_hand = self._assignments.copy()
        for lease in leases.renew(list(in_hand)):
            in_hand[lease].recalled.set()
        if self._stopping.is_set():
            return
        if details.get("replay_caps"):
            self._survey()
        offer = {
            "devices": list(map(str, self.devices)),
            "competitions": sorted(self.capacity.replayable),
            "memory_bytes": self.capacity.memory_bytes,
        }
        Worker.objects.update_or_create(name=self.name, defaults={**details, **offer, "seen_at": Now()})

    def _survey(self) -> None:
        self.capacity = Capacity(replayable=host.replayable_competitions())

    def _work_once(self, queue: str) -> bool:
        if queue != Queue.GPU:
            return self._perform(self._claim(queue))
        if not leases.claimable(queue).filter(self.capacity.admits()).exists():
            return False  # Opening a GPU's node wakes the GPU.
        with reserve(self.devices) as gpu:  # Before the claim, so that no job waits on a busy worker.
            return gpu is not None and self._perform(self._claim(queue, gpu))

    def _claim(self, queue: str, gpu: Reservation | None = None) -> Job | None:
        with self._claiming:  # Or two threads would count on the same free memory.
            in_use = sum(one.memory_bytes for one in self._assignments.copy().values())
            job = leases.claim_next(queue, self.name, replace(self.capacity, memory_in_use=in_use))
            if job and job.lease:
                job.assignment = self._assignments[job.lease] = Assignment(gpu, job.memory_bytes)
        return job

    def _perform(self, job: Job | None) -> bool:
        if job is None:
            return False
        assert job.lease
        if self._stopping.is_set():  # It was set while we claimed.
            job.assignment.recalled.set()
        try:
            runner.perform(job)
        finally:
            del self._assignments[job.lease]
        return True

    def _serve(self, queue: str) -> None:
        """It looks unasked too, since the broker may be down, or have woken a worker that is busy."""
        call = self._calls[queue]
        while not self._stopping.is_set():
            call.clear()
            try:
                close_old_connections()
                self.drain(queue)
            except Exception:
                logger.exception("The %s queue could not be served, and will be tried again.", queue)
            if not self._stopping.is_set():
                call.wait(settings.SWEEP_INTERVAL.total_seconds())
        connection.close()

    def _beat_forever(self, details: dict[str, object]) -> None:
        while not self._signed_off.is_set():
            try:
                close_old_connections()
                self.beat(details)
            except Exception:
                logger.exception("A heartbeat failed.")
            self._signed_off.wait(settings.JOB_LEASE.total_seconds() / 4)
        connection.close()


this_worker = WorkerProcess()
