"""Reads about how a run came to be as it is: its manifest's revisions, and the team's other runs."""

from dataclasses import dataclass
from typing import Any

from server.runs.models import ManifestRevision, Run, State
from server.runs.permissions import Viewer, visible_runs


@dataclass(frozen=True)
class Change:
    """None stands for a field that is not stated."""

    field: str
    before: Any
    after: Any


@dataclass(frozen=True)
class RevisionChanges:
    revision: ManifestRevision
    changes: list[Change]


def manifest_history(run: Run) -> list[RevisionChanges]:
    """Every revision, oldest first, with what it changed."""
    history: list[RevisionChanges] = []
    before: dict[str, Any] = {}
    for revision in run.revisions.select_related("author"):
        after = _dotted(revision.data)
        differing = [name for name in sorted(before | after) if before.get(name) != after.get(name)]
        changes = [Change(name, before.get(name), after.get(name)) for name in differing]
        history.append(RevisionChanges(revision, changes))
        before = after
    return history


def team_run_count(run: Run) -> int:
    """Public, since the best of many runs flatters an agent. A refused bundle showed its team no score."""
    return (
        Run.objects.filter(team=run.team_id, benchmark=run.benchmark_id).exclude(state=State.REFUSED).count()
    )


def predecessor(viewer: Viewer, run: Run) -> Run | None:
    return visible_runs(viewer).filter(id=run.supersedes_id).first() if run.supersedes_id else None


def successor(viewer: Viewer, run: Run) -> Run | None:
    """The run that took this one's place, or that will once it is published."""
    successors = visible_runs(viewer).filter(supersedes=run)
    return successors.exclude(state__in=Run.CLOSED, published_at=None).first()


def _dotted(manifest: dict[str, Any]) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    for name, value in manifest.items():
        if isinstance(value, dict):
            fields |= {f"{name}.{inner}": stated for inner, stated in value.items()}
        else:
            fields[name] = value
    return fields
