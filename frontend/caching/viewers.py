"""Who is reading, in one query for a session that Django has already accepted."""

import threading

from cachetools import LRUCache
from django.contrib.sessions.models import Session
from django.db import connection
from django.http import HttpRequest
from django.utils import timezone

from frontend.caching.keys import select_rows
from server.accounts.models import User
from server.runs.permissions import Viewer

# A session gets a new key with a new user. The rest is all that Django's verdict and the cache's keys use.
_UNCHANGED = f"""
    SELECT 1 FROM {Session._meta.db_table}, {User._meta.db_table} WHERE session_key = %s AND expire_date > %s
    AND id = %s AND password = %s AND username = %s AND is_staff = %s AND is_active
"""  # noqa: S608

_lock = threading.Lock()
_accepted: LRUCache[str, User] = LRUCache(2000)


def session_viewer(request: HttpRequest) -> Viewer:
    """Return `request.user`, or its like. Loading that takes longer than the rest of a cached request.

    The user is shared between requests, so it is only for making keys.
    """
    if not (key := request.session.session_key):
        return request.user
    with _lock:
        known = _accepted.get(key)
    if known and _is_unchanged(key, known):
        return known
    if isinstance(user := request.user, User):
        with _lock:
            _accepted[key] = User(
                id=user.id, password=user.password, username=user.username, is_staff=user.is_staff
            )
    return user


def _is_unchanged(session_key: str, user: User) -> bool:
    now = connection.ops.adapt_datetimefield_value(timezone.now())
    return bool(
        select_rows(_UNCHANGED, session_key, now, user.id, user.password, user.username, user.is_staff)
    )
