"""Runs Celery's worker in this process."""

import gc
import logging
import os
import sys
import warnings
from collections.abc import Sequence
from typing import Any

from celery import bootsteps, signals
from celery.exceptions import SecurityWarning
from celery.utils.timer2 import Timer
from django.conf import settings
from django.db import close_old_connections, connection
from kombu import Exchange
from kombu import Queue as BrokerQueue

from grading.devices import Device
from server.celery import app
from server.jobs.models import Queue
from server.sandbox.gpu_grading import gpu_grading
from server.sandbox.runner import close_sandboxes, start_grading_sandbox
from server.worker.process import this_worker
from server.worker.tasks import register_tasks

logger = logging.getLogger(__name__)


class Presence(bootsteps.StartStopStep):
    """Keeps the worker online exactly while Celery's consumer is connected to the broker."""

    requires = ("celery.worker.consumer.tasks:Tasks",)

    def start(self, parent: Any) -> None:
        self._announce(is_listening=True)

    def stop(self, parent: Any) -> None:
        self._announce(is_listening=False)

    def _announce(self, *, is_listening: bool) -> None:
        this_worker.is_listening = is_listening
        _heartbeat()
        connection.close()


def run_worker(queues: Sequence[str], concurrency: int, *, replays: int, devices: Sequence[Device]) -> int:
    """Serve queues until told to stop, and return the exit status."""
    slots: dict[str, int] = {
        Queue.GRADING: concurrency,
        Queue.REPLAY: replays,
        Queue.GPU: len(devices),
        Queue.OPINION: 1,
    }
    this_worker.slots = {queue: slots[queue] for queue in queues}
    this_worker.devices = devices
    if Queue.GRADING in queues:
        start_grading_sandbox()
    celery_worker = _celery_worker()
    # Not the worker's own timer, which stops while Redis is away: running jobs must keep their leases.
    timer = Timer()
    timer.call_repeatedly(settings.JOB_LEASE.total_seconds() / 4, _heartbeat)
    gc.freeze()  # Otherwise every full collection walks all that Django and the libraries have imported.
    try:
        celery_worker.start()
    finally:
        timer.stop()
        this_worker.sign_off()
        close_sandboxes()
        gpu_grading.close()
    return int(celery_worker.exitcode or 0)


def _celery_worker() -> Any:
    register_tasks()
    app.steps["consumer"].add(Presence)
    app.conf.task_queues = [
        BrokerQueue(this_worker.name, Exchange("jobs"), this_worker.name, auto_delete=True)
    ]
    signals.worker_shutting_down.connect(_on_shutting_down)
    signals.setup_logging.connect(_keep_django_logging)
    # It is about unpickling messages as root, and ours are JSON. Its advice names an option that we lack.
    warnings.filterwarnings("ignore", category=SecurityWarning)
    logging.captureWarnings(True)  # Celery has some, and they would not be structured.
    # Celery writes its farewell straight to this descriptor, where it would break a log of JSON lines.
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    return app.Worker(
        hostname=this_worker.name,
        queues=[this_worker.name],
        pool="threads",  # They are enough, because the work itself happens in the sandbox's processes.
        concurrency=max(sum(this_worker.slots.values()), 1),
        quiet=True,
        without_gossip=True,
        without_mingle=True,
    )


def _heartbeat() -> None:
    try:
        close_old_connections()
        this_worker.beat()
    except Exception:
        logger.exception("A heartbeat failed.")


def _on_shutting_down(**_details: Any) -> None:
    this_worker.stop()


def _keep_django_logging(**_details: Any) -> None:
    """Do nothing. Celery leaves logging alone when anything at all listens to this signal."""
