"""The job that joins an upload's parts into the archive that is then unpacked like any other."""

import hashlib
import os
from pathlib import Path

from grading import parts
from server import files
from server.jobs.leases import finishing
from server.jobs.models import Job
from server.jobs.queue import enqueue
from server.uploads.expiry import discard_parts
from server.uploads.models import Upload


class DamagedPart(Exception):
    """It was whole when it arrived, so the fault is ours."""


def assemble_bundle(job: Job) -> None:
    upload = job.run.uploads.earliest("created_at")  # Any later one was a repeat, with the same content.
    with files.scratch_folder() as scratch:
        sha256 = _join(upload, scratch / "bundle")
        files.uploads.take(job.run_id.hex, scratch / "bundle")
    with finishing(job) as run:
        run.bundle_sha256 = sha256
        run.save(update_fields=["bundle_sha256"])
        enqueue(Job.Kind.UNPACK, run)
    discard_parts(upload)


def _join(upload: Upload, path: Path) -> str:
    digest = hashlib.sha256()
    with path.open("wb") as archive:
        for part in upload.parts.all():
            with files.upload_parts.open(part.key) as stream:
                content = stream.read()
            if parts.checksum(content) != part.sha256:
                raise DamagedPart(part.key)
            digest.update(content)
            archive.write(content)
        archive.flush()
        os.fsync(archive.fileno())  # The parts are about to go.
    return digest.hexdigest()
