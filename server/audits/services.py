"""Writes to findings. A function that takes a run expects it locked, unless it takes a user too."""

from collections.abc import Iterable

from django.db import transaction
from django.db.models import Q
from django.utils.translation import gettext as _

from grading.secrets import mask_secrets
from server.accounts.models import User
from server.audits.models import Finding, FindingStatus, Reply, Resolution, Ruling
from server.audits.rules import ABOUT_THE_BUDGET, Rule, covering_disclosure
from server.errors import Conflict, stated
from server.runs.models import Attempt, Event, Run
from server.runs.notifications import announce_finding
from server.runs.permissions import require_member, require_staff
from server.runs.services.standing import refresh_standing
from server.runs.services.states import lock, log
from server.text import storable


def raise_finding(
    run: Run,
    *,
    rule: str,
    attempt: Attempt | None,
    explanation: str,
    path: str = "",
    line: int | None = None,
    excerpt: str = "",
    resembles: Attempt | None = None,
) -> Finding:
    """Finding the same thing again adds nothing, and leaves a reviewer's decision standing."""
    explanation, excerpt = (storable(mask_secrets(text)) for text in (explanation, excerpt))
    same = run.findings.filter(rule=rule, attempt=attempt, path=path, line=line)
    if rule in ABOUT_THE_BUDGET:  # It names the declared figure, and a decision holds only for that one.
        same = same.filter(explanation=explanation)
    if rule == Rule.REPLAY_MISMATCH:  # Each replay is new evidence.
        same = same.filter(status=FindingStatus.OPEN)
    if existing := same.exclude(status=FindingStatus.LAPSED).first():
        return existing
    finding = run.findings.create(
        rule=rule,
        attempt=attempt,
        explanation=explanation,
        path=path,
        line=line,
        excerpt=excerpt,
        resembles=resembles,
    )
    _follow_disclosures(run, finding)
    announce_finding(finding)
    return finding


def apply_disclosures(run: Run) -> None:
    """Close the findings that the manifest now admits to, and reopen those that it no longer does."""
    for finding in run.findings.filter(status__in=[FindingStatus.OPEN, FindingStatus.DISCLOSED]):
        _follow_disclosures(run, finding)


def lapse(findings: Iterable[Finding]) -> None:
    for finding in findings:
        _set_status(finding, FindingStatus.LAPSED, "The declared budget changed, and the audit ran again.")


@transaction.atomic
def resolve_finding(finding: Finding, *, reviewer: User, decision: str, reason: str) -> Finding:
    """A decision is final. Of two reviewers who decide at once, the second is told of the first."""
    require_staff(reviewer)
    run = _lock_open(finding.run)
    finding = run.findings.get(id=finding.id)
    if finding.status != FindingStatus.OPEN:
        raise Conflict(
            _("The finding is no longer open: %(status)s.") % {"status": finding.get_status_display()}
        )
    _decide(run, [finding], reviewer, Ruling(decision), stated(reason))
    return finding


@transaction.atomic
def resolve_rule(run: Run, rule: str, *, reviewer: User, decision: str, reason: str) -> list[Finding]:
    """One decision for all of a run's open findings under a rule."""
    require_staff(reviewer)
    run = _lock_open(run)
    findings = list(run.findings.filter(rule=rule, status=FindingStatus.OPEN).select_related("attempt"))
    if not findings:
        raise Conflict(_("The run has no open finding under that rule."))
    _decide(run, findings, reviewer, Ruling(decision), stated(reason))
    return findings


@transaction.atomic
def reply_to_finding(finding: Finding, *, author: User, text: str) -> Reply:
    require_member(author, finding.run)
    _lock_open(finding.run)
    return finding.replies.create(author=author, text=stated(text))


def _lock_open(run: Run) -> Run:
    run = lock(run)
    if run.is_closed:
        raise Conflict(_("The run is closed."))
    return run


def _decide(run: Run, findings: list[Finding], reviewer: User, ruling: Ruling, reason: str) -> None:
    status = FindingStatus.UPHELD if ruling == Ruling.UPHOLD else FindingStatus.DISMISSED
    for finding in findings:
        _set_status(finding, status, reason, reviewer)
        if status == FindingStatus.UPHELD:
            _enforce(run, finding, reviewer, reason)
    refresh_standing(run, f"A finding was {status}: {reason}")


def _enforce(run: Run, finding: Finding, reviewer: User, reason: str) -> None:
    if attempt := finding.attempt:
        # What a crashed attempt learned, its re-run may have used.
        slot = run.attempts.filter(competition=attempt.competition_id, seed=attempt.seed, void_reason="")
        if slot.filter(Q(id=attempt.id) | Q(superseded=False)).update(void_reason=reason):
            log(run, Event.Kind.VOID, reason=f"{attempt}: {reason}", actor=reviewer)
    if finding.rule == Rule.GRADER_FEEDBACK and not run.feedback_upheld:
        run.feedback_upheld = True
        run.save(update_fields=["feedback_upheld"])
        log(run, Event.Kind.TRACK, reason=f"It saw test scores while it ran: {reason}", actor=reviewer)


def _follow_disclosures(run: Run, finding: Finding) -> None:
    disclosure = covering_disclosure(finding.rule, run.manifest)
    if disclosure and finding.status == FindingStatus.OPEN:
        _set_status(finding, FindingStatus.DISCLOSED, f"The manifest discloses {disclosure}.")
    elif not disclosure and finding.status == FindingStatus.DISCLOSED:
        _set_status(finding, FindingStatus.OPEN, "The manifest no longer discloses it.")


def _set_status(finding: Finding, status: FindingStatus, reason: str, reviewer: User | None = None) -> None:
    finding.status = status
    finding.save(update_fields=["status"])
    Resolution.objects.create(finding=finding, status=status, reviewer=reviewer, reason=reason)
