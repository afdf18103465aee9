from rest_framework import serializers
from rest_framework.reverse import reverse

from server.api.common import Shape
from server.catalog.models import Competition, LabelVersion, PublicFile, ThresholdVersion


class ThresholdsSerializer(serializers.ModelSerializer[ThresholdVersion]):
    class Meta:
        model = ThresholdVersion
        fields = ["gold", "silver", "bronze", "median"]


class LabelsSerializer(serializers.ModelSerializer[LabelVersion]):
    version = serializers.IntegerField(source="number")
    imported_at = serializers.DateTimeField(source="created_at")

    class Meta:
        model = LabelVersion
        fields = ["version", "matches_official", "imported_at"]


class KnownIssueSerializer(Shape):
    kind = serializers.CharField()
    summary = serializers.CharField()
    upstream_number = serializers.IntegerField(allow_null=True)


class PublicFileSerializer(serializers.ModelSerializer[PublicFile]):
    url = serializers.SerializerMethodField()

    class Meta:
        model = PublicFile
        fields = ["name", "size", "sha256", "url"]

    def get_url(self, file: PublicFile) -> str:
        return reverse("public-file", [file.competition_id, file.name], request=self.context["request"])


class CompetitionSerializer(serializers.ModelSerializer[Competition]):
    splits = serializers.SerializerMethodField()
    teams = serializers.IntegerField(source="thresholds.teams")
    thresholds = ThresholdsSerializer()
    threshold_version = serializers.IntegerField(source="thresholds.number")
    known_issue = KnownIssueSerializer(allow_null=True)
    labels = LabelsSerializer(allow_null=True, help_text="Null until they are imported. Never the labels.")

    class Meta:
        model = Competition
        fields = [
            *("id", "name", "benchmark", "category", "splits", "lower_is_better", "dataset_gb"),
            *("teams", "thresholds", "threshold_version", "known_issue", "labels"),
        ]
        read_only_fields = fields

    def get_splits(self, competition: Competition) -> list[str]:
        return [split.slug for split in competition.splits.all()]


class CompetitionDetailSerializer(CompetitionSerializer):
    score_at_percentile = serializers.ListField(
        child=serializers.FloatField(), source="thresholds.score_at_percentile"
    )
    public_files = PublicFileSerializer(many=True)

    class Meta(CompetitionSerializer.Meta):
        fields = [*CompetitionSerializer.Meta.fields, "score_at_percentile", "public_files"]
        read_only_fields = fields
