from typing import Any

from rest_framework import serializers

from server.api.common import Shape
from server.boards.models import Figures
from server.boards.queries import ANY, TRUST_LEVELS
from server.catalog.models import Split
from server.runs.models import Track, Trust


class RateSerializer(Shape):
    mean = serializers.FloatField(help_text="In percent, as are the others.")
    sem = serializers.FloatField(allow_null=True, help_text="Over seeds. Null for one seed.")
    ci95 = serializers.ListField(
        child=serializers.FloatField(), allow_null=True, help_text="The low and high ends, for a rerun."
    )


class FiguresSerializer(Shape):
    split = serializers.CharField()
    status = serializers.ChoiceField(Figures.Status.choices, help_text="Rates are null unless it is `ready`.")
    seeds = serializers.IntegerField()
    competitions = serializers.IntegerField()
    attempted = serializers.IntegerField()
    coverage = serializers.FloatField(help_text="The share of competitions attempted, from 0 to 1.")
    ranked = serializers.BooleanField()
    medal_rate = RateSerializer(source="rate", allow_null=True)
    gold_rate = serializers.FloatField(source="gold", allow_null=True)
    silver_rate = serializers.FloatField(source="silver", allow_null=True)
    bronze_rate = serializers.FloatField(source="bronze", allow_null=True)
    valid_rate = serializers.FloatField(source="valid", allow_null=True)
    above_median_rate = serializers.FloatField(source="above_median", allow_null=True)
    pass_at_3 = serializers.FloatField(allow_null=True)


class RowSerializer(FiguresSerializer):
    run = serializers.UUIDField(source="run_id")
    agent = serializers.CharField(source="manifest.agent")
    models = serializers.ListField(child=serializers.CharField(), source="manifest.models")
    team = serializers.CharField()
    rank = serializers.IntegerField(allow_null=True)
    rank_range = serializers.ListField(child=serializers.IntegerField(), allow_null=True)
    trust = serializers.ChoiceField(Trust.choices)
    track = serializers.ChoiceField(Track.choices)
    over_standard_budget = serializers.BooleanField(source="manifest.over_standard_budget")
    published_at = serializers.DateTimeField()

    def get_fields(self) -> dict[str, serializers.Field[Any, Any, Any, Any]]:
        """A row shows its figures' fields as its own."""
        fields = super().get_fields()
        for name in FiguresSerializer._declared_fields:
            fields[name].source = f"figures.{fields[name].source or name}"
        return fields


class BoardQuerySerializer(Shape):
    split = serializers.CharField(default=Split.ALL)
    trust = serializers.ChoiceField(
        list(TRUST_LEVELS), default=Trust.VERIFIED, help_text="`verified` includes `reproduced`."
    )
    track = serializers.ChoiceField(
        [*Track.values, ANY], required=False, help_text="By default, all but `open`."
    )
    exclude = serializers.ChoiceField(["known_issues"], required=False)
