"""The job that joins an upload's parts into the archive that is then unpacked like any other."""

import hashlib
from pathlib import Path

from grading import parts
from server import files
from server.jobs.leases import finishing
from server.jobs.models import Job
from server.jobs.queue import enqueue
from server.uploads.models import Upload


def assemble_bundle(job: Job) -> None:
    upload = job.run.uploads.earliest("created_at")  # A repeat has the same parts.
    with files.scratch_folder() as scratch:
        sha256 = _join(upload, scratch / "bundle")
        files.uploads.take(job.run_id.hex, scratch / "bundle")
    with finishing(job) as run:
        run.bundle_sha256 = sha256
        run.save(update_fields=["bundle_sha256"])
        enqueue(Job.Kind.UNPACK, run)


def _join(upload: Upload, path: Path) -> str:
    digest = hashlib.sha256()
    with path.open("wb") as archive:
        for part in upload.parts.all():
            with files.upload_parts.open(part.key) as stream:
                content = stream.read()
            if parts.checksum(content) != part.sha256:
                raise files.DamagedFile(part.key)
            digest.update(content)
            archive.write(content)
    return digest.hexdigest()
