from drf_spectacular.utils import extend_schema
from rest_framework.permissions import IsAuthenticated
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from server.api.common import signed_in
from server.api.serializers.account import AccountSerializer
from server.fairuse.quotas import daily_uploads, stored_bytes


class Account(APIView):
    permission_classes = [IsAuthenticated]

    @extend_schema(responses=AccountSerializer)
    def get(self, request: Request) -> Response:
        """Whose token this is, their teams, and how much of their quotas is used."""
        user = signed_in(request)
        account = {"user": user, "daily_uploads": daily_uploads(user), "stored_bytes": stored_bytes(user)}
        return Response(AccountSerializer(account).data)
