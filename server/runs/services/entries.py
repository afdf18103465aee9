"""Makes a run of a bundle that has arrived, by whichever route, and never two runs of the same one."""

import hashlib
import json
import uuid
from dataclasses import dataclass

from django.db import transaction
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from grading.catalog import MLE_BENCH
from grading.manifest import Manifest
from server.accounts.models import Team, User
from server.accounts.services import personal_team
from server.catalog.queries import named_benchmark
from server.errors import NotAllowed
from server.fairuse.quotas import require_room, require_upload_left
from server.runs.models import Event, Run
from server.runs.services.corrections import change_choices, require_supersedable
from server.runs.services.manifests import add_revision
from server.runs.services.states import log


@dataclass(frozen=True, kw_only=True)
class Entry:
    """What comes with a bundle. None leaves a choice at its default or, for a repeat, as it was."""

    user: User
    manifest: Manifest = Manifest()  # noqa: RUF009 (it is frozen)
    team: Team | None = None
    artifacts_public: bool | None = None
    supersedes: Run | None = None


@dataclass(frozen=True)
class Bundle:
    name: str
    size: int
    fingerprint: str
    sha256: str = ""
    """Of an archive that came in parts, it is known only once they are joined."""


@transaction.atomic
def enter(
    entry: Entry, bundle: Bundle, *, run_id: uuid.UUID | None = None, room_reserved: bool = False
) -> tuple[Run, bool]:
    """The run, and whether it is new. If so, the caller queues its first job in the same transaction."""
    team = lock_entrant(entry)
    if run := repeat_entry(entry, team, bundle.fingerprint):
        return run, False
    require_upload_left(entry.user)
    if not room_reserved:
        require_room(entry.user, bundle.size)
    return _apply_choices(entry, _create(entry, team, bundle, run_id or uuid.uuid4())), True


def lock_entrant(entry: Entry) -> Team:
    """Check an entry and return its team. Uploads take turns on the user, for quotas, and on the team."""
    User.objects.select_for_update(no_key=True).get(id=entry.user.id)
    team = entry.team or personal_team(entry.user)
    if not entry.user.teams.filter(id=team.id).exists():
        raise NotAllowed(_("You are not in that team."))
    named_benchmark(entry.manifest.benchmark or MLE_BENCH)
    if entry.supersedes:
        require_supersedable(entry.supersedes, team)
    return Team.objects.select_for_update(no_key=True).get(id=team.id)


def repeat_entry(entry: Entry, team: Team, fingerprint: str) -> Run | None:
    """The open run that the locked team made of the same bundle and manifest, with the entry's choices."""
    run = team.runs.exclude(state__in=Run.CLOSED).filter(entry_key=_key(entry, fingerprint)).first()
    return _apply_choices(entry, run) if run else None


def clean_name(name: str) -> str:
    return "".join(filter(str.isprintable, name))[:255]


def _key(entry: Entry, fingerprint: str) -> str:
    stated = json.dumps([fingerprint, entry.manifest.to_dict()], sort_keys=True)
    return hashlib.sha256(stated.encode()).hexdigest()


def _apply_choices(entry: Entry, run: Run) -> Run:
    return change_choices(
        run, user=entry.user, artifacts_public=entry.artifacts_public, supersedes=entry.supersedes
    )


def _create(entry: Entry, team: Team, bundle: Bundle, run_id: uuid.UUID) -> Run:
    run = Run.objects.create(
        id=run_id,
        team=team,
        uploaded_by=entry.user,
        benchmark=named_benchmark(entry.manifest.benchmark or MLE_BENCH),
        artifacts_public=bool(entry.artifacts_public),
        bundle_name=clean_name(bundle.name),
        bundle_size=bundle.size,
        bundle_sha256=bundle.sha256,
        entry_key=_key(entry, bundle.fingerprint),
    )
    add_revision(run, entry.manifest, author=entry.user)
    log(run, Event.Kind.STATE, reason=gettext_noop("The bundle was uploaded."), actor=entry.user)
    return run
