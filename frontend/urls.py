from django.urls import URLPattern, URLResolver, include, path

from frontend.views import (
    about,
    attempts,
    certificates,
    comparisons,
    competitions,
    findings,
    language,
    leaderboards,
    regrades,
    replays,
    reviews,
    runs,
    status,
    uploads,
)

attempt_pages = [
    path("", attempts.AttemptView.as_view(), name="attempt"),
    path("files/<int:file_id>/", attempts.AttemptFileView.as_view(), name="attempt-file"),
    path("retry/", reviews.RetryAttemptView.as_view(), name="attempt-retry"),
    path("void/", reviews.VoidAttemptView.as_view(), name="attempt-void"),
    path("replay/", replays.ReplayAttemptView.as_view(), name="attempt-replay"),
]

run_pages: list[URLPattern | URLResolver] = [
    path("", runs.RunView.as_view(), name="run"),
    path("progress/", runs.ProgressView.as_view(), name="run-progress"),
    path("manifest/", runs.EditManifestView.as_view(), name="run-manifest"),
    path("choices/", uploads.ChoicesView.as_view(), name="run-choices"),
    path("withdraw/", runs.WithdrawView.as_view(), name="run-withdraw"),
    path("review/", reviews.ReviewView.as_view(), name="run-review"),
    path("attach/", reviews.AttachView.as_view(), name="run-attach"),
    path("replay/", replays.ReplaySampleView.as_view(), name="run-replay"),
    path("findings/", findings.WorkbenchView.as_view(), name="run-findings"),
    path("findings/<int:finding_id>/resolve/", findings.ResolveFindingView.as_view(), name="finding-resolve"),
    path("findings/<int:finding_id>/reply/", findings.ReplyView.as_view(), name="finding-reply"),
    path("rules/<slug:rule>/resolve/", findings.ResolveRuleView.as_view(), name="rule-resolve"),
    path("certificates/", certificates.CertificatesView.as_view(), name="run-certificates"),
    path("attempts/<int:attempt_id>/", include(attempt_pages)),
]

urlpatterns = [
    path("", include("server.urls")),
    path("", leaderboards.leaderboard, name="home"),
    path("leaderboards/<slug:benchmark_id>/", leaderboards.leaderboard, name="leaderboard"),
    path("compare/", comparisons.compare, name="compare"),
    path("competitions/", competitions.index, name="competitions"),
    path("competitions/<slug:competition_id>/", competitions.detail, name="competition"),
    path("competitions/<slug:competition_id>/files/<str:name>", competitions.public_file, name="public-file"),
    path("language/<slug:code>/", language.choose_language, name="language"),
    path("about/", about.about, name="about"),
    path("status/", status.status, name="status"),
    path("upload/", uploads.UploadView.as_view(), name="upload"),
    path("runs/", runs.MyRunsView.as_view(), name="my-runs"),
    path("runs/<uuid:run_id>/", include(run_pages)),
    path("review/", reviews.ReviewQueueView.as_view(), name="review-queue"),
    path("regrades/", regrades.RegradesView.as_view(), name="regrades"),
    path("regrades/<int:regrade_id>/", regrades.RegradeView.as_view(), name="regrade"),
    path("", include("frontend.account_urls")),
]
