"""The leaderboard."""

from dataclasses import dataclass
from datetime import datetime
from uuid import UUID

from django.db.models import F

from grading.manifest import Manifest
from grading.statistics import competition_ranks, rank_ranges
from server.boards.models import Figures
from server.catalog.models import Benchmark, Split
from server.runs.models import Track, Trust

ANY = "any"
TRUST_LEVELS = {
    Trust.VERIFIED: [Trust.VERIFIED, Trust.REPRODUCED],
    Trust.REPRODUCED: [Trust.REPRODUCED],
    Trust.REPORTED: [Trust.REPORTED],
    ANY: list(Trust),
}
TRACKS = {"": [Track.STANDARD, Track.UNDECLARED], **{track: [track] for track in Track}, ANY: list(Track)}


@dataclass(frozen=True)
class BoardFilter:
    split: str = Split.ALL
    trust: str = Trust.VERIFIED
    track: str = ""
    """Empty for every track but the open one."""
    without_known_issues: bool = False


@dataclass
class Row:
    run_id: UUID
    team: str
    manifest: Manifest
    trust: Trust
    track: Track
    published_at: datetime | None
    figures: Figures
    rank: int | None = None
    rank_range: tuple[int, int] | None = None


def leaderboard(benchmark: Benchmark, view: BoardFilter) -> list[Row]:
    """Ranked runs, best first, and under them the runs with too few seeds or competitions for a rank."""
    listed = Figures.objects.filter(
        split=view.split,
        category="",
        without_known_issues=view.without_known_issues,
        standing=F("standing__run__standing"),
        standing__run__benchmark=benchmark,
        standing__trust__in=TRUST_LEVELS[view.trust],
        standing__track__in=TRACKS[view.track],
    ).select_related("standing__run__team", "standing__revision")
    rows = [_row(figures) for figures in listed.order_by("standing__run__published_at")]
    rows.sort(key=lambda row: (not row.figures.ranked, row.figures.mean is None, -(row.figures.mean or 0)))

    rates = [rate for row in rows if row.figures.ranked and (rate := row.figures.rate)]
    ranks = competition_ranks([rate.mean for rate in rates])
    for row, rank, rank_range in zip(rows, ranks, rank_ranges(rates), strict=False):
        row.rank, row.rank_range = rank, rank_range
    return rows


def _row(figures: Figures) -> Row:
    standing = figures.standing
    return Row(
        run_id=standing.run_id,
        team=standing.run.team.name,
        manifest=standing.revision.manifest,
        trust=Trust(standing.trust),
        track=Track(standing.track),
        published_at=standing.run.published_at,
        figures=figures,
    )
