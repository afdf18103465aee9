from django.urls import path, re_path
from drf_spectacular.views import SpectacularAPIView, SpectacularSwaggerSplitView

from server.api.errors import no_such_route
from server.api.views import attempts, competitions, leaderboards, runs

app_name = "api"
urlpatterns = [
    path("runs/", runs.Runs.as_view(), name="runs"),
    path("runs/<uuid:id>/", runs.RunDetail.as_view(), name="run"),
    path("runs/<uuid:id>/attempts/", attempts.RunAttempts.as_view(), name="run-attempts"),
    path("runs/<uuid:id>/manifest/", runs.RunManifest.as_view(), name="run-manifest"),
    path("runs/<uuid:id>/reviews/", runs.RunReviews.as_view(), name="run-reviews"),
    path("runs/<uuid:id>/withdrawal/", runs.RunWithdrawal.as_view(), name="run-withdrawal"),
    path("attempts/<int:id>/retry/", attempts.AttemptRetry.as_view(), name="attempt-retry"),
    path("attempts/<int:id>/void/", attempts.AttemptVoid.as_view(), name="attempt-void"),
    path("leaderboards/<slug:benchmark>/", leaderboards.Leaderboard.as_view(), name="leaderboard"),
    path("competitions/", competitions.Competitions.as_view(), name="competitions"),
    path("competitions/<slug:id>/", competitions.CompetitionDetail.as_view(), name="competition"),
    path("competitions/<slug:id>/results/", competitions.CompetitionResults.as_view(), name="results"),
    path("schema/", SpectacularAPIView.as_view(), name="schema"),
    path("docs/", SpectacularSwaggerSplitView.as_view(url_name="api:schema"), name="docs"),
    re_path(r"^.*/$", no_such_route),
]
