from django.contrib import admin
from django.urls import include, path

from server.operations.views import healthz

urlpatterns = [
    path("healthz", healthz, name="healthz"),
    path("admin/", admin.site.urls),
    path("api/v1/", include("server.api.urls")),
]
