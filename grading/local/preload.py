"""Importing this readies a process to be a worker, or to fork workers."""

import signal
from importlib import import_module

from grading.startup import loading

# Ctrl-C should end it without a traceback. Polars sets a handler that would swallow one sent meanwhile.
signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
with loading():
    import_module("grading.local.judging")
signal.signal(signal.SIGINT, signal.SIG_DFL)
signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGINT])
