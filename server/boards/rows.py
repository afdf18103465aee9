"""A leaderboard's rows, from standings and from the official table's self-reported results."""

from collections import defaultdict
from dataclasses import dataclass, field
from datetime import UTC, datetime, time
from functools import lru_cache
from typing import Any
from uuid import UUID

from django.db.models import Exists, OuterRef, QuerySet

from grading.manifest import Budget, Manifest
from grading.statistics import competition_ranks, rank_ranges
from server.boards.models import Figures, PublishedResult, Standing
from server.runs.models import Track, Trust


@dataclass(frozen=True)
class Field:
    """Who is compared with whom, and on what. A rank has meaning only within one field."""

    benchmark: str
    edition: int
    split: str
    category: str
    without_known_issues: bool
    trusts: tuple[Trust, ...]
    tracks: tuple[Track, ...]


@dataclass
class Row:
    """Either `run_id` or `self_reported` is set. Rows are shared between requests: do not change one."""

    manifest: Manifest
    trust: Trust
    track: Track
    published_at: datetime
    figures: Figures
    """On the chosen split."""
    splits: dict[str, Figures]
    """On every split for which it has any, by slug."""
    run_id: UUID | None = None
    team: str | None = None
    versions: dict[str, list[Any]] = field(default_factory=dict)
    sample_size: int | None = None
    sample_matched: int | None = None
    self_reported: PublishedResult | None = None
    rank: int | None = None
    rank_range: tuple[int, int] | None = None


def listed_standings(benchmark: str, edition: int) -> QuerySet[Standing]:
    """The standing that each run on the board had in that edition."""
    later = Standing.objects.filter(
        run=OuterRef("run"), edition__gt=OuterRef("edition"), edition__lte=edition
    )
    return Standing.objects.filter(
        ~Exists(later), run__benchmark=benchmark, edition__lte=edition, listed=True
    )


@lru_cache(maxsize=16)
def ranked_rows(within: Field, _database_epoch: datetime) -> tuple[Row, ...]:
    """Ranked rows, best first, then those with too few seeds or competitions, then those with no rate.

    An edition never changes, so it is cached. The epoch tells apart databases that reuse a number, as after
    a restore.
    """
    rows = [*_run_rows(within), *_self_reported_rows(within)]
    rows.sort(
        key=lambda row: (
            not row.figures.ranked,
            row.figures.mean is None,
            -row.figures.shown_mean,
            row.published_at,
        )
    )
    rates = [rate for row in rows if row.figures.ranked and (rate := row.figures.rate)]
    ranks, ranges = (
        competition_ranks([row.figures.shown_mean for row in rows[: len(rates)]]),
        rank_ranges(rates),
    )
    for row, rate, rank, rank_range in zip(rows, rates, ranks, ranges, strict=False):
        row.rank, row.rank_range = rank, None if rate.variance is None else rank_range
    return tuple(rows)


def _run_rows(within: Field) -> list[Row]:
    standings = listed_standings(within.benchmark, within.edition).filter(
        trust__in=within.trusts, track__in=within.tracks
    )
    splits: dict[int, dict[str, Figures]] = defaultdict(dict)
    for figures in Figures.objects.filter(
        category=within.category, without_known_issues=within.without_known_issues, standing__in=standings
    ):
        splits[figures.standing_id][figures.split] = figures
    details = standings.values_list(
        *("id", "run_id", "run__team__name", "run__published_at", "revision__data"),
        *("trust", "track", "versions", "sample_size", "sample_matched"),
    )
    return [
        Row(
            run_id=run_id,
            team=team,
            manifest=Manifest.from_mapping(manifest),
            trust=Trust(trust),
            track=Track(track),
            published_at=published_at,
            versions=versions,
            sample_size=size,
            sample_matched=matched,
            figures=splits[standing][within.split],
            splits=splits[standing],
        )
        for standing, run_id, team, published_at, manifest, trust, track, versions, size, matched in details
        if published_at and within.split in splits[standing]
    ]


def _self_reported_rows(within: Field) -> list[Row]:
    """They have only a mean and its SEM on whole splits, and nothing is estimated for any other view."""
    if Trust.REPORTED not in within.trusts or within.category or within.without_known_issues:
        return []
    replaced = listed_standings(within.benchmark, within.edition).filter(replaces=OuterRef("id"))
    results = PublishedResult.objects.filter(
        ~Exists(replaced), benchmark=within.benchmark, since_edition__lte=within.edition
    )
    return [
        _self_reported_row(result, within.split)
        for result in results
        if result.track in within.tracks and within.split in result.rates
    ]


def _self_reported_row(result: PublishedResult, split: str) -> Row:
    splits = {
        slug: Figures(split=slug, status=Figures.Status.READY, **rate) for slug, rate in result.rates.items()
    }
    return Row(
        self_reported=result,
        manifest=Manifest(
            agent=result.agent,
            models=(result.model_names,),
            source_url=result.url or None,
            budget=Budget(hours=result.hours),
        ),
        trust=Trust.REPORTED,
        track=result.track,
        published_at=datetime.combine(result.date, time(), UTC),
        figures=splits[split],
        splits=splits,
    )
