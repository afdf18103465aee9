from typing import Any

from django.conf import settings
from django.urls import reverse
from django.utils.decorators import method_decorator
from django.views.decorators.csrf import csrf_exempt, csrf_protect

from frontend.forms.manifests import UploadForm
from frontend.views.base import ServiceFormView, SignedInMixin
from server.runs.services.uploads import receive_bundle


# The middleware would spool a stranger's upload to disk to find its token, so the check comes after sign-in.
@method_decorator(csrf_exempt, name="dispatch")
@method_decorator(csrf_protect, name="post")
class UploadView(SignedInMixin, ServiceFormView):
    accepts_upload = True
    template_name = "runs/upload.html"
    form_class = UploadForm
    http_method_names = ["get", "head", "post"]

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        return super().get_context_data(upload_limit=settings.MAX_UPLOAD_BYTES, **context)

    def perform(self, form: UploadForm) -> None:
        name = form.cleaned_data["bundle"].name
        run = receive_bundle(form.archive, name=name, manifest=form.manifest, user=self.user)
        self.success_url = reverse("run", args=[run.id])
