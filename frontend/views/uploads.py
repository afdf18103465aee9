from typing import Any

from django.conf import settings
from django.urls import reverse

from frontend.forms.manifests import UploadForm
from frontend.views.base import ServiceFormView, SignedInMixin
from server.runs.services.uploads import receive_bundle


class UploadView(SignedInMixin, ServiceFormView):
    accepts_upload = True
    template_name = "runs/upload.html"
    form_class = UploadForm

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        return super().get_context_data(upload_limit=settings.MAX_UPLOAD_BYTES, **context)

    def perform(self, form: UploadForm) -> None:
        name = form.cleaned_data["bundle"].name
        run = receive_bundle(form.archive, name=name, manifest=form.manifest, user=self.user)
        self.success_url = reverse("run", args=[run.id])
