from django.db.models import BooleanField, Case, Count, Q, QuerySet, Value, When
from django.utils.translation import ngettext

from server.audits.models import Finding, FindingStatus
from server.audits.rules import ALWAYS_BLOCKING, REVEALING_A_SCORE
from server.runs.models import Medal, Run
from server.runs.permissions import Viewer, sees_scores

_OPEN = Q(status=FindingStatus.OPEN)
_ON_A_MEDAL = Q(attempt__grade__medal__in=Medal.values, attempt__void_reason="")
_BLOCKING = _OPEN & (_ON_A_MEDAL | Q(attempt=None) | Q(rule__in=ALWAYS_BLOCKING))


def findings_of(run: Run, viewer: Viewer) -> QuerySet[Finding]:
    """What blocks approval first, since a reviewer cannot read 225 attempts. Each has `blocking`."""
    findings = run.findings.select_related("attempt__grade", "resembles").prefetch_related(
        "resolutions__reviewer", "replies__author"
    )
    if not sees_scores(viewer, run):
        return findings.exclude(rule__in=REVEALING_A_SCORE).annotate(blocking=Value(None, BooleanField()))
    return findings.annotate(
        blocking=Case(When(_BLOCKING, then=True), default=False),
        urgency=Case(
            When(_OPEN & _ON_A_MEDAL, then=0), When(_BLOCKING, then=1), When(_OPEN, then=2), default=3
        ),
    ).order_by("urgency", "attempt__competition_id", "attempt__seed", "id")


def open_finding_counts(runs: list[Run]) -> dict[object, tuple[int, int]]:
    """How many findings are open, and how many of those block approval, by run id."""
    counts = Finding.objects.filter(_OPEN, run__in=runs).order_by().values_list("run")
    return {
        run_id: (total, blocking)
        for run_id, total, blocking in counts.annotate(
            total=Count("id"), blocking=Count("id", filter=_BLOCKING)
        )
    }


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
