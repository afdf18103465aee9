"""Counts each user's requests, a minute at a time."""

from datetime import timedelta

from django.conf import settings
from django.db import connection
from django.db.models import F
from django.utils import timezone
from django.utils.translation import gettext as _

from server.accounts.models import User
from server.errors import TooOften
from server.fairuse.models import RequestCount

# One atomic statement, which the ORM cannot write. A machine whose clock lags never reopens a past minute.
_COUNT = f"""
    INSERT INTO {RequestCount._meta.db_table} AS seen (user_id, minute, requests) VALUES (%s, %s, 1)
    ON CONFLICT (user_id) DO UPDATE SET
        requests = CASE WHEN excluded.minute > seen.minute THEN 1 ELSE seen.requests + 1 END,
        minute = CASE WHEN excluded.minute > seen.minute THEN excluded.minute ELSE seen.minute END
    RETURNING minute, requests
"""  # noqa: S608


def count_request(user: User) -> int:
    """Refuse a request that is over the limit. Returns the minute in which it was counted."""
    minute, second = divmod(int(timezone.now().timestamp()), 60)
    with connection.cursor() as cursor:
        cursor.execute(_COUNT, [user.id, minute])
        counted_in, requests = cursor.fetchone()
    if requests > settings.REQUESTS_PER_MINUTE:
        raise TooOften(
            _("You have reached the limit of %(limit)d requests a minute. Try again in %(seconds)d s.")
            % {"limit": settings.REQUESTS_PER_MINUTE, "seconds": 60 - second},
            retry_after=timedelta(seconds=60 - second),
        )
    return int(counted_in)


def refund_request(user: User, minute: int) -> None:
    RequestCount.objects.filter(user=user, minute=minute).update(requests=F("requests") - 1)
