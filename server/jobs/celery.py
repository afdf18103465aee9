"""The Celery application, and the one message that it carries: "claim the next job you can do"."""

import logging

from celery import Celery

logger = logging.getLogger(__name__)

WORK_TASK = "medalboard.work"
_MOST_THREADS_WOKEN = 32

app = Celery("medalboard", include=["server.jobs.tasks"])
app.config_from_object("django.conf:settings", namespace="CELERY")


def wake_workers(queue: str, jobs: int) -> None:
    """A woken thread works until the queue is empty, and the sweep wakes more if jobs still wait."""
    try:
        for _ in range(min(jobs, _MOST_THREADS_WOKEN)):
            app.send_task(WORK_TASK, args=[queue], queue=queue, ignore_result=True)
    except Exception:
        logger.warning("The broker is unreachable, so %s jobs wait for the sweep.", queue, exc_info=True)
