"""Takes a bundle in. Reading it is a job, so that no request waits on a large archive."""

import os
from pathlib import Path

from django.conf import settings
from django.db import transaction
from django.utils.translation import gettext as _

from grading.bundles import SNIFF_BYTES, BundleRefused, sniff_archive
from grading.catalog import MLE_BENCH
from grading.manifest import Manifest
from server import files
from server.accounts.models import Team, User
from server.accounts.services import personal_team
from server.catalog.models import Benchmark
from server.errors import NotAllowed, Refusal, TooLarge
from server.jobs.models import Job
from server.jobs.queue import enqueue
from server.middleware import upload_limit_message
from server.runs.models import Event, Run
from server.runs.services.manifests import add_revision
from server.runs.services.states import log


def receive_bundle(
    archive: Path, *, name: str, manifest: Manifest, user: User, team: Team | None = None
) -> Run:
    """Create a run from an archive in the scratch folder, which may be moved away."""
    if team and not user.teams.filter(id=team.id).exists():
        raise NotAllowed(_("You are not in that team."))
    size = archive.stat().st_size
    if size > settings.MAX_UPLOAD_BYTES:
        raise TooLarge(upload_limit_message(settings.MAX_UPLOAD_BYTES))
    with archive.open("rb") as stream:
        try:
            sniff_archive(stream.read(SNIFF_BYTES))
        except BundleRefused as error:
            raise Refusal(str(error)) from error
        os.fsync(stream.fileno())  # Once we have answered, the team may delete its copy.

    run = Run(
        team=team or personal_team(user),
        uploaded_by=user,
        benchmark=named_benchmark(manifest.benchmark or MLE_BENCH),
        bundle_name="".join(filter(str.isprintable, name))[:255],
        bundle_size=size,
        bundle_sha256=files.checksum(archive),
    )
    files.uploads.take(run.id.hex, archive)
    with transaction.atomic():
        run.save()
        add_revision(run, manifest, author=user)
        log(run, Event.Kind.STATE, reason="The bundle was uploaded.", actor=user)
        enqueue(Job.Kind.UNPACK, run)
    return run


def named_benchmark(name: str) -> Benchmark:
    benchmark = Benchmark.objects.filter(id__iexact=name).first()
    if benchmark is None:
        known = ", ".join(Benchmark.objects.values_list("id", flat=True))
        raise Refusal(
            _("There is no benchmark “%(name)s” here. There is: %(known)s.") % {"name": name, "known": known}
        )
    return benchmark
