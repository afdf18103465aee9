from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from grading.medals import medal_positions
from server.catalog.queries import competitions

WORKED_EXAMPLE = "aerial-cactus-identification"


@require_safe
def about(request: HttpRequest) -> HttpResponse:
    example = competitions().get(id=WORKED_EXAMPLE)
    assert example.thresholds
    _gold, _silver, bronze = medal_positions(example.thresholds.teams)
    return render(request, "about/about.html", {"example": example, "bronze_position": bronze})
