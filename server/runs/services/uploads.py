"""Takes a whole archive in. Reading it is a job, so that no request waits on a large one."""

import hashlib
import uuid
from pathlib import Path

from django.conf import settings
from django.db import transaction

from grading import parts
from grading.bundles import SNIFF_BYTES, BundleRefused, sniff_archive
from grading.manifest import Manifest
from server import files
from server.accounts.models import Team, User
from server.errors import Refusal, TooLarge
from server.jobs.models import Job
from server.jobs.queue import enqueue
from server.middleware import upload_limit_message
from server.runs.models import Run
from server.runs.services.entries import Bundle, Entry, enter


def receive_bundle(
    archive: Path,
    *,
    name: str,
    manifest: Manifest,
    user: User,
    team: Team | None = None,
    artifacts_public: bool | None = None,
    supersedes: Run | None = None,
) -> Run:
    """The run for an archive in the scratch folder, which may be moved away."""
    entry = Entry(
        user=user, manifest=manifest, team=team, artifacts_public=artifacts_public, supersedes=supersedes
    )
    require_allowed_size(archive.stat().st_size)
    require_archive(archive)
    bundle = _measure(archive, name)

    # Stored first, since a remote storage may take minutes, and no lock should be held for those.
    run_id = uuid.uuid4()
    files.uploads.take(run_id.hex, archive)
    try:
        with transaction.atomic():
            run, created = enter(entry, bundle, run_id=run_id)
            if created:
                enqueue(Job.Kind.UNPACK, run)
    except Refusal:  # After any other error the archive stays: a commit can succeed and its answer be lost.
        files.uploads.delete(run_id.hex)
        raise
    if not created:
        files.uploads.delete(run_id.hex)
    return run


def require_allowed_size(size: int) -> None:
    if size > settings.MAX_UPLOAD_BYTES:
        raise TooLarge(upload_limit_message(settings.MAX_UPLOAD_BYTES))


def require_archive(path: Path) -> None:
    """Judged by the first bytes alone."""
    with path.open("rb") as stream:
        try:
            sniff_archive(stream.read(SNIFF_BYTES))
        except BundleRefused as error:
            raise Refusal(str(error)) from error


def _measure(archive: Path, name: str) -> Bundle:
    size, whole, checksums = archive.stat().st_size, hashlib.sha256(), []
    with archive.open("rb") as stream:
        for part in parts.read_parts(stream, size):
            whole.update(part)
            checksums.append(parts.checksum(part))
    return Bundle(name, size, parts.fingerprint(checksums), whole.hexdigest())
