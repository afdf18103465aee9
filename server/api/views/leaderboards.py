from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import generics
from rest_framework.exceptions import ValidationError
from rest_framework.request import Request
from rest_framework.response import Response

from server.api.common import errors, validated
from server.api.serializers.figures import BoardQuerySerializer, RowSerializer
from server.boards.queries import BoardFilter, leaderboard
from server.catalog.models import Benchmark


class Leaderboard(generics.GenericAPIView[Any]):
    queryset = Benchmark.objects.all()
    lookup_url_kwarg = "benchmark"

    @extend_schema(
        parameters=[BoardQuerySerializer], responses={200: RowSerializer(many=True), **errors(400, 401, 404)}
    )
    def get(self, request: Request, **_route: Any) -> Response:
        """Published runs: the ranked ones best first, then those with too few seeds or competitions."""
        benchmark, query = self.get_object(), validated(BoardQuerySerializer, request.query_params)
        splits = list(benchmark.splits.values_list("slug", flat=True))
        if query["split"] not in splits:
            raise ValidationError({"split": f"{benchmark} has these splits: {', '.join(splits)}."})
        view = BoardFilter(
            split=query["split"],
            trust=query["trust"],
            track=query.get("track", ""),
            without_known_issues="exclude" in query,
        )
        rows = self.paginate_queryset(leaderboard(benchmark, view))
        return self.get_paginated_response(RowSerializer(rows, many=True).data)
