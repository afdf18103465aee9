from django.urls import path, re_path, register_converter
from django.urls.converters import StringConverter
from drf_spectacular.views import SpectacularAPIView, SpectacularSwaggerSplitView

from server.api.errors import no_such_route
from server.api.views import attempts, competitions, exports, leaderboards, runs
from server.boards.caching import cached_until_next_edition
from server.exports.formats import FORMATS


class SuffixConverter(StringConverter):
    regex = "|".join(FORMATS)


register_converter(SuffixConverter, "table")

app_name = "api"
urlpatterns = [
    path("runs/", runs.Runs.as_view(), name="runs"),
    path("runs/<uuid:id>/", runs.RunDetail.as_view(), name="run"),
    path("runs/<uuid:id>/attempts/", attempts.RunAttempts.as_view(), name="run-attempts"),
    path("runs/<uuid:id>/manifest/", runs.RunManifest.as_view(), name="run-manifest"),
    path("runs/<uuid:id>/reviews/", runs.RunReviews.as_view(), name="run-reviews"),
    path("runs/<uuid:id>/withdrawal/", runs.RunWithdrawal.as_view(), name="run-withdrawal"),
    path("runs/<uuid:id>/attachment/", runs.RunAttachment.as_view(), name="run-attachment"),
    path("attempts/<int:id>/retry/", attempts.AttemptRetry.as_view(), name="attempt-retry"),
    path("attempts/<int:id>/void/", attempts.AttemptVoid.as_view(), name="attempt-void"),
    path(
        "leaderboards/<slug:benchmark>/",
        cached_until_next_edition(leaderboards.Leaderboard.as_view()),
        name="leaderboard",
    ),
    path("published-results/", leaderboards.PublishedResults.as_view(), name="published-results"),
    path("compare/", leaderboards.Compare.as_view(), name="compare"),
    path("competitions/", competitions.Competitions.as_view(), name="competitions"),
    path("competitions/<slug:id>/", competitions.CompetitionDetail.as_view(), name="competition"),
    path("competitions/<slug:id>/results/", competitions.CompetitionResults.as_view(), name="results"),
    path("leaderboards/<slug:benchmark>.<table:suffix>", exports.BoardExport.as_view(), name="export-board"),
    path("runs/<uuid:id>/rates.<table:suffix>", exports.RatesExport.as_view(), name="export-rates"),
    path("runs/<uuid:id>/attempts.<table:suffix>", exports.AttemptsExport.as_view(), name="export-attempts"),
    path("runs/<uuid:id>/grading-reports.zip", exports.ReportsExport.as_view(), name="export-reports"),
    path("runs/<uuid:id>/badge.svg", exports.Badge.as_view(), name="badge"),
    path("compare.<table:suffix>", exports.ComparisonExport.as_view(), name="export-comparison"),
    path("competitions.<table:suffix>", exports.CompetitionsExport.as_view(), name="export-competitions"),
    path(
        "competitions/<slug:id>/results.<table:suffix>",
        exports.ResultsExport.as_view(),
        name="export-results",
    ),
    path("schema/", SpectacularAPIView.as_view(), name="schema"),
    path("docs/", SpectacularSwaggerSplitView.as_view(url_name="api:schema"), name="docs"),
    re_path(r"^.*/$", no_such_route),
]
