"""Grades many requests on several cores, with a task for each competition."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from concurrent.futures import as_completed
from concurrent.futures.process import BrokenProcessPool
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from grading.labels import answers_file
from grading.local.requests import GradeRequest
from grading.local.workers import grade_in_worker, process_pool
from grading.verdicts import Outcome, Verdict

_DIED = Verdict(
    Outcome.ERROR, errors=("The process that graded this file died, perhaps for lack of memory.",)
)


@dataclass(frozen=True, slots=True)
class _Task:
    competition: str
    answers: Path
    submissions: dict[int, Path]
    """By their positions among the requests."""


def grade_requests(requests: Sequence[GradeRequest], data_dir: Path) -> Iterator[tuple[int, Verdict]]:
    """Grade in parallel, and yield each request's position and verdict as soon as it is known."""
    pending: defaultdict[str, dict[int, Path]] = defaultdict(dict)
    for position, request in enumerate(requests):
        if verdict := request.verdict_without_labels():
            yield position, verdict
        elif request.submission:
            pending[request.competition][position] = request.submission
    tasks = [_Task(name, answers_file(name, data_dir), files) for name, files in pending.items()]
    # The largest go first, so that the cores finish together.
    tasks.sort(key=_bytes_to_read, reverse=True)

    unfinished = {position for task in tasks for position in task.submissions}
    for position, verdict in _run(tasks):
        unfinished.remove(position)
        yield position, verdict
    # A process that dies takes the pool with it. What is left runs alone, so only the culprit is lost.
    for position in sorted(unfinished):
        competition = requests[position].competition
        alone = _Task(
            competition, answers_file(competition, data_dir), {position: pending[competition][position]}
        )
        yield position, dict(_run([alone])).get(position, _DIED)


def _run(tasks: Sequence[_Task]) -> Iterator[tuple[int, Verdict]]:
    """Run the tasks in a new pool and yield their verdicts. If a process dies, the rest yield none."""
    with process_pool(len(tasks)) as pool:
        futures = {}
        with suppress(BrokenProcessPool):
            for task in tasks:
                paths = list(task.submissions.values())
                futures[pool.submit(grade_in_worker, task.competition, paths, task.answers)] = task
        for future in as_completed(futures):
            with suppress(BrokenProcessPool):
                yield from zip(futures[future].submissions, future.result(), strict=True)


def _bytes_to_read(task: _Task) -> int:
    size = 0
    for path in (task.answers, *task.submissions.values()):
        with suppress(OSError):
            size += path.stat().st_size
    return size
