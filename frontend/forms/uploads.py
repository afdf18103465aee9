"""A bundle, and what its team chooses about the run."""

from typing import Any

from django import forms
from django.db.models import QuerySet
from django.utils.formats import date_format
from django.utils.translation import gettext_lazy as _

from frontend.forms.manifests import ManifestForm
from frontend.vocabulary import term
from server.accounts.models import Team, User
from server.catalog.models import Benchmark
from server.runs.models import Run
from server.runs.permissions import visible_runs


class RunChoiceField(forms.ModelChoiceField[Run]):
    def label_from_instance(self, run: Run) -> str:
        uploaded = date_format(run.created_at, "DATETIME_FORMAT")
        return f"{run.agent} · {run.get_state_display()} · {uploaded}"


class ChoicesForm(forms.Form):
    artifacts_public = forms.BooleanField(
        label=_("Show logs and code to everyone once the run is published"),
        required=False,
        help_text=_("Reviewers always see them. Prediction files are never public."),
    )
    supersedes = RunChoiceField(
        Run.objects.none(),
        label=_("Supersedes"),
        required=False,
        empty_label=_("No earlier run"),
        help_text=_("That run is withdrawn when this one is published, and stays on record."),
    )

    def __init__(self, *args: Any, earlier_runs: QuerySet[Run], **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._offer("supersedes", earlier_runs.exclude(state__in=Run.CLOSED))

    def _offer(self, name: str, choices: QuerySet[Any]) -> None:
        """A field with nothing to choose from is left out."""
        field = self.fields[name]
        assert isinstance(field, forms.ModelChoiceField)
        field.queryset = choices
        if not choices.exists():
            del self.fields[name]


def _benchmark_choices() -> list[tuple[str, Any]]:
    return [("", _("Detect from the bundle")), *((one.id, term(one.name)) for one in Benchmark.objects.all())]


class UploadForm(ChoicesForm, ManifestForm):
    """The bundle comes with the form or, where the page's script runs, in parts ahead of it."""

    bundle = forms.FileField(
        label=_("Bundle"), help_text=_("Choose or drop a .zip, .tar, .tar.gz or .tar.zst archive.")
    )
    upload = forms.UUIDField(required=False, widget=forms.HiddenInput)
    fingerprint = forms.CharField(required=False, widget=forms.HiddenInput)
    benchmark = forms.ChoiceField(label=_("Benchmark"), required=False, choices=_benchmark_choices)
    team = forms.ModelChoiceField(
        Team.objects.none(), label=_("Team"), required=False, empty_label=_("My personal team")
    )

    def __init__(self, *args: Any, user: User, **kwargs: Any) -> None:
        super().__init__(*args, earlier_runs=visible_runs(user).filter(team__members=user), **kwargs)
        self._offer("team", user.teams.exclude(personal_to=user))
        try:
            upload_id = self.fields["upload"].clean(self["upload"].data)
        except forms.ValidationError:
            upload_id = None
        self.arrived = user.uploads.unexpired().filter(id=upload_id).first()
        self.fields["bundle"].required = self.arrived is None

    @property
    def entry_fields(self) -> dict[str, Any]:
        return {
            "manifest": self.manifest,
            "team": self.cleaned_data.get("team"),
            # A box left empty is no reason to hide what an earlier upload of the same bundle showed.
            "artifacts_public": self.cleaned_data["artifacts_public"] or None,
            "supersedes": self.cleaned_data.get("supersedes"),
        }
