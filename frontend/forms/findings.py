from django import forms
from django.utils.translation import gettext_lazy as _

from frontend.forms.reviews import ReasonForm
from server.audits.models import Ruling
from server.catalog.models import Competition


class RulingForm(ReasonForm):
    decision = forms.ChoiceField(label=_("Decision"), choices=Ruling.choices, widget=forms.RadioSelect)

    field_order = ["decision", "reason"]


class ReplyForm(forms.Form):
    text = forms.CharField(label=_("Your reply"), max_length=5000, widget=forms.Textarea({"rows": 3}))


class RegradeForm(ReasonForm):
    competition = forms.ModelChoiceField(
        Competition.objects.all(), label=_("Competition"), required=False, empty_label=_("All")
    )

    field_order = ["competition", "reason"]
