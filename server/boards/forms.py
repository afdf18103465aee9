"""The leaderboard's query string, which the page, the API and the exports all read in the same way."""

from datetime import UTC, date, datetime, time, timedelta
from typing import Any

from django import forms
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from server.boards.queries import ANY, SORT_KEYS, BoardFilter, edition_at
from server.catalog.models import Benchmark, Split
from server.errors import Refusal
from server.runs.models import Track, Trust

KNOWN_ISSUES = "known_issues"


class Choice(forms.ChoiceField):
    """Optional, and lists the choices when it gets another."""

    def __init__(self, **options: Any) -> None:
        super().__init__(required=False, **options)

    def validate(self, value: str) -> None:
        if value and not self.valid_value(value):
            names = ", ".join(str(name) for name, _label in self.choices if name)  # type: ignore[misc, union-attr]
            raise forms.ValidationError(_("Choose one of: %(names)s."), params={"names": names})


class BoardForm(forms.Form):
    split = Choice(label=_("Split"))
    trust = Choice(label=_("Trust"), choices=[*Trust.choices, (ANY, _("Any"))])
    track = Choice(label=_("Track"), choices=[("", _("All but open")), *Track.choices, (ANY, _("Any"))])
    exclude = Choice(choices=[(KNOWN_ISSUES, _("Without the flawed competitions"))])
    category = Choice(label=_("Category"))
    q = forms.CharField(label=_("Search"), required=False, max_length=200)
    model = forms.CharField(label=_("Model"), required=False, max_length=200)
    max_hours = forms.FloatField(label=_("Hours, at most"), required=False, min_value=0)
    sort = Choice()
    edition = forms.IntegerField(required=False, min_value=0)
    as_of = forms.DateField(required=False, input_formats=["%Y-%m-%d"])

    def __init__(self, benchmark: Benchmark, query: Any) -> None:
        super().__init__(query)
        self.benchmark = benchmark
        splits = list(benchmark.splits.values_list("slug", "name"))
        categories = (
            benchmark.competitions.order_by("category").values_list("category", "category").distinct()
        )
        keys = [*SORT_KEYS, *(slug for slug, _name in splits)]
        self._offer("split", splits)
        self._offer("category", [("", _("All categories")), *categories])
        self._offer("sort", [(sign + key, sign + key) for key in keys for sign in ("", "-")])

    def _offer(self, name: str, choices: list[Any]) -> None:
        field = self.fields[name]
        assert isinstance(field, Choice)
        field.choices = choices

    def clean_edition(self) -> int | None:
        edition: int | None = self.cleaned_data["edition"]
        if edition is not None and edition > self.benchmark.edition:
            raise forms.ValidationError(
                _("The latest edition is %(last)d."), params={"last": self.benchmark.edition}
            )
        return edition

    def clean_as_of(self) -> date | None:
        day: date | None = self.cleaned_data["as_of"]
        if day and day >= timezone.now().date():
            raise forms.ValidationError(_("That day is not over in UTC, so its board could still change."))
        return day

    def board_filter(self) -> BoardFilter:
        if not self.is_valid():
            raise Refusal(*(f"{name}: {error}" for name, errors in self.errors.items() for error in errors))
        asked = self.cleaned_data
        edition = asked["edition"]
        if edition is None and asked["as_of"]:
            end_of_day = datetime.combine(asked["as_of"] + timedelta(days=1), time(), UTC)
            edition = edition_at(self.benchmark, end_of_day)
        return BoardFilter(
            split=asked["split"] or Split.ALL,
            trust=asked["trust"] or Trust.VERIFIED,
            track=asked["track"],
            without_known_issues=asked["exclude"] == KNOWN_ISSUES,
            category=asked["category"],
            edition=edition,
            search=asked["q"],
            model=asked["model"],
            max_hours=asked["max_hours"],
            sort=asked["sort"],
        )

    def permanent_query(self) -> dict[str, Any]:
        """The query of a link to this view of this edition, whose figures never change."""
        edition = self.board_filter().edition
        asked = {name: value for name, value in self.cleaned_data.items() if value not in (None, "")}
        asked.pop("as_of", None)
        return asked | {"edition": self.benchmark.edition if edition is None else edition}
