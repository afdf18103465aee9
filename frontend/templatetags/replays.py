from typing import Any

from django import template
from django.utils.safestring import SafeString
from django.utils.translation import gettext_lazy as _

from frontend.templatetags.ui import badge
from grading.replay.sources import Withholding
from server.jobs.models import Worker
from server.replays import queries
from server.replays.models import Replay, ReplayState
from server.runs.models import Attempt, Run, Trust
from server.runs.permissions import Viewer, sees_artifacts, sees_scores

register = template.Library()

_TONES: dict[str, str] = {
    ReplayState.RUNNING: "info",
    ReplayState.MATCHED: "success",
    ReplayState.MISMATCHED: "danger",
    ReplayState.FAILED: "warning",
}
_WITHHOLDINGS = {
    Withholding.PREDICTIONS: _("It may hold predictions"),
    Withholding.NOT_SOURCE: _("Neither source nor configuration"),
    Withholding.TOO_LARGE: _("Too large"),
    Withholding.MISPLACED: _("Outside the code’s folder"),
}


@register.simple_tag
def replay_badge(replay: Replay) -> SafeString:
    return badge(str(replay.state.label), _TONES.get(replay.state, "neutral"))


@register.filter
def withholding(reason: str) -> str:
    return str(_WITHHOLDINGS[Withholding(reason)])


@register.inclusion_tag("replays/run.html", takes_context=True)
def run_replays(context: template.Context, run: Run) -> dict[str, Any]:
    """The latest replay of each attempt, and where the sample stands."""
    if not sees_scores(context["user"], run):
        return {}
    latest = {replay.attempt_id: replay for replay in queries.replays_of(run).defer("log")}
    return {
        "run": run,
        "replays": list(latest.values()),
        "tally": queries.tally_of(run),
        "awaits_review": queries.has_unreviewed_mismatch(run),
        "may_start": _may_start(context["user"], run),
    }


@register.inclusion_tag("replays/attempt.html", takes_context=True)
def attempt_replays(context: template.Context, attempt: Attempt) -> dict[str, Any]:
    viewer, run = context["user"], attempt.run
    if not sees_scores(viewer, run):
        return {}
    workers = list(Worker.objects.online())
    newest_first = queries.replays_of(run).filter(attempt=attempt).reverse()
    return {
        "attempt": attempt,
        "replays": [(replay, queries.why_waiting(replay, workers)) for replay in newest_first],
        "sees_artifacts": sees_artifacts(viewer, run),
        "may_start": _may_start(viewer, run) and attempt.grade and attempt.grade.score is not None,
    }


def _may_start(viewer: Viewer, run: Run) -> bool:
    return viewer.is_staff and not (run.is_closed or run.is_working or run.trust == Trust.REPORTED)
