from collections.abc import Callable
from typing import Any

from django.conf import settings
from django.http import HttpRequest, HttpResponse, HttpResponseBase, JsonResponse
from django.template.defaultfilters import filesizeformat
from django.utils.deprecation import MiddlewareMixin
from django.utils.translation import gettext as _

FORM_BYTES = 2 * 1024**2


def upload_limit_message(limit: int) -> str:
    return _("The upload is larger than the limit of %(limit)s.") % {"limit": filesizeformat(limit)}


class BodyLimitMiddleware(MiddlewareMixin):
    """Refuses an oversized request from its headers, before anything spools its body to disk.

    Only a view class with `accepts_upload = True` takes more than a form's worth.
    """

    def process_view(
        self, request: HttpRequest, view: Callable[..., Any], *_arguments: Any
    ) -> HttpResponseBase | None:
        length = request.META.get("CONTENT_LENGTH") or ""
        if not length.isdecimal():
            if "Transfer-Encoding" in request.headers:
                return _refuse(request, 411, _("The request needs a Content-Length header."))
            return None
        view_class = getattr(view, "view_class", None) or getattr(view, "cls", None)
        allowance = settings.MAX_UPLOAD_BYTES if getattr(view_class, "accepts_upload", False) else 0
        if int(length) > allowance + FORM_BYTES:
            return _refuse(request, 413, upload_limit_message(allowance or FORM_BYTES))
        return None


def _refuse(request: HttpRequest, status: int, message: str) -> HttpResponseBase:
    if request.path.startswith("/api/"):
        return JsonResponse({"detail": message, "causes": [message]}, status=status)
    return HttpResponse(message, status=status, content_type="text/plain; charset=utf-8")
