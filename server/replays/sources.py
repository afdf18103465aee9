"""An attempt's stored code, as a replay sees it."""

from grading.replay.sources import Sources, uses_gpu
from server import files
from server.runs.models import Attempt


def sources_of(attempt: Attempt) -> Sources:
    run = attempt.run
    return Sources.choose(
        attempt.code.all(),
        folder=attempt.folder,
        submitted=set(run.attempts.exclude(submission=None).values_list("submission__sha256", flat=True)),
        command=run.manifest.replay.command,
    )


def needs_gpu(attempt: Attempt, sources: Sources) -> bool:
    """Most teams declare the standard budget's GPU whatever they ran, so the code must use one too."""
    if attempt.run.manifest.budget.gpus == 0:
        return False
    return uses_gpu(sources.stated_command or "") or any(
        uses_gpu(_read(file.sha256)) for file in sources.given.values()
    )


def _read(sha256: str) -> str:
    with files.bundle_files.open(sha256) as stream:
        return stream.read().decode(errors="replace")
