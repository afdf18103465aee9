"""Runs Celery's worker in this process."""

from collections.abc import Sequence
from typing import Any

from celery import signals

from server.jobs.celery import app, wake_workers
from server.jobs.sandbox import shared_sandbox
from server.jobs.worker import this_worker


def run_worker(queues: Sequence[str], concurrency: int) -> int:
    """Threads are enough, because the work itself happens in the sandbox's processes."""

    def on_ready(**_details: Any) -> None:
        this_worker.start_heartbeat(queues, concurrency)
        for queue in queues:
            wake_workers(queue, concurrency)

    def on_shutting_down(**_details: Any) -> None:
        this_worker.stop()

    signals.worker_ready.connect(on_ready)
    signals.worker_shutting_down.connect(on_shutting_down)
    signals.setup_logging.connect(_keep_django_logging)
    celery_worker = app.Worker(
        hostname=this_worker.name,
        queues=list(queues),
        pool="threads",
        concurrency=concurrency,
        quiet=True,
        without_gossip=True,
        without_heartbeat=True,
        without_mingle=True,
    )
    try:
        celery_worker.start()
    finally:
        shared_sandbox().close()
        this_worker.sign_off()
    return int(celery_worker.exitcode or 0)


def _keep_django_logging(**_details: Any) -> None:
    """Celery leaves logging alone when anything at all listens to this signal."""
