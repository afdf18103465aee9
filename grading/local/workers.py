"""The processes that grade on this machine. This module imports little, so that they can start first."""

import multiprocessing
import os
import sys
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from importlib import import_module
from multiprocessing.context import BaseContext
from pathlib import Path

from grading.allocators import LOCAL_ALLOCATOR_ENVIRONMENT
from grading.threads import size_thread_pools
from grading.verdicts import Verdict

# Each may need most of a gigabyte, and Polars spreads a large file over the cores by itself.
_MOST_WORKERS = 4
_PRELOAD = "grading.local.preload"
# Python is started with -c, which without PYTHONSAFEPATH imports from the current folder.
# OpenBLAS would start threads, which do not survive a fork, and no metric needs them.
_ENVIRONMENT = {**LOCAL_ALLOCATOR_ENVIRONMENT, "PYTHONSAFEPATH": "1", "OPENBLAS_NUM_THREADS": "1"}
# The fork server's socket lies 32 bytes below the temporary folder, and a socket's path holds 107.
_LONGEST_TEMPORARY_FOLDER = 75


def load_graders() -> BaseContext:
    """Start importing the graders in the background, and return the context that starts workers.

    Polars does not survive a fork once it has been used, so they come from a process that only imports it.
    """
    if sys.platform != "linux" or len(os.fsencode(tempfile.gettempdir())) > _LONGEST_TEMPORARY_FOLDER:
        return multiprocessing.get_context("spawn")
    from multiprocessing import forkserver

    forkserver.set_forkserver_preload([_PRELOAD])
    # Python 3.11's fork server is sent this process's path, but does not use it.
    with _environment(_ENVIRONMENT | {"PYTHONPATH": os.pathsep.join(sys.path)}):
        forkserver.ensure_running()
    return multiprocessing.get_context("forkserver")


@contextmanager
def process_pool(tasks: int) -> Iterator[ProcessPoolExecutor]:
    cores = os.cpu_count() or 1
    workers = max(min(cores, tasks, _MOST_WORKERS), 1)
    with _environment(_ENVIRONMENT):
        pool = ProcessPoolExecutor(workers, load_graders(), _start_worker, (workers == cores,))
        try:
            yield pool
        finally:
            pool.shutdown(cancel_futures=True)


def grade_in_worker(competition: str, submissions: Sequence[Path], answers: Path) -> list[Verdict]:
    # Imported here, so that the parent never loads the graders.
    from grading.local.judging import grade_submissions

    return grade_submissions(competition, submissions, answers)


def _start_worker(fills_the_cores: bool) -> None:
    import_module(_PRELOAD)
    if fills_the_cores:  # More threads would only take turns.
        size_thread_pools(1)


@contextmanager
def _environment(variables: Mapping[str, str]) -> Iterator[None]:
    """Set the variables for the processes that start within the block, and restore them afterwards."""
    before = {name: os.environ[name] for name in variables if name in os.environ}
    os.environ.update(variables)
    try:
        yield
    finally:
        for name in variables:
            del os.environ[name]
        os.environ.update(before)
