from pathlib import Path
from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import generics, serializers
from rest_framework.parsers import MultiPartParser
from rest_framework.permissions import IsAuthenticated
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from server.api.authentication import BearerAuthentication
from server.api.common import Shape, errors, validated
from server.catalog import format_checks, queries
from server.errors import TooLarge
from server.middleware import FORM_BYTES, upload_limit_message

# The official validation server's words, which agents look for, and so never translated.
_VALID, _INVALID = "Submission is valid.", "Submission invalid!"


class SubmissionSerializer(Shape):
    file = serializers.FileField(allow_empty_file=True)


class FormatVerdictSerializer(Shape):
    result = serializers.CharField(help_text=f"`{_VALID}`, or `{_INVALID}` and the reasons.")


class FormatCheck(APIView):
    accepts_upload = True
    authentication_classes = [BearerAuthentication]  # A session's CSRF check would read the body first.
    permission_classes = [IsAuthenticated]
    parser_classes = [MultiPartParser]

    @extend_schema(
        request=SubmissionSerializer, responses={200: FormatVerdictSerializer, **errors(404, 409, 422)}
    )
    def post(self, request: Request, **route: Any) -> Response:
        """Check a submission file's format. The answer never holds a score, and the file is not kept.

        409 if the server has no labels for the competition; 422 if the check ran out of time or memory.
        """
        competition = generics.get_object_or_404(queries.competitions(), id=route["id"])
        limit = format_checks.size_limit(competition)
        length = request.headers.get("Content-Length", "")
        if length.isdecimal() and int(length) > limit + FORM_BYTES:
            raise TooLarge(upload_limit_message(limit))
        with format_checks.admission():
            file = validated(SubmissionSerializer, request.data)["file"]
            reasons = format_checks.reasons_against(competition, Path(file.temporary_file_path()))
        return Response({"result": " ".join([_INVALID, *reasons]) if reasons else _VALID})
