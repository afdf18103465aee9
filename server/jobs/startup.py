"""Runs Celery's worker in this process."""

import logging
import os
import sys
from collections.abc import Sequence
from typing import Any

from celery import signals

from grading.devices import Device
from server.jobs.celery import app
from server.jobs.models import Queue
from server.jobs.sandbox import shared_sandbox
from server.jobs.worker import this_worker


def run_worker(queues: Sequence[str], concurrency: int, *, replays: int, devices: Sequence[Device]) -> int:
    """Threads are enough, because the work itself happens in the sandbox's processes."""
    this_worker.devices = devices
    threads: dict[str, int] = {Queue.GRADING: concurrency, Queue.REPLAY: replays, Queue.GPU: len(devices)}
    for queue in queues:
        this_worker.open_lanes(queue, threads[queue])

    def on_shutting_down(**_details: Any) -> None:
        this_worker.stop()

    signals.worker_shutting_down.connect(on_shutting_down)
    logging.captureWarnings(True)  # Celery has some, and they would not be structured.
    # Celery writes its farewell straight to this descriptor, where it would break a log of JSON lines.
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    signals.setup_logging.connect(_keep_django_logging)
    celery_worker = app.Worker(
        hostname=this_worker.name,
        queues=list(queues),
        pool="solo",
        quiet=True,
        without_gossip=True,
        without_heartbeat=True,
        without_mingle=True,
    )
    try:
        this_worker.start(queues, concurrency)  # Now, and not once the broker answers.
        celery_worker.start()
    finally:
        this_worker.sign_off()
        shared_sandbox().close()
    return int(celery_worker.exitcode or 0)


def _keep_django_logging(**_details: Any) -> None:
    """Celery leaves logging alone when anything at all listens to this signal."""
