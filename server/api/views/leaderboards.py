from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import generics
from rest_framework.request import Request
from rest_framework.response import Response

from server.api.common import errors, validated
from server.api.serializers.comparisons import ComparisonQuerySerializer, ComparisonSerializer
from server.api.serializers.figures import BOARD_PARAMETERS, PublishedResultSerializer, RowSerializer
from server.boards.comparison import RunComparison, compare_runs
from server.boards.forms import BoardForm
from server.boards.models import PublishedResult
from server.boards.queries import leaderboard
from server.catalog.models import Benchmark
from server.runs.permissions import visible_runs


class Leaderboard(generics.GenericAPIView[Any]):
    queryset = Benchmark.objects.all()
    lookup_url_kwarg = "benchmark"

    @extend_schema(
        operation_id="leaderboards_list",
        parameters=BOARD_PARAMETERS,
        responses={200: RowSerializer(many=True), **errors(400, 401, 404)},
    )
    def get(self, request: Request, **_route: Any) -> Response:
        """Published runs: the ranked ones best first, then those with too few seeds or competitions."""
        benchmark = self.get_object()
        view = BoardForm(benchmark, request.query_params).board_filter()
        rows = self.paginate_queryset(leaderboard(benchmark, view))
        response = self.get_paginated_response(RowSerializer(rows, many=True).data)
        response["Medalboard-Edition"] = benchmark.edition if view.edition is None else view.edition
        return response


class PublishedResults(generics.ListAPIView[PublishedResult]):
    """The self-reported rows of MLE-bench's official table."""

    queryset = PublishedResult.objects.all()
    serializer_class = PublishedResultSerializer


class Compare(generics.GenericAPIView[Any]):
    @extend_schema(
        parameters=[ComparisonQuerySerializer],
        responses={200: ComparisonSerializer, **errors(400, 401, 403, 404, 409)},
    )
    def get(self, request: Request) -> Response:
        """Two runs, paired by competition. A team may compare its own before they are published."""
        return Response(ComparisonSerializer(requested_comparison(request)).data)


def requested_comparison(request: Request) -> RunComparison:
    query = validated(ComparisonQuerySerializer, request.query_params)
    a, b = (generics.get_object_or_404(visible_runs(request.user), id=query[side]) for side in "ab")
    return compare_runs(request.user, a, b, split=query["split"], without_known_issues="exclude" in query)
