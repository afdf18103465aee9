"""What a team may change about a run besides its manifest: what is public, and which run it supersedes."""

from django.db import transaction
from django.utils.translation import gettext as _

from server.accounts.models import Team, User
from server.errors import Conflict, Refusal
from server.runs.models import Event, Run, State
from server.runs.permissions import require_member
from server.runs.services.states import lock, log, move


@transaction.atomic
def change_choices(
    run: Run, *, user: User, artifacts_public: bool | None = None, supersedes: Run | None = None
) -> Run:
    """None leaves a choice as it is."""
    require_member(user, run)
    run = lock(run)
    if artifacts_public is not None and artifacts_public != run.artifacts_public:
        run.artifacts_public = artifacts_public
        run.save(update_fields=["artifacts_public"])
        shown = "public" if artifacts_public else "private"
        log(run, Event.Kind.CHOICE, reason=f"Logs and code were made {shown}.", actor=user)
    if supersedes and supersedes.id != run.supersedes_id:
        _supersede(run, supersedes, user)
    return run


def require_supersedable(old: Run, team: Team) -> None:
    if old.team_id != team.id:
        raise Refusal(_("A run can supersede only a run of the same team."))


def withdraw_superseded(run: Run) -> None:
    """Called as a locked run is published. Until then the old one stands, so the team is never off the board.

    Every lock is taken before the board changes, newest run first, so that no two writers deadlock.
    """
    chain = [run]
    while chain[-1].supersedes:
        chain.append(lock(chain[-1].supersedes))
    for old in chain[1:]:
        if not old.is_closed:
            move(old, State.WITHDRAWN, reason=f"It was superseded by run {run.id}.")


def _supersede(run: Run, old: Run, user: User) -> None:
    require_supersedable(old, run.team)
    if old.created_at >= run.created_at:
        raise Refusal(_("A run can supersede only an earlier one."))
    if run.is_closed:
        raise Conflict(_("The run is closed."))
    if run.is_public and run.supersedes_id:
        raise Conflict(_("The run has already superseded another."))
    run.supersedes = old
    run.save(update_fields=["supersedes"])
    log(run, Event.Kind.CHOICE, reason=f"It supersedes run {old.id}.", actor=user)
    if run.state == State.PUBLISHED:
        withdraw_superseded(run)
