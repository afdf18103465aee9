"""An upload's life: it is started, takes parts, and is completed or abandoned."""

import hashlib
from pathlib import Path
from typing import Protocol

from django.conf import settings
from django.db import transaction
from django.http import UnreadablePostError
from django.utils import timezone
from django.utils.translation import gettext as _

from grading import parts
from server import files
from server.errors import Conflict, Refusal
from server.fairuse.quotas import require_room, require_upload_left
from server.jobs.models import Job
from server.jobs.queue import enqueue
from server.runs.models import Run
from server.runs.services.entries import Bundle, Entry, clean_name, enter, lock_entrant, repeat_entry
from server.runs.services.uploads import require_allowed_size, require_archive
from server.uploads.models import Part, Upload

_CHUNK_BYTES = 256 * 1024


class Body(Protocol):
    def read(self, size: int, /) -> bytes: ...


@transaction.atomic
def start_upload(entry: Entry, *, name: str, size: int, fingerprint: str = "") -> Upload | Run:
    """Begin or resume an upload, or return the run that the team has already made of this bundle.

    What would refuse the entry at the end refuses it now, before anything is sent.
    """
    require_allowed_size(size)
    team = lock_entrant(entry)
    if fingerprint and (run := repeat_entry(entry, team, fingerprint)):
        return run
    require_upload_left(entry.user)
    upload = entry.user.uploads.unfinished().filter(name=clean_name(name), size=size).first()
    if upload is None:
        require_room(entry.user, size)
        upload = Upload(user=entry.user, name=clean_name(name), size=size)
    _keep_alive(upload)
    return upload


def receive_part(upload: Upload, number: int, body: Body, *, sha256: str) -> Part:
    """Keep a part, in place of any earlier one with its number."""
    _require_unfinished(upload)
    if number >= upload.part_count:
        raise Refusal(_("The last part of this upload is number %(last)d.") % {"last": upload.part_count - 1})
    part = Part(upload=upload, number=number, sha256=sha256)
    with files.scratch_folder() as scratch:
        _spool(part, body, scratch / "part")
        if number == 0:
            require_archive(scratch / "part")
        files.upload_parts.take(part.key, scratch / "part")
    try:
        replaced = _record(part)
    except Conflict:
        files.upload_parts.delete(part.key)
        raise
    if replaced:
        files.upload_parts.delete(replaced.key)
    return part


@transaction.atomic
def complete_upload(upload: Upload, entry: Entry, *, fingerprint: str) -> Run:
    """Make the run. No part is read: a worker joins them. Completing twice gives the same run."""
    lock_entrant(entry)
    upload = _lock(upload)
    if upload.run:
        return upload.run
    _require_whole(upload, fingerprint)
    upload.run, created = enter(entry, Bundle(upload.name, upload.size, fingerprint), room_reserved=True)
    _keep_alive(upload)
    if created:
        enqueue(Job.Kind.ASSEMBLE, upload.run)
    return upload.run


@transaction.atomic
def abandon_upload(upload: Upload) -> None:
    """Its room is free at once, and the next sweep removes its parts."""
    upload = _lock(upload)
    _require_unfinished(upload)
    upload.expires_at = timezone.now()
    upload.save()


def _spool(part: Part, body: Body, path: Path) -> None:
    size, digest = part.upload.size_of_part(part.number), hashlib.sha256()
    with path.open("wb") as spool:
        while spool.tell() <= size and (chunk := _read(body)):
            digest.update(chunk)
            spool.write(chunk)
        if spool.tell() != size:
            raise Refusal(_("This part must have %(size)d bytes.") % {"size": size})
        if digest.hexdigest() != part.sha256:
            raise Refusal(_("The part does not match its checksum. Send it again."))


def _read(body: Body) -> bytes:
    try:
        return body.read(_CHUNK_BYTES)
    except UnreadablePostError:  # The connection was cut, which leaves the part short.
        return b""


@transaction.atomic
def _record(part: Part) -> Part | None:
    upload = _lock(part.upload)
    _require_unfinished(upload)
    same_number = upload.parts.filter(number=part.number)
    replaced = same_number.first()
    same_number.delete()
    part.save()
    _keep_alive(upload)
    return replaced


def _require_whole(upload: Upload, fingerprint: str) -> None:
    checksums = dict(upload.parts.values_list("number", "sha256"))
    if missing := [number for number in range(upload.part_count) if number not in checksums]:
        raise Conflict(
            _("The upload lacks %(missing)d of its %(total)d parts, first of all number %(first)d.")
            % {"missing": len(missing), "total": upload.part_count, "first": missing[0]}
        )
    if parts.fingerprint(checksums.values()) != fingerprint:
        raise Conflict(_("The parts do not match the fingerprint. Send those that differ again."))


def _lock(upload: Upload) -> Upload:
    locked = Upload.objects.unexpired().select_for_update().filter(id=upload.id).first()
    if locked is None:
        raise Conflict(_("The upload has expired. Start it again."))
    return locked


def _require_unfinished(upload: Upload) -> None:
    if upload.run_id:
        raise Conflict(_("The upload is already complete."))


def _keep_alive(upload: Upload) -> None:
    upload.expires_at = timezone.now() + settings.UPLOAD_LIFETIME
    upload.save()
