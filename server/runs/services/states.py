"""The only place where a run changes state."""

import logging

from django.utils.translation import gettext as _

from server.accounts.models import User
from server.boards.services import record_standing
from server.errors import Conflict
from server.jobs.queue import cancel
from server.runs.models import Event, Run, State
from server.runs.notifications import announce_event

logger = logging.getLogger(__name__)

_NEXT_STATES: dict[str, set[State]] = {
    State.RECEIVED: {State.GRADING, State.REFUSED, State.REJECTED, State.WITHDRAWN},
    State.GRADING: {State.GRADED, State.REJECTED, State.WITHDRAWN},
    State.GRADED: {State.GRADING, State.PUBLISHED, State.REJECTED, State.WITHDRAWN},
    State.PUBLISHED: {State.REJECTED, State.WITHDRAWN},
}


def lock(run: Run) -> Run:
    """The run as it is now, ours until the transaction ends. Every writer starts here."""
    return Run.objects.select_for_update(no_key=True).get(id=run.id)


def move(run: Run, state: State, *, reason: str, actor: User | None = None) -> None:
    """Change a locked run's state, with its history and its standing. Doing so twice is harmless."""
    if run.state == state:
        return
    if state not in _NEXT_STATES.get(run.state, ()):
        raise Conflict(
            _("A run that is %(state)s cannot become %(next)s.")
            % {"state": run.get_state_display().lower(), "next": state.label.lower()}
        )
    run.state = state
    run.save()
    logger.info("Run %s is now %s.", run.id, state.value, extra={"run_id": run.id})
    log(run, Event.Kind.STATE, reason=reason, actor=actor)
    if run.is_closed:
        cancel(run.jobs.all())
    record_standing(run, reason)


def log(run: Run, kind: Event.Kind, *, reason: str, actor: User | None = None) -> None:
    announce_event(Event.objects.create(run=run, kind=kind, state=run.state, actor=actor, reason=reason))
