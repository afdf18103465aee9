"""A key holds all that an answer depends on, read afresh for each request, so that none is ever stale."""

import hashlib
from typing import Any
from uuid import UUID

from allauth.account.models import EmailAddress
from django.db import connection
from django.http import HttpRequest, QueryDict
from django.utils import timezone
from django.utils.http import urlencode
from django.utils.translation import get_language

from frontend.caching.routes import CachedRoute, Shows
from server.accounts.models import Invitation, Team, User
from server.catalog.models import Benchmark
from server.jobs.models import Job
from server.runs.models import Run
from server.runs.permissions import Viewer

# Raw SQL, because building an ORM query costs more than the rest of a cached request.
_EDITIONS = f"SELECT id, edition, changed_at FROM {Benchmark._meta.db_table} ORDER BY id"  # noqa: S608
_PUBLIC_RUN_AT_REST = f"""
    SELECT changed_at, team_id FROM {Run._meta.db_table} AS run WHERE id = %s AND published_at IS NOT NULL
    AND NOT EXISTS (SELECT 1 FROM {Job._meta.db_table} WHERE run_id = run.id AND status IN (%s, %s))
"""  # noqa: S608
_TEAMS = f"SELECT team_id FROM {Team.members.through._meta.db_table} WHERE user_id = %s"  # noqa: S608
_HAS_PRIVATE_RUN = f"""
    SELECT 1 FROM {Run._meta.db_table} WHERE team_id IN ({_TEAMS}) AND published_at IS NULL LIMIT 1
"""  # noqa: S608
# All that `invitations_to` depends on.
_INVITATIONS = f"""
    SELECT id, invitee_id, team_id IN ({_TEAMS}) FROM {Invitation._meta.db_table} WHERE invitee_id = %s
    OR address IN (SELECT email FROM {EmailAddress._meta.db_table} WHERE user_id = %s AND verified)
    ORDER BY id
"""  # noqa: S608


def keep_known_parameters(request: HttpRequest, route: CachedRoute) -> None:
    """Sort the query, and drop what is empty or unknown. Pages repeat their query in links."""
    known = [(name, value) for name in sorted(route.parameters) if (value := request.GET.get(name))]
    request.META["QUERY_STRING"] = urlencode(known)
    request.GET = QueryDict(request.META["QUERY_STRING"])


def version_of(route: CachedRoute, viewer: Viewer, arguments: dict[str, Any]) -> object | None:
    """Read what changes whenever the route's data does. None if the answer must not be cached."""
    if route.shows != Shows.PUBLISHED_DATA and viewer.is_staff:
        return None
    if route.shows == Shows.VISIBLE_RUNS and _has_private_runs(viewer):
        return None
    run_version = None
    if route.shows == Shows.ONE_RUN:
        run_version = _version_of_run(arguments.get("run_id") or arguments["id"], viewer)
        if run_version is None:
            return None
    return select_rows(_EDITIONS), run_version


def key_of(request: HttpRequest, viewer: Viewer, version: object) -> bytes:
    is_api = request.path.startswith("/api/")
    parts = (
        version,
        request.build_absolute_uri(),
        request.META.get("HTTP_ACCEPT") if is_api else None,
        get_language(),
        timezone.now().date(),  # Citations are dated, and `as_of` takes only days that are over.
        viewer.pk,
        _header_of(viewer) if isinstance(viewer, User) and not is_api else None,
    )
    return hashlib.sha256(repr(parts).encode()).digest()


def _header_of(user: User) -> object:
    """Read what changes whenever the top of every page says something else about a user."""
    return user.username, user.is_staff, select_rows(_INVITATIONS, user.id, user.id, user.id)


def _has_private_runs(viewer: Viewer) -> bool:
    return isinstance(viewer, User) and bool(select_rows(_HAS_PRIVATE_RUN, viewer.id))


def _version_of_run(run_id: UUID, viewer: Viewer) -> object | None:
    """None for a private run, for its team, and while it has jobs, whose progress takes no lock."""
    stored_id = Run._meta.pk.get_db_prep_value(run_id, connection)
    for changed_at, team_id in select_rows(_PUBLIC_RUN_AT_REST, stored_id, *Job.ACTIVE):
        if not (isinstance(viewer, User) and (team_id,) in select_rows(_TEAMS, viewer.id)):
            return (changed_at,)
    return None


def select_rows(statement: str, *values: Any) -> list[tuple[Any, ...]]:
    with connection.cursor() as cursor:
        cursor.execute(statement, values)
        return list(cursor.fetchall())
