from django import forms
from django.utils.translation import gettext_lazy as _

from server.replays.models import Placement


class ReplayForm(forms.Form):
    device = forms.ChoiceField(
        label=_("Device"),
        choices=Placement.choices,
        initial=Placement.AUTO,
        help_text=_("Code needs a GPU if it uses one and the manifest does not rule one out."),
    )
