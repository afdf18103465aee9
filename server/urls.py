from django.urls import include, path

from server.operations.views import healthz

urlpatterns = [
    path("healthz", healthz, name="healthz"),
    path("api/v1/", include("server.api.urls")),
]
