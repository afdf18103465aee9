"""The leaderboard, as it is or as it was, narrowed and sorted."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from django.db.models import Exists, F, Max, OuterRef

from server.boards.models import PublishedResult, Standing
from server.boards.rows import Field, Row, ranked_rows
from server.catalog.models import Benchmark, Split
from server.runs.models import Track, Trust

ANY = "any"
TRUST_LEVELS: dict[str, tuple[Trust, ...]] = {
    Trust.VERIFIED: (Trust.VERIFIED, Trust.REPRODUCED),
    Trust.REPRODUCED: (Trust.REPRODUCED,),
    Trust.REPORTED: (Trust.REPORTED,),
    ANY: tuple(Trust),
}
TRACKS: dict[str, tuple[Track, ...]] = {
    "": (Track.STANDARD, Track.UNDECLARED),
    **{track: (track,) for track in Track},
    ANY: tuple(Track),
}
SORT_KEYS: dict[str, Callable[[Row], Any]] = {
    "rank": lambda row: row.rank,
    "agent": lambda row: row.stated.get("agent", "").casefold(),
    "gold": lambda row: row.figures.gold,
    "valid": lambda row: row.figures.valid,
    "above_median": lambda row: row.figures.above_median,
    "pass_at_3": lambda row: row.figures.pass_at_3,
    "seeds": lambda row: row.figures.seeds,
    "hours": lambda row: row.hours,
    "cost": lambda row: row.cost_usd,
    "date": lambda row: row.published_at,
}
"""A split's slug is a key too, for the medal rate there. A leading "-" sorts downwards."""


@dataclass(frozen=True)
class BoardFilter:
    """`server.boards.forms.BoardForm` reads one from a query string."""

    split: str = Split.ALL
    trust: str = Trust.VERIFIED
    track: str = ""
    """Empty for every track but the open one."""
    without_known_issues: bool = False
    category: str = ""
    edition: int | None = None
    """None for the latest."""

    # These hide or reorder rows, and leave the others' ranks alone.
    search: str = ""
    model: str = ""
    max_hours: float | None = None
    sort: str = ""


def leaderboard(benchmark: Benchmark, view: BoardFilter) -> list[Row]:
    within = Field(
        benchmark=benchmark.id,
        edition=benchmark.edition if view.edition is None else view.edition,
        split=view.split,
        category=view.category,
        without_known_issues=view.without_known_issues,
        trusts=TRUST_LEVELS[view.trust],
        tracks=TRACKS[view.track],
    )
    rows = [row for row in ranked_rows(within, benchmark.changed_at) if _matches(row, view)]
    return _sorted(rows, view.sort) if view.sort else rows


def _matches(row: Row, view: BoardFilter) -> bool:
    if not (view.search or view.model or view.max_hours is not None):
        return True
    if view.max_hours is not None and (row.hours is None or row.hours > view.max_hours):
        return False
    # As stored, since validating every row's manifest would cost more than ranking them.
    stated, models = row.stated, row.stated.get("models", ())
    if view.model and not any(view.model.casefold() in model.casefold() for model in models):
        return False
    text = " ".join(filter(None, (stated.get("agent"), stated.get("organization"), row.team, *models)))
    return all(word in text.casefold() for word in view.search.casefold().split())


def _sorted(rows: list[Row], sort: str) -> list[Row]:
    """Sort rows by a figure. Rows that lack the figure come last in either direction."""
    name = sort.removeprefix("-")

    def rate_on_split(row: Row) -> Any:
        return row.splits[name].mean if name in row.splits else None

    key = SORT_KEYS.get(name, rate_on_split)
    having = sorted((row for row in rows if key(row) is not None), key=key, reverse=sort.startswith("-"))
    return having + [row for row in rows if key(row) is None]


def edition_began(benchmark: Benchmark, edition: int) -> datetime:
    standing = Standing.objects.filter(run__benchmark=benchmark, edition=edition)
    results = PublishedResult.objects.filter(benchmark=benchmark, since_edition=edition)
    return (
        standing.values_list("created_at", flat=True).first()
        or results.values_list("created_at", flat=True).first()
        or benchmark.edited_at
    )


def edition_at(benchmark: Benchmark, moment: datetime) -> int:
    """The edition that was current just before a moment. 0 is the empty board."""
    standings = Standing.objects.filter(run__benchmark=benchmark, created_at__lt=moment)
    results = PublishedResult.objects.filter(benchmark=benchmark, created_at__lt=moment)
    return max(
        int(standings.aggregate(last=Max("edition", default=0))["last"]),
        int(results.aggregate(last=Max("since_edition", default=0))["last"]),
    )


def changes_since(edition: int, rows: Iterable[Row]) -> list[Standing]:
    """List the present standings of an old edition's runs that have changed since."""
    shown = {row.run_id for row in rows}
    earlier = Standing.objects.filter(run=OuterRef("run"), edition__lte=edition)
    changed = Standing.objects.filter(Exists(earlier), edition__gt=edition, run__standing=F("id"))
    return [one for one in changed.select_related("revision").order_by("edition") if one.run_id in shown]
