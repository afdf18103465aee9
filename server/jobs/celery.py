"""The Celery application, and the one message that it carries: "claim the next job you can do"."""

import logging

from celery import Celery
from django.core.cache import cache

logger = logging.getLogger(__name__)

WORK_TASK = "medalboard.work"
_MOST_THREADS_WOKEN = 32
_BROKER_IS_DOWN = "broker-is-down"
_SECONDS_BETWEEN_TRIES = 10

app = Celery("medalboard", include=["server.jobs.tasks"])
app.config_from_object("django.conf:settings", namespace="CELERY")


def wake_workers(queue: str, jobs: int) -> None:
    """Only a short cut, since workers also look unasked. So a broker that is down is not waited for."""
    if cache.get(_BROKER_IS_DOWN):
        return
    try:
        for _ in range(min(jobs, _MOST_THREADS_WOKEN)):
            app.send_task(WORK_TASK, args=[queue], queue=queue, ignore_result=True)
    except Exception as error:  # noqa: BLE001 (each transport has errors of its own)
        cache.set(_BROKER_IS_DOWN, True, _SECONDS_BETWEEN_TRIES)
        logger.warning("The broker is unreachable, so jobs start a few seconds later: %r", error)


def is_broker_reachable() -> bool:
    try:
        with app.connection_for_write() as connection:
            connection.ensure_connection(max_retries=0)
    except Exception:  # noqa: BLE001
        return False
    return True
