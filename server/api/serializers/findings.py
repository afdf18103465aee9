from typing import Any

from rest_framework import serializers

from server.api.common import ReasonSerializer, Shape
from server.audits.models import Finding, Reply, Resolution, Ruling
from server.audits.notes import NoteKind
from server.audits.rules import Rule


class ResolutionSerializer(serializers.ModelSerializer[Resolution]):
    reviewer = serializers.CharField(source="reviewer.username", allow_null=True)

    class Meta:
        model = Resolution
        fields = ["status", "reviewer", "reason", "created_at"]


class ReplySerializer(serializers.ModelSerializer[Reply]):
    author = serializers.CharField(source="author.username", read_only=True)

    class Meta:
        model = Reply
        fields = ["author", "text", "created_at"]
        extra_kwargs = {"text": {"max_length": 5000}}


class FindingSerializer(serializers.ModelSerializer[Finding]):
    """Its context says whether the reader `sees_artifacts`, and is an `insider`: the team or staff."""

    competition = serializers.CharField(source="attempt.competition_id", allow_null=True)
    seed = serializers.IntegerField(source="attempt.seed", allow_null=True)
    excerpt = serializers.CharField(
        allow_blank=True, help_text="Empty unless you may read the logs and code."
    )
    explanation = serializers.CharField(allow_blank=True, help_text="Empty when the excerpt is withheld.")
    blocking = serializers.BooleanField(allow_null=True, help_text="Whether it holds up approval.")
    resolutions = ResolutionSerializer(many=True)
    replies = ReplySerializer(many=True, help_text="For the team and staff.")

    class Meta:
        model = Finding
        fields = [
            *("id", "rule", "status", "blocking", "attempt", "competition", "seed"),
            *("path", "line", "excerpt", "explanation", "resolutions", "replies"),
        ]

    def to_representation(self, instance: Finding) -> dict[str, Any]:
        shown = super().to_representation(instance)
        if not self.context["sees_artifacts"]:
            shown |= {"excerpt": "", "explanation": ""}
        return shown if self.context["insider"] else shown | {"replies": []}


class RulingSerializer(ReasonSerializer):
    decision = serializers.ChoiceField(Ruling.choices)


class RuleRulingSerializer(RulingSerializer):
    rule = serializers.ChoiceField(Rule.choices)


class NoteSerializer(Shape):
    competition = serializers.CharField()
    kind = serializers.ChoiceField(NoteKind.choices)
    seeds = serializers.ListField(child=serializers.IntegerField())
