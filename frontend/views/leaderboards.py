"""The leaderboard page: verified runs first, and what cannot be compared with them in tables apart."""

from dataclasses import dataclass, replace
from typing import Any

from django.core.paginator import Page, Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.urls import reverse
from django.views.decorators.http import require_safe

from frontend.charts.frontiers import frontier_charts
from frontend.forms.boards import BoardFilterForm
from grading.catalog import MLE_BENCH
from server.boards import queries
from server.boards.caching import cached_until_next_edition
from server.boards.models import PublishedResult
from server.boards.queries import BoardFilter
from server.boards.rows import Row
from server.catalog.models import Benchmark
from server.errors import Refusal
from server.exports.citations import bibtex
from server.runs.models import Track, Trust

ROWS_ON_A_PAGE = 50
SPLITS_SIDE_BY_SIDE = 4


@dataclass(frozen=True)
class Board:
    """One table, whose rows are ranked against each other."""

    rows: list[Row]
    page: "Page[Row]"
    export_query: dict[str, Any]

    @property
    def has_attempts(self) -> bool:
        """Self-reported rows have none, and so none of the figures that come from them."""
        return any(row.run_id for row in self.page)

    @property
    def has_costs(self) -> bool:
        return any(row.manifest.cost_usd is not None for row in self.page)


@require_safe
@cached_until_next_edition
def leaderboard(request: HttpRequest, benchmark_id: str = MLE_BENCH) -> HttpResponse:
    benchmark = get_object_or_404(Benchmark, id=benchmark_id)
    form = BoardFilterForm(benchmark, request.GET)
    context = {"benchmark": benchmark, "benchmarks": Benchmark.objects.in_bulk(), "form": form}
    try:
        view = form.board_filter()
    except Refusal as refusal:
        return render(
            request, "boards/refused.html", context | {"causes": refusal.causes}, status=refusal.status
        )

    query = form.permanent_query()
    boards = _boards(benchmark, view, query, request.GET.get("page"))
    splits = list(benchmark.splits.all())
    plotted = [row for name, board in boards.items() if not name.endswith("_open") for row in board.rows]
    context |= {
        "view": view,
        "boards": boards,
        "is_narrowed": bool(query.keys() - {"edition", "sort", "split", "exclude"}),
        "splits": splits,
        "columns": [
            one for at, one in enumerate(splits) if at < SPLITS_SIDE_BY_SIDE or one.slug == view.split
        ],
        "flawed": benchmark.competitions.filter(known_issue__isnull=False).count(),
        "charts": list(frontier_charts(plotted)),
        "official_table": {"url": PublishedResult.SOURCE_URL, "date": PublishedResult.SOURCE_DATE},
        **_edition(request, benchmark, query),
    }
    if view.edition is not None:
        context["changes"] = queries.changes_since(
            view.edition, (row for one in boards.values() for row in one.rows)
        )
    return render(request, "boards/leaderboard.html", context)


def _boards(
    benchmark: Benchmark, view: BoardFilter, query: dict[str, Any], page: str | None
) -> dict[str, Board]:
    asked = query.get("trust", queries.ANY)
    if asked == queries.ANY:
        trusts = {"verified": Trust.VERIFIED, "reported": Trust.REPORTED}
    else:
        trusts = {"reported" if asked == Trust.REPORTED else "verified": asked}
    tracks = {"": view.track} if view.track else {"": "", "_open": Track.OPEN}

    def board(trust: str, track: str) -> Board:
        rows = queries.leaderboard(benchmark, replace(view, trust=trust, track=track))
        own_query = query | {"trust": trust} | ({"track": track} if track else {})
        return Board(rows, Paginator(rows, ROWS_ON_A_PAGE).get_page(page), own_query)

    return {
        name + part: board(trust, track) for name, trust in trusts.items() for part, track in tracks.items()
    }


def _edition(request: HttpRequest, benchmark: Benchmark, query: dict[str, Any]) -> dict[str, Any]:
    number = query["edition"]
    began = queries.edition_began(benchmark, number)
    permalink = request.build_absolute_uri(reverse("leaderboard", args=[benchmark.id], query=query))
    title = f"{benchmark.name} leaderboard, edition {number}"
    return {
        "edition": {"number": number, "began": began},
        "permalink": permalink,
        "bibtex": bibtex(f"{benchmark.id}-{number}", title, permalink, began),
    }
