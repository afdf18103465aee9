from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from server.api.serializers.status import ServiceStatusSerializer
from server.jobs.status import current_status


class ServiceStatus(APIView):
    @extend_schema(responses=ServiceStatusSerializer)
    def get(self, request: Request) -> Response:
        """The workers that are online, the depth of each queue, and which competitions have labels."""
        return Response(ServiceStatusSerializer(current_status()).data)
