"""What this machine offers to replays, under the operator's settings: a sandbox, and public data."""

from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from django.conf import settings

from grading.labels import official_data_dir
from grading.replay.data import label_folders, public_folders
from grading.replay.plan import ReplayUnavailable
from grading.replay.runtime import Runtime
from grading.replay.sandbox import ReplaySandbox
from server.catalog.models import PublicFile
from server.replays.models import DataFolder


@dataclass(frozen=True)
class SandboxCheck:
    capped_by: str = ""
    problem: str = ""


@cache
def check_sandbox() -> SandboxCheck:
    try:
        return SandboxCheck(capped_by=_sandbox().check())
    except ReplayUnavailable as error:
        return SandboxCheck(problem=str(error))


def sandbox() -> ReplaySandbox:
    labels = label_folders([*settings.REPLAY_DATA_DIRS, *_imported_folders(), official_data_dir()])
    return replace(_sandbox(), hidden=[settings.HOME, *labels])


def local_data() -> dict[str, Path]:
    return public_folders(settings.REPLAY_DATA_DIRS or _imported_folders())


def replayable_competitions() -> frozenset[str]:
    """Those whose public data is on this machine or, for custom benchmarks, in the server's storage."""
    if check_sandbox().problem:
        return frozenset()
    return frozenset([*local_data(), *PublicFile.objects.values_list("competition", flat=True)])


def _imported_folders() -> list[Path]:
    return [Path(folder.path) for folder in DataFolder.objects.all()]


def _sandbox() -> ReplaySandbox:
    if settings.REPLAY_IMAGE:
        runtime = Runtime.of_image(Path(settings.REPLAY_IMAGE), settings.REPLAY_PYTHON)
    else:
        runtime = Runtime.of_python(Path(settings.REPLAY_PYTHON))
    if settings.REPLAY_WEIGHTS:
        runtime = runtime.with_weights(Path(settings.REPLAY_WEIGHTS))
    return ReplaySandbox(runtime, user=settings.REPLAY_USER)
