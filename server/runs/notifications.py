"""Tells a run's team what became of it. Mail never holds a score, so it cannot show one that is hidden."""

from django.contrib.auth.models import AnonymousUser
from django.db.models import QuerySet
from django.utils.functional import Promise
from django.utils.translation import gettext, gettext_lazy

from server.accounts.queries import addresses_of
from server.audits.models import Finding, FindingStatus
from server.audits.queries import findings_of
from server.mail.outbox import compose, link_to, post
from server.runs.models import Event, Run, State
from server.runs.queries import waiting_for

_GRADED = gettext_lazy("%(agent)s is graded")
_GRADED_AND_QUESTIONED = gettext_lazy("%(agent)s is graded, with findings that need an answer")
_QUESTIONED = gettext_lazy("%(agent)s has a new finding that needs an answer")
_CHANGES_REQUESTED = gettext_lazy("%(agent)s needs changes to its manifest")
_DECIDED: dict[str, Promise] = {
    State.PUBLISHED: gettext_lazy("%(agent)s is published"),
    State.REJECTED: gettext_lazy("%(agent)s was rejected"),
    State.REFUSED: gettext_lazy("The bundle of %(agent)s was refused"),
}


def announce_event(event: Event) -> None:
    run = event.run
    if event.kind == Event.Kind.CHANGES:
        _tell(run, _CHANGES_REQUESTED, event.reason)
    elif event.kind == Event.Kind.STATE and event.state == State.GRADED:
        _tell(run, _GRADED_AND_QUESTIONED if _questions(run).exists() else _GRADED, *waiting_for(run))
    elif event.kind == Event.Kind.STATE and event.state in _DECIDED:
        _tell(run, _DECIDED[event.state], event.reason)


def announce_finding(finding: Finding) -> None:
    """Findings that are raised during grading are announced together, once it ends."""
    run = finding.run
    if not run.is_working and _questions(run).filter(id=finding.id).exists():
        _tell(run, _QUESTIONED, gettext("You can reply to it before a reviewer decides."))


def _questions(run: Run) -> QuerySet[Finding]:
    """As anyone but staff sees them: some findings would give a hidden score away."""
    return findings_of(run, AnonymousUser()).filter(status=FindingStatus.OPEN)


def _tell(run: Run, headline: Promise, *paragraphs: str) -> None:
    if recipients := addresses_of(run.team.members.all()):
        news = str(headline) % {"agent": run.agent}
        body = compose("run", run=run, news=f"{news}.", paragraphs=paragraphs, url=link_to("run", run.id))
        post(recipients, subject=news, body=body)
