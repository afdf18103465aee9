from rest_framework import serializers

from server.accounts.models import Team
from server.api.common import Shape


class TeamSerializer(serializers.ModelSerializer[Team]):
    class Meta:
        model = Team
        fields = ["id", "name"]


class QuotaSerializer(Shape):
    used = serializers.IntegerField()
    limit = serializers.IntegerField()


class AccountSerializer(Shape):
    username = serializers.CharField(source="user.username")
    is_staff = serializers.BooleanField(source="user.is_staff")
    teams = TeamSerializer(source="user.teams", many=True)
    daily_uploads = QuotaSerializer(help_text="In the last 24 hours.")
    stored_bytes = QuotaSerializer()
