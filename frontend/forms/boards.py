"""The choices on the leaderboard and on the page that compares runs."""

from typing import Any

from django import forms
from django.db.models import QuerySet
from django.http import QueryDict
from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy

from frontend.forms.competitions import category_choices, offer
from frontend.vocabulary import term
from server.boards.forms import KNOWN_ISSUES, BoardForm
from server.boards.queries import ANY
from server.catalog.models import Benchmark, Split
from server.runs.models import Run, Track, Trust


class BoardFilterForm(BoardForm):
    """By default the page leaves nothing out: reported runs and the open track get tables of their own."""

    def __init__(self, benchmark: Benchmark, query: QueryDict) -> None:
        super().__init__(benchmark, query)
        self.fields["q"].widget = forms.SearchInput({"placeholder": _("Agent, team or model")})
        offer(self.fields["category"], category_choices(benchmark))
        tracks = [("", _("Open track apart")), *Track.choices, (ANY, _("All together"))]
        offer(self.fields["track"], tracks)
        self.fields["trust"].widget.choices = [("", pgettext_lazy("trust", "Any")), *Trust.choices]


class RunChoiceField(forms.ModelChoiceField):  # type: ignore[type-arg]
    def label_from_instance(self, run: Any) -> str:
        return f"{run.agent} · {run.team.name} · {run.created_at:%Y-%m-%d}"


class CompareForm(forms.Form):
    a = RunChoiceField(None, label=_("Run A"), required=False, empty_label=_("Choose a run"))
    b = RunChoiceField(None, label=_("Run B"), required=False, empty_label=_("Choose a run"))
    split = forms.ChoiceField(label=_("Split"), required=False)
    exclude = forms.BooleanField(
        label=_("Without known issues"), required=False, widget=forms.CheckboxInput({"value": KNOWN_ISSUES})
    )

    def __init__(self, benchmark: Benchmark, runs: QuerySet[Run], query: QueryDict) -> None:
        super().__init__(query)
        for side in (self.fields["a"], self.fields["b"]):
            assert isinstance(side, RunChoiceField)
            side.queryset = runs
        offer(self.fields["split"], [(split.slug, term(split.name)) for split in benchmark.splits.all()])

    def clean_split(self) -> str:
        return self.cleaned_data["split"] or Split.ALL
