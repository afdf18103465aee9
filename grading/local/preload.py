"""Importing this readies a process to be a worker, or to fork workers."""

import signal
from importlib import import_module

from grading.startup import loading

signal.signal(signal.SIGINT, signal.SIG_DFL)  # Ctrl-C then ends it at once, and without a traceback.
with loading():
    import_module("grading.local.judging")
