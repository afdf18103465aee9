"""Removes what uploads leave behind."""

from django.db import transaction
from django.db.models import Exists, OuterRef
from django.utils import timezone

from server import files
from server.jobs.models import Job
from server.uploads.models import Upload


def expire_uploads() -> None:
    """One whose parts still wait for a worker is kept, however long that takes."""
    awaited = Job.objects.filter(run=OuterRef("run"), kind=Job.Kind.ASSEMBLE, status__in=Job.ACTIVE)
    expired = Upload.objects.filter(~Exists(awaited), expires_at__lte=timezone.now())
    for upload_id in expired.values_list("id", flat=True):
        with transaction.atomic():  # Waits for a request that is postponing it at this very moment.
            upload = expired.select_for_update().filter(id=upload_id).first()
        if upload:
            discard_parts(upload)
            upload.delete()


def discard_parts(upload: Upload) -> None:
    """The whole folder goes, since a request that died may have left a file without a row."""
    files.upload_parts.delete_folder(upload.id.hex)
    upload.parts.all().delete()
