"""Gunicorn's configuration."""

import os

# Threads, because an upload can hold its connection for an hour, which a synchronous worker may not.
worker_class = "gthread"
workers = int(os.environ.get("MEDALBOARD_WEB_PROCESSES", "2"))
threads = 8
preload_app = True
graceful_timeout = 5
loglevel = "warning"
control_socket_disable = True


def post_worker_init(_worker: object) -> None:
    """The process that this one replaces may have been killed in the middle of an upload."""
    from django.conf import settings

    from server.scratch import remove_abandoned

    remove_abandoned(settings.SCRATCH_DIR)
