import hashlib
from collections.abc import Callable
from functools import wraps
from typing import Any

from django.conf import settings
from django.core.cache import caches
from django.db import connection
from django.http import HttpRequest, HttpResponse
from django.template.response import SimpleTemplateResponse
from django.utils.cache import patch_cache_control, patch_vary_headers
from django.utils.translation import get_language

from server.catalog.models import Benchmark

View = Callable[..., HttpResponse]

_EDITIONS = f"SELECT id, edition, edited_at FROM {Benchmark._meta.db_table} ORDER BY id"  # noqa: S608
_SECONDS = 300
_LARGEST_BYTES = 2 * 1024**2


def cached_until_next_edition(view: View) -> View:
    """Serve anonymous readers of a board from memory.

    The key holds every board's edition, read afresh for each request, so no process can show a stale one. A
    response that uses a CSRF token or sets a cookie is never kept.
    """

    @wraps(view)
    def cached_view(request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        if not _is_anonymous_read(request):
            return view(request, *args, **kwargs)
        cache, key = caches["boards"], _key(request)
        response: HttpResponse | None = cache.get(key)
        if response is None:
            response = view(request, *args, **kwargs)
            if isinstance(response, SimpleTemplateResponse):
                response.render()
            patch_cache_control(response, no_cache=True)
            patch_vary_headers(response, ["Cookie", "Authorization"])
            if _is_same_for_everyone(request, response):
                cache.set(key, HttpResponse(response.content, headers=response.headers), _SECONDS)
        return response

    return cached_view


def _is_anonymous_read(request: HttpRequest) -> bool:
    personal_cookies = {settings.SESSION_COOKIE_NAME, "messages"}
    return (
        request.method == "GET"
        and "HTTP_AUTHORIZATION" not in request.META
        and personal_cookies.isdisjoint(request.COOKIES)
    )


def _is_same_for_everyone(request: HttpRequest, response: HttpResponse) -> bool:
    return (
        response.status_code == 200
        and len(response.content) <= _LARGEST_BYTES
        and not response.cookies
        and not request.META.get("CSRF_COOKIE_NEEDS_UPDATE")
    )


def _key(request: HttpRequest) -> str:
    # Raw SQL, because building an ORM query costs more than the rest of a cached request.
    with connection.cursor() as cursor:
        cursor.execute(_EDITIONS)
        editions = cursor.fetchall()
    parts = (editions, get_language(), request.build_absolute_uri(), request.META.get("HTTP_ACCEPT"))
    return f"board:{hashlib.sha256(repr(parts).encode()).hexdigest()}"
