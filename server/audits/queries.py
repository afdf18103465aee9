from collections import defaultdict
from dataclasses import dataclass

from django.db.models import BooleanField, Case, Count, Q, QuerySet, Value, When
from django.utils.translation import ngettext

from server.audits.models import Finding, FindingStatus
from server.audits.rules import ALWAYS_BLOCKING, REVEALING_A_SCORE, Rule
from server.runs.models import Medal, Run
from server.runs.permissions import Viewer, sees_scores

_OPEN = Q(status=FindingStatus.OPEN)
_ON_A_MEDAL = Q(attempt__grade__medal__in=Medal.values, attempt__void_reason="")
_BLOCKING = _OPEN & (_ON_A_MEDAL | Q(attempt=None) | Q(rule__in=ALWAYS_BLOCKING))


def findings_of(run: Run, viewer: Viewer) -> QuerySet[Finding]:
    """What blocks approval first, since a reviewer cannot read 225 attempts. Each has `blocking`."""
    findings = run.findings.select_related(
        "attempt__grade", "attempt__competition", "resembles"
    ).prefetch_related("resolutions__reviewer", "replies__author")
    if not sees_scores(viewer, run):
        return findings.exclude(rule__in=REVEALING_A_SCORE).annotate(blocking=Value(None, BooleanField()))
    return findings.annotate(
        blocking=Case(When(_BLOCKING, then=True), default=False),
        urgency=Case(
            When(_OPEN & _ON_A_MEDAL, then=0), When(_BLOCKING, then=1), When(_OPEN, then=2), default=3
        ),
    ).order_by("urgency", "attempt__competition_id", "attempt__seed", "created_at")


def with_finding_counts(runs: QuerySet[Run]) -> QuerySet[Run]:
    """Adds `open_findings`, and how many of those are `blocking_findings`."""
    return runs.annotate(
        open_findings=Count("findings", filter=Q(findings__status=FindingStatus.OPEN)),
        blocking_findings=Count("findings", filter=Q(findings__in=Finding.objects.filter(_BLOCKING))),
    )


def has_new_medal_in_question(run: Run) -> bool:
    """A medal won after publication, on late labels, needs its findings decided as any other does."""
    counted = run.standing.grade_ids if run.standing else []
    return run.findings.filter(_OPEN & _ON_A_MEDAL).exclude(attempt__grade__in=counted).exists()


def finding_blockers(run: Run) -> list[str]:
    blocking = run.findings.filter(_BLOCKING).order_by("rule").values_list("rule")
    return [
        ngettext(
            "%(count)d open finding under %(rule)s needs a decision.",
            "%(count)d open findings under %(rule)s need a decision.",
            count,
        )
        % {"count": count, "rule": rule}
        for rule, count in blocking.annotate(count=Count("id"))
    ]


@dataclass(frozen=True)
class RuleTally:
    rule: Rule
    statuses: dict[FindingStatus, int]

    @property
    def open(self) -> int:
        return self.statuses.get(FindingStatus.OPEN, 0)


def tally_by_rule(run: Run, viewer: Viewer) -> list[RuleTally]:
    shown = Finding.objects.filter(id__in=findings_of(run, viewer).values("id")).order_by("status")
    counts: dict[str, dict[FindingStatus, int]] = defaultdict(dict)
    for rule, status, count in shown.values_list("rule", "status").annotate(count=Count("id")):
        counts[rule][FindingStatus(status)] = count
    return [RuleTally(rule, counts[rule]) for rule in Rule if rule in counts]
