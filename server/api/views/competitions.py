from typing import Any

from django.db.models import QuerySet
from django_filters import rest_framework as filters
from rest_framework import generics

from server.api.serializers.attempts import ResultSerializer
from server.api.serializers.competitions import CompetitionDetailSerializer, CompetitionSerializer
from server.catalog import queries
from server.catalog.models import Competition
from server.runs.models import Attempt
from server.runs.queries import published_attempts


class CompetitionFilter(filters.FilterSet):  # type: ignore[misc]
    benchmark = filters.CharFilter("benchmark_id")
    split = filters.CharFilter("splits__slug")
    category = filters.CharFilter(lookup_expr="iexact")


class Competitions(generics.ListAPIView[Competition]):
    """The catalog."""

    queryset = queries.competitions()
    serializer_class = CompetitionSerializer
    filterset_class = CompetitionFilter


class CompetitionDetail(generics.RetrieveAPIView[Competition]):
    queryset = queries.competitions()
    serializer_class = CompetitionDetailSerializer
    lookup_field = "id"


class CompetitionResults(generics.ListAPIView[Attempt]):
    """Published attempts on one competition, best first."""

    queryset = Attempt.objects.none()
    serializer_class = ResultSerializer

    def filter_queryset(self, queryset: QuerySet[Any]) -> QuerySet[Any]:
        return published_attempts(generics.get_object_or_404(Competition, id=self.kwargs["id"]))
