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
