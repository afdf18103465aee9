"""Lays out in a scratch folder what one replay is given."""

import os
import shutil
from collections.abc import Mapping
from pathlib import Path

from django.conf import settings

from grading.engine import max_submission_bytes
from grading.replay.ids import Shuffle
from grading.replay.layout import Layout
from grading.replay.plan import Limits, ReplayUnavailable
from grading.replay.runtime import Runtime
from grading.replay.sandbox import Task
from grading.replay.sources import Sources
from server import files
from server.catalog.models import Competition
from server.replays import host
from server.replays.models import Replay


def stage(replay: Replay, sources: Sources, runtime: Runtime, scratch: Path) -> tuple[Task, Shuffle | None]:
    """Raises BadPaths."""
    competition, manifest = replay.attempt.competition, replay.attempt.run.manifest
    layout = Layout.of(manifest.replay, runtime.occupied)
    code = {name: file.sha256 for name, file in sources.given.items()}
    source = _copy(files.bundle_files, code, scratch / "source")
    data = _public_data(competition, scratch / "data")
    (scratch / "shuffled").mkdir()
    shuffle = Shuffle.draw(competition.id, competition.grader, data, scratch / "shuffled")
    for path in scratch.rglob("*"):  # The code may run as another user. Only we can enter `scratch` itself.
        path.chmod(0o755)
    cpus = os.cpu_count() or 1
    task = Task(
        command=sources.command(runtime.python),
        source=source,
        data=data,
        replacements=shuffle.files if shuffle else (),
        layout=layout,
        limits=_limits(replay),
        threads=min(manifest.budget.cpus or cpus, cpus),
        destination=scratch / "output.csv",
    )
    return task, shuffle


def _limits(replay: Replay) -> Limits:
    assert replay.claim.labels
    hours = replay.attempt.run.manifest.budget.hours
    return Limits(
        seconds=min(hours * 3600, settings.REPLAY_SECONDS) if hours else settings.REPLAY_SECONDS,
        memory_bytes=settings.REPLAY_MEMORY_BYTES,
        processes=settings.REPLAY_PROCESSES,
        disk_bytes=settings.REPLAY_DISK_BYTES,
        log_bytes=settings.REPLAY_LOG_BYTES,
        output_bytes=max_submission_bytes(replay.attempt.competition.grader, replay.claim.labels.size),
    )


def _public_data(competition: Competition, folder: Path) -> Path:
    if stored := dict(competition.public_files.values_list("name", "sha256")):
        return _copy(files.public_files, stored, folder)
    if local := host.local_data().get(competition.id):
        return local
    raise ReplayUnavailable(f"The public data of {competition} is no longer on this machine.")


def _copy(store: files.Store, checksums: Mapping[str, str], folder: Path) -> Path:
    for name, sha256 in checksums.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        with store.open(sha256) as stream, (folder / name).open("wb") as copy:
            shutil.copyfileobj(stream, copy)
    return folder
