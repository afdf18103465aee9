"""Every error has one shape: `detail` to read, and `causes` to list."""

from collections.abc import Iterator
from typing import Any

from django.http import HttpRequest, JsonResponse
from django.views.decorators.csrf import csrf_exempt
from rest_framework.exceptions import ValidationError
from rest_framework.response import Response
from rest_framework.views import exception_handler

from server.api.throttling import refund
from server.errors import Refusal


def handle_exception(error: Exception, context: dict[str, Any]) -> Response | None:
    if isinstance(error, Refusal):
        return Response(
            {"detail": str(error), "causes": error.causes}, status=error.status, headers=error.headers
        )
    response = exception_handler(error, context)
    if response is None:
        refund(context["request"])
    else:
        causes = list(
            _flatten(error.detail if isinstance(error, ValidationError) else response.data["detail"])
        )
        response.data = {"detail": " ".join(causes), "causes": causes}
    return response


@csrf_exempt
def no_such_route(request: HttpRequest) -> JsonResponse:
    return JsonResponse({"detail": "No such route.", "causes": ["No such route."]}, status=404)


def _flatten(detail: Any, field: str = "") -> Iterator[str]:
    if isinstance(detail, dict):
        for name, inner in detail.items():
            yield from _flatten(inner, field if name == "non_field_errors" else f"{field}{name}: ")
    elif isinstance(detail, list):
        for inner in detail:
            yield from _flatten(inner, field)
    else:
        yield f"{field}{detail}"
