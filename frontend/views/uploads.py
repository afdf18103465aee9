from pathlib import Path
from typing import Any

from django.conf import settings
from django.urls import reverse
from django.utils.decorators import method_decorator
from django.utils.translation import gettext_lazy as _
from django.views.decorators.csrf import csrf_exempt, csrf_protect

from frontend.forms.uploads import ChoicesForm, UploadForm
from frontend.views.base import ServiceFormView, SignedInMixin, TeamMixin
from server.runs.permissions import visible_runs
from server.runs.services.corrections import change_choices
from server.runs.services.entries import Entry
from server.runs.services.uploads import receive_bundle
from server.uploads.services import complete_upload


# The middleware would spool a stranger's upload to disk to find its token, so the check comes after sign-in.
@method_decorator(csrf_exempt, name="dispatch")
@method_decorator(csrf_protect, name="post")
class UploadView(SignedInMixin, ServiceFormView):
    accepts_upload = True
    template_name = "runs/upload.html"
    form_class = UploadForm
    http_method_names = ["get", "head", "post"]

    def get_form_kwargs(self) -> dict[str, Any]:
        return super().get_form_kwargs() | {"user": self.user}

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        return super().get_context_data(upload_limit=settings.MAX_UPLOAD_BYTES, **context)

    def perform(self, form: UploadForm) -> None:
        if bundle := form.cleaned_data["bundle"]:
            archive = Path(bundle.temporary_file_path())
            run = receive_bundle(archive, name=bundle.name, user=self.user, **form.entry_fields)
        else:
            assert form.arrived
            entry = Entry(user=self.user, **form.entry_fields)
            run = complete_upload(form.arrived, entry, fingerprint=form.cleaned_data["fingerprint"])
        self.success_url = reverse("run", args=[run.id])


class ChoicesView(TeamMixin, ServiceFormView):
    template_name = "runs/choices.html"
    form_class = ChoicesForm
    success_message = _("Your choices were saved.")

    def get_form_kwargs(self) -> dict[str, Any]:
        run = self.run
        earlier = visible_runs(self.user).filter(team=run.team_id, created_at__lt=run.created_at)
        initial = {"artifacts_public": run.artifacts_public, "supersedes": run.supersedes_id}
        return super().get_form_kwargs() | {"earlier_runs": earlier, "initial": initial}

    def perform(self, form: ChoicesForm) -> None:
        change_choices(self.run, user=self.user, **form.cleaned_data)
