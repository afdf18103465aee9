from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from server.api.common import ReasonSerializer, Shape
from server.catalog.models import Competition
from server.regrades import queries
from server.regrades.models import Change, Regrade, RegradeState
from server.runs.models import Grade


class NewRegradeSerializer(ReasonSerializer):
    competitions = serializers.ListField(
        child=serializers.SlugField(), default=list, max_length=1000, help_text="By default, all."
    )

    def validate_competitions(self, names: list[str]) -> list[str]:
        if unknown := set(names) - set(Competition.objects.in_bulk(names)):
            raise serializers.ValidationError(f"There is no competition {min(unknown)}.")
        return names


class BoardChangeSerializer(Shape):
    run = serializers.UUIDField(source="run_id")
    agent = serializers.CharField()
    split = serializers.CharField()
    old_rate = serializers.FloatField(allow_null=True)
    new_rate = serializers.FloatField(allow_null=True)
    old_rank = serializers.IntegerField(allow_null=True)
    new_rank = serializers.IntegerField(allow_null=True)


class RegradeSerializer(serializers.ModelSerializer[Regrade]):
    started_by = serializers.CharField(source="started_by.username")

    class Meta:
        model = Regrade
        fields = ["id", "state", "reason", "started_by", "created_at", "closed_at"]
        read_only_fields = fields


class RegradeDetailSerializer(RegradeSerializer):
    attempts = serializers.IntegerField(source="changes.count")
    blockers = serializers.SerializerMethodField(help_text="Why it cannot be applied yet.")
    board_changes = serializers.SerializerMethodField(
        help_text="Rates and ranks that would move, while open."
    )

    class Meta(RegradeSerializer.Meta):
        fields = [*RegradeSerializer.Meta.fields, "attempts", "blockers", "board_changes"]
        read_only_fields = fields

    def get_blockers(self, regrade: Regrade) -> list[str]:
        return queries.apply_blockers(regrade) if regrade.state == RegradeState.OPEN else []

    @extend_schema_field(BoardChangeSerializer(many=True))
    def get_board_changes(self, regrade: Regrade) -> Any:
        moved = queries.board_changes(regrade) if regrade.state == RegradeState.OPEN else []
        return BoardChangeSerializer(moved, many=True).data


class GradeSerializer(serializers.ModelSerializer[Grade]):
    medal = serializers.SerializerMethodField()

    class Meta:
        model = Grade
        fields = ["outcome", "score", "medal", "above_median"]

    def get_medal(self, grade: Grade) -> str | None:
        return grade.medal or None


class GradeChangeSerializer(serializers.ModelSerializer[Change]):
    run = serializers.UUIDField(source="attempt.run_id")
    competition = serializers.CharField(source="attempt.competition_id")
    seed = serializers.IntegerField(source="attempt.seed")
    old = GradeSerializer()
    new = GradeSerializer()

    class Meta:
        model = Change
        fields = ["run", "attempt", "competition", "seed", "old", "new"]
