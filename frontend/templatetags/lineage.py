"""How a run came to be as it is."""

from typing import Any

from django import template
from django.utils.translation import gettext as _

from server.runs import lineage
from server.runs.models import Run
from server.runs.permissions import Viewer

register = template.Library()


@register.inclusion_tag("runs/lineage.html")
def lineage_facts(run: Run, viewer: Viewer) -> dict[str, Any]:
    return {
        "run": run,
        "team_runs": lineage.team_run_count(run),
        "predecessor": lineage.predecessor(viewer, run),
        "successor": lineage.successor(viewer, run),
    }


@register.inclusion_tag("runs/revisions.html")
def manifest_revisions(run: Run) -> dict[str, Any]:
    return {"history": lineage.manifest_history(run)}


@register.filter
def stated(value: object) -> str:
    """A manifest's value, in words."""
    match value:
        case None:
            return _("Not stated")
        case bool():
            return _("Yes") if value else _("No")
        case float():
            return f"{value:.10g}"
        case list():
            return ", ".join(value)
        case _:
            return str(value)
