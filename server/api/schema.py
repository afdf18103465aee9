"""Declares the errors that come from around a view, so that each view lists only its own."""

from http import HTTPStatus
from typing import Any

_ERROR = {"application/json": {"schema": {"$ref": "#/components/schemas/Error"}}}
_RETRY_AFTER = {"description": "Seconds to wait, when a quota is the cause.", "schema": {"type": "integer"}}

_OF_ANY_REQUEST = (
    HTTPStatus.UNAUTHORIZED,
    HTTPStatus.NOT_ACCEPTABLE,
    HTTPStatus.LENGTH_REQUIRED,
    HTTPStatus.REQUEST_ENTITY_TOO_LARGE,
    HTTPStatus.TOO_MANY_REQUESTS,
)
_OF_PARAMETERS = (HTTPStatus.BAD_REQUEST, HTTPStatus.NOT_FOUND)
_OF_WRITES = (HTTPStatus.BAD_REQUEST, HTTPStatus.FORBIDDEN, HTTPStatus.UNSUPPORTED_MEDIA_TYPE)


def declare_common_errors(result: dict[str, Any], **_context: Any) -> dict[str, Any]:
    for operations in result["paths"].values():
        for method, operation in operations.items():
            statuses = [
                *_OF_ANY_REQUEST,
                *(_OF_PARAMETERS if operation.get("parameters") else ()),
                *(_OF_WRITES if method != "get" else ()),
            ]
            responses = operation["responses"]
            for status in statuses:
                responses.setdefault(str(status.value), {"content": _ERROR, "description": status.phrase})
            for status in (HTTPStatus.REQUEST_ENTITY_TOO_LARGE, HTTPStatus.TOO_MANY_REQUESTS):
                responses[str(status.value)]["headers"] = {"Retry-After": _RETRY_AFTER}
            operation["responses"] = dict(sorted(responses.items()))
    return result
