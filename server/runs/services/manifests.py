from django.db import transaction
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from grading.manifest import Manifest
from server.accounts.models import User
from server.audits.services import apply_disclosures
from server.errors import Conflict, Refusal
from server.runs.models import Event, ManifestRevision, Run, State, Trust
from server.runs.permissions import require_member
from server.runs.services.pipeline import advance, audited_budget, reopen, start_audit
from server.runs.services.states import lock, log


def add_revision(run: Run, manifest: Manifest, *, author: User | None) -> bool:
    """Make this the locked run's manifest. Returns whether that changed anything."""
    data = manifest.to_dict()
    if run.revision and run.revision.data == data:
        return False
    number = run.revision.number + 1 if run.revision else 1
    run.revision = ManifestRevision.objects.create(run=run, number=number, data=data, author=author)
    run.save(update_fields=["revision"])
    return True


@transaction.atomic
def edit_manifest(run: Run, manifest: Manifest, *, user: User, merge: bool = False) -> Run:
    """Replace the manifest or, with `merge`, only the fields that `manifest` states."""
    require_member(user, run)
    run = lock(run)
    if run.state == State.RECEIVED:
        raise Conflict(_("The bundle is still being unpacked. Edit the manifest once that is done."))
    if run.is_public or run.is_closed:
        raise Conflict(_("The manifest can be edited only until the run is published or closed."))
    if manifest.benchmark not in (None, run.benchmark_id):
        raise Refusal(_("The benchmark cannot be changed. Upload the bundle again instead."))
    base = run.manifest if merge else Manifest(benchmark=run.benchmark_id)
    budget = audited_budget(run.manifest)
    if add_revision(run, base.overridden_by(manifest), author=user):
        log(run, Event.Kind.MANIFEST, reason=gettext_noop("The team edited the manifest."), actor=user)
        apply_disclosures(run)
    if audited_budget(run.manifest) != budget and run.trust != Trust.REPORTED:
        reopen(run, reason=gettext_noop("The budget was edited, so the audit runs again."))
        start_audit(run, run.attempts.all())
        advance(run)
    return run
