from collections.abc import Callable
from typing import Any

from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.utils.deprecation import MiddlewareMixin
from rest_framework.exceptions import APIException
from rest_framework.request import Request

from frontend.caching.keys import keep_known_parameters, key_of, version_of
from frontend.caching.routes import CACHED_ROUTES
from frontend.caching.store import Answer, answers
from frontend.caching.viewers import session_viewer
from server.accounts.models import User
from server.api.authentication import BearerAuthentication
from server.errors import TooOften
from server.fairuse.requests import count_request
from server.runs.permissions import Viewer

_MISS = "medalboard.cache_miss"


class PageCacheMiddleware(MiddlewareMixin):
    """Answers a read from memory, if the same viewer has made it since its data last changed.

    Anonymous readers are all one viewer. Whatever would be refused is left for the view to refuse.
    """

    def process_view(
        self, request: HttpRequest, _view: Callable[..., Any], _positional: Any, arguments: dict[str, Any]
    ) -> HttpResponse | None:
        assert request.resolver_match
        route = CACHED_ROUTES.get(request.resolver_match.view_name)
        if route is None or request.method not in ("GET", "HEAD") or "messages" in request.COOKIES:
            return None
        is_api = request.resolver_match.namespace == "api"
        try:
            viewer = _api_viewer(request) if is_api else session_viewer(request)
        except APIException:
            return None
        if (version := version_of(route, viewer, arguments)) is None:
            return None
        keep_known_parameters(request, route)
        key = key_of(request, viewer, version)
        if (answer := answers.get(key)) is None:
            request.META[_MISS] = key, viewer.is_authenticated
            return None
        if is_api and isinstance(viewer, User):
            try:
                count_request(viewer)
            except TooOften:
                return None
        response = HttpResponse(answer.body_for(request), headers=answer.headers)
        return answer.send(request, response, is_personal=viewer.is_authenticated)

    def process_response(self, request: HttpRequest, response: HttpResponseBase) -> HttpResponseBase:
        if _MISS not in request.META or not isinstance(response, HttpResponse):
            return response
        if response.status_code != 200 or response.cookies:
            return response
        key, is_personal = request.META.pop(_MISS)
        answer = Answer.of(response)
        answers.put(key, answer)
        return answer.send(request, response, is_personal=is_personal)


def _api_viewer(request: HttpRequest) -> Viewer:
    with_token = BearerAuthentication().authenticate(Request(request))
    return with_token[0] if with_token else session_viewer(request)
