from django import forms
from django.utils.translation import gettext_lazy as _

from server.boards.models import PublishedResult
from server.runs.models import Review


class ReasonForm(forms.Form):
    reason = forms.CharField(
        label=_("Reason"),
        max_length=5000,
        widget=forms.Textarea({"rows": 3}),
        help_text=_("It goes into the run’s history, which is as public as the run."),
    )


class ReviewForm(ReasonForm):
    decision = forms.ChoiceField(choices=Review.Decision.choices)
    seen_revision = forms.IntegerField()


class AttachForm(forms.Form):
    result = forms.ModelChoiceField(PublishedResult.objects.all(), label=_("Self-reported row"))
