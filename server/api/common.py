"""Parts that several routes share."""

from typing import Any

from django.http import HttpResponse
from django.utils.http import content_disposition_header
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers
from rest_framework.request import Request

from grading.manifest import Manifest, ManifestError, parse_manifest
from server.accounts.models import User
from server.middleware import FORM_BYTES


class Shape(serializers.Serializer[Any]):
    """A request or a response that is not a model."""


class ErrorSerializer(Shape):
    detail = serializers.CharField()
    causes = serializers.ListField(child=serializers.CharField())


class ReasonSerializer(Shape):
    reason = serializers.CharField(max_length=5000, help_text="Public once the run is.")


def errors(*statuses: int) -> dict[int, type[ErrorSerializer]]:
    return dict.fromkeys(statuses, ErrorSerializer)


def validated(shape: type[serializers.Serializer[Any]], data: Any, **context: Any) -> dict[str, Any]:
    serializer = shape(data=data, context=context)
    serializer.is_valid(raise_exception=True)
    return dict(serializer.validated_data)


def signed_in(request: Request) -> User:
    """The user of a request that has passed a permission class."""
    assert isinstance(request.user, User)
    return request.user


def attachment(content: str | bytes, content_type: str, name: str) -> HttpResponse:
    headers = {"Content-Disposition": content_disposition_header(as_attachment=True, filename=name)}
    return HttpResponse(content, content_type=content_type, headers=headers)


def read_manifest(data: Any) -> Manifest:
    try:
        return parse_manifest(data) if isinstance(data, str | bytes) else Manifest.from_mapping(data)
    except ManifestError as error:
        raise serializers.ValidationError(error.problems) from error


@extend_schema_field(str)
class ManifestTextField(serializers.Field[Manifest, Any, str, Any]):
    """A manifest as a multipart field, or as a file, which is what `curl -F manifest=@run.yaml` sends."""

    def to_internal_value(self, data: Any) -> Manifest:
        return read_manifest(data.read(FORM_BYTES) if hasattr(data, "read") else data)
