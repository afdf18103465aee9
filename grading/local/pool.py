"""Grades many entries on several cores, with a task for each competition."""

import multiprocessing
import os
import signal
from collections import defaultdict
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor, as_completed
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from grading.allocators import ALLOCATOR_ENVIRONMENT
from grading.local.entries import Entry
from grading.local.judging import answers_file, grade_submissions
from grading.verdicts import Outcome, Verdict

# Each may need over a gigabyte, and Polars spreads a large file over the cores by itself.
_MOST_WORKERS = 4
# By default, the allocators return each block's buffers to the kernel, and fault them in again for the next.
_ALLOCATOR_SETTINGS = {
    "POLARS_THP": "1",
    "MALLOC_MMAP_THRESHOLD_": str(32 * 2**20),
    "MALLOC_TRIM_THRESHOLD_": str(128 * 2**20),
}
_DIED = Verdict(
    Outcome.ERROR, errors=("The process that graded this file died, perhaps for lack of memory.",)
)


@dataclass(frozen=True, slots=True)
class _Task:
    competition: str
    submissions: dict[int, Path]
    """By their positions among the entries."""


def grade_entries(entries: Sequence[Entry], data_dir: Path) -> Iterator[tuple[int, Verdict]]:
    """Each entry's position and verdict, as they become known."""
    pending: defaultdict[str, dict[int, Path]] = defaultdict(dict)
    for position, entry in enumerate(entries):
        if verdict := entry.evident_verdict():
            yield position, verdict
        elif entry.submission:
            pending[entry.competition][position] = entry.submission
    tasks = [_Task(*item) for item in pending.items()]
    # The largest go first, so that the cores finish together.
    tasks.sort(key=lambda task: _bytes_to_read(task, data_dir), reverse=True)

    unfinished = {position for task in tasks for position in task.submissions}
    for position, verdict in _run(tasks, data_dir):
        unfinished.remove(position)
        yield position, verdict
    # A process that dies takes the pool with it. What is left runs alone, so only the culprit is lost.
    for position in sorted(unfinished):
        competition = entries[position].competition
        alone = _Task(competition, {position: pending[competition][position]})
        yield position, dict(_run([alone], data_dir)).get(position, _DIED)


def _run(tasks: Sequence[_Task], data_dir: Path) -> Iterator[tuple[int, Verdict]]:
    """Leaves out the tasks that a dying process cut short."""
    os.environ.update(ALLOCATOR_ENVIRONMENT)
    pool = ProcessPoolExecutor(
        min(os.cpu_count() or 1, _MOST_WORKERS),
        mp_context=multiprocessing.get_context("spawn"),  # Polars does not survive a fork.
        # Ctrl-C then ends a worker at once, and without a traceback.
        initializer=signal.signal,
        initargs=(signal.SIGINT, signal.SIG_DFL),
    )
    try:
        futures = {}
        with _tuned_allocators(), suppress(BrokenProcessPool):
            for task in tasks:
                paths = list(task.submissions.values())
                futures[pool.submit(grade_submissions, task.competition, paths, data_dir)] = task
        for future in as_completed(futures):
            with suppress(BrokenProcessPool):
                yield from zip(futures[future].submissions, future.result(), strict=True)
    finally:
        pool.shutdown(cancel_futures=True)


@contextmanager
def _tuned_allocators() -> Iterator[None]:
    """For processes that start meanwhile. What the user has set stands."""
    added = {name: value for name, value in _ALLOCATOR_SETTINGS.items() if name not in os.environ}
    os.environ.update(added)
    try:
        yield
    finally:
        for name in added:
            del os.environ[name]


def _bytes_to_read(task: _Task, data_dir: Path) -> int:
    size = 0
    for path in (answers_file(task.competition, data_dir), *task.submissions.values()):
        with suppress(OSError):
            size += path.stat().st_size
    return size
