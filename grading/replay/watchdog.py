"""Measures a process tree from outside, where there is no cgroup to cap it."""

from collections.abc import Callable
from contextlib import suppress

import psutil

from grading.replay.plan import Cause, Limits


class Watchdog:
    name = "watchdog"

    def __init__(self, init_pid: int, limits: Limits, file_bytes: Callable[[], int]) -> None:
        """Nothing can leave the tree under a PID namespace's first process, which adopts every orphan."""
        self._init = psutil.Process(init_pid)
        self._limits = limits
        self._file_bytes = file_bytes
        self._memory = 0

    def exceeded(self) -> Cause | None:
        try:
            processes = self._init.children(recursive=True)
        except psutil.NoSuchProcess:
            return None
        if _total(processes, psutil.Process.num_threads) > self._limits.processes:
            return Cause.PROCESSES
        self._memory = self._file_bytes() + _total(processes, _resident)
        if self._memory > self._limits.memory_bytes:  # Only now is the exact, slow measure worth taking.
            self._memory = self._file_bytes() + _total(processes, _own_share)
        return Cause.MEMORY if self._memory > self._limits.memory_bytes else None

    def memory_bytes(self) -> int:
        """As of the last look."""
        return self._memory


def _total(processes: list[psutil.Process], measure: Callable[[psutil.Process], int]) -> int:
    total = 0
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            total += measure(process)
    return total


def _resident(process: psutil.Process) -> int:
    return process.memory_info().rss


def _own_share(process: psutil.Process) -> int:
    """Pages that forked processes share are split between them, not counted once for each."""
    try:
        return process.memory_full_info().pss
    except psutil.AccessDenied:
        return _resident(process)
