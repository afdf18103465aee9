"""The demo: the practice benchmark, and baseline agents that take the same path as any other run."""

import secrets
import shutil
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from django.conf import settings
from django.utils.translation import gettext_noop

from grading.custom_benchmark import read_benchmark
from grading.manifest import Manifest
from grading.practice import PracticeKit, build_practice
from server import files
from server.accounts.models import User
from server.accounts.services import ensure_user
from server.catalog.custom import import_benchmark
from server.jobs.models import Queue
from server.jobs.sandbox import shared_sandbox
from server.jobs.sweep import sweep
from server.jobs.worker import WorkerProcess
from server.replays.host import check_sandbox
from server.replays.services import replay_sample
from server.runs.models import Review, Run, State
from server.runs.services.reviews import review_run
from server.runs.services.uploads import receive_bundle

ADMIN = "admin"
_UPLOADER = "practice-baselines"
_REVIEWER = "demo-setup"
_APPROVAL = gettext_noop(
    "Approved automatically while the demo was set up. This baseline's code ships with Medalboard."
)


@dataclass(frozen=True)
class Demo:
    username: str
    password: str | None
    """Known only when the account has just been made."""
    example_bundle: Path


def install_demo(progress: Callable[[str], None]) -> Demo:
    """A start that was cut short is finished by the next one; after that, this changes nothing."""
    example = settings.HOME / "example-bundle.zip"
    if not example.exists():
        progress("Setting up the demo: fitting the practice benchmark's baseline models...")
        with files.scratch_folder() as scratch:
            kit = build_practice(scratch / "practice")
            import_benchmark(read_benchmark(kit.benchmark))
            progress("Uploading, grading and reviewing the baseline agents...")
            _enter_baselines(kit)
            shutil.move(kit.example_bundle, example)
    return Demo(ADMIN, _create_admin(), example)


def _enter_baselines(kit: PracticeKit) -> None:
    uploader, reviewer = ensure_user(_UPLOADER), ensure_user(_REVIEWER, staff=True)
    runs = [
        Run.objects.filter(uploaded_by=uploader, bundle_name=bundle.name).first()
        or receive_bundle(bundle, name=bundle.name, manifest=Manifest(), user=uploader)
        for bundle in kit.bundles
    ]
    _work_until_graded(runs)
    for run in runs[:-1]:  # The last is left in the review queue, for the visitor.
        run.refresh_from_db()
        if run.state != State.PUBLISHED:
            review_run(run, reviewer=reviewer, decision=Review.Decision.APPROVE, reason=_APPROVAL)
    if not check_sandbox().problem:  # Only queued: the worker replays them while the site is up.
        replay_sample(max(runs[:-1], key=_medals), user=reviewer)


def _medals(run: Run) -> int:
    return run.attempts.exclude(grade__medal="").count()


def _work_until_graded(runs: list[Run]) -> None:
    worker = WorkerProcess()
    unfinished = Run.objects.filter(
        id__in=[run.id for run in runs], state__in=[State.RECEIVED, State.GRADING]
    )
    worker.drain(Queue.GRADING)
    while unfinished.exists():  # Jobs were postponed, or an interrupted start still holds their leases.
        time.sleep(1)
        sweep()
        worker.drain(Queue.GRADING)
    shared_sandbox().close()


def _create_admin() -> str | None:
    if User.objects.filter(username=ADMIN).exists():
        return None
    password = secrets.token_urlsafe(12)
    User.objects.create_superuser(ADMIN, password=password)
    return password
