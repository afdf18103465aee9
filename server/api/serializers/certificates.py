from rest_framework import serializers

from server.api.common import Shape
from server.certificates.models import Certificate, CertificateStatus


class CertificateSerializer(serializers.ModelSerializer[Certificate]):
    run = serializers.UUIDField(source="standing.run_id")
    status = serializers.ChoiceField(CertificateStatus.choices)
    status_reason = serializers.CharField(
        source="latest_standing.reason", help_text="The run's latest change."
    )
    issued_at = serializers.DateTimeField(source="standing.created_at")
    download = serializers.HyperlinkedIdentityField("api:certificate-file", lookup_field="id")

    class Meta:
        model = Certificate
        fields = ["id", "run", "status", "status_reason", "issued_at", "download"]


class SigningKeySerializer(Shape):
    algorithm = serializers.CharField()
    key = serializers.CharField(help_text="Its 32 bytes, in Base64.")
    pem = serializers.CharField()
