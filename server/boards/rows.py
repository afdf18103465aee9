"""A leaderboard's rows, from standings and from the official table's self-reported results."""

import json
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cache, cached_property, partial
from itertools import starmap
from threading import Condition
from typing import Any
from uuid import UUID

from cachetools import LRUCache, cached
from django.db.models import Exists, IntegerField, OuterRef, QuerySet, TextField, Value
from django.db.models.functions import Cast

from grading.manifest import Manifest
from grading.statistics import competition_ranks, rank_range_finder
from server.boards.models import Figures, PublishedResult, ReplayCounts, Standing
from server.runs.models import Track, Trust
from server.runs.names import budgeted_hours, name_of, telling_details

# In the order in which `Figures` takes them, but without the time, which is slow to read.
_FIGURES = [
    Value(None, IntegerField()) if one.name == "created_at" else one.attname
    for one in Figures._meta.concrete_fields
]
_ranked: LRUCache[Any, tuple["Row", ...]] = LRUCache(16)
_ranking = Condition()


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
    """A run, a row of the official table, or a run that holds such a row's reports, which has both ids.

    Rows are shared between requests: do not change one.
    """

    manifest_json: str
    trust: Trust
    track: Track
    published_at: datetime
    figures: Figures
    """On the chosen split."""
    load_splits: Callable[[], dict[str, Figures]]
    run_id: UUID | None = None
    team: str | None = None
    versions_json: str = "{}"
    sample_size: int | None = None
    sample_matched: int | None = None
    replays_json: str | None = None
    self_reported: PublishedResult | None = None
    rank: int | None = None
    find_rank_range: Callable[[], tuple[int, int]] | None = None

    @property
    def hours(self) -> float | None:
        return self.stated.get("budget", {}).get("hours")  # type: ignore[no-any-return]

    @property
    def cost_usd(self) -> float | None:
        return self.stated.get("cost_usd")

    # Every row is needed for the ranks, but these are built only for the few that a page shows.

    @property
    def rank_range(self) -> tuple[int, int] | None:
        return self.find_rank_range() if self.find_rank_range else None

    @cached_property
    def stated(self) -> dict[str, Any]:
        """The manifest as it is stored."""
        return json.loads(self.manifest_json)  # type: ignore[no-any-return]

    @cached_property
    def versions(self) -> dict[str, list[Any]]:
        return json.loads(self.versions_json)  # type: ignore[no-any-return]

    @cached_property
    def replays(self) -> ReplayCounts | None:
        return json.loads(self.replays_json) if self.replays_json else None

    @cached_property
    def manifest(self) -> Manifest:
        return Manifest.from_mapping(self.stated)

    @cached_property
    def splits(self) -> dict[str, Figures]:
        """Its figures on every split for which it has any, by slug."""
        return self.load_splits()

    @property
    def before_controls(self) -> bool:
        """Whether it was reproduced before controls existed. Standings of that time have no counts."""
        return self.trust == Trust.REPRODUCED and (not self.replays or self.replays["before_controls"])


def telling_apart(rows: Sequence[Row]) -> list[list[str]]:
    """For each row, what sets it apart from others of the same agent and models."""
    details = [
        (
            row.team or "",
            budgeted_hours(row.manifest),
            f"{row.published_at:%Y-%m-%d}",
            str(row.run_id or "")[:8],
        )
        for row in rows
    ]
    return telling_details([name_of(row.manifest) for row in rows], details)


def listed_standings(benchmark: str, edition: int) -> QuerySet[Standing]:
    """The standing that each run on the board had in that edition."""
    later = Standing.objects.filter(
        run=OuterRef("run"), edition__gt=OuterRef("edition"), edition__lte=edition
    )
    return Standing.objects.filter(
        ~Exists(later), run__benchmark=benchmark, edition__lte=edition, listed=True
    )


@cached(_ranked, condition=_ranking)  # Readers who come at once wait for the first one's result.
def ranked_rows(within: Field, changed_at: datetime) -> tuple[Row, ...]:
    """Ranked rows, best first, then those with too few seeds or competitions, then those with no rate.

    An edition's figures never change, so it is cached. The time covers a team's new name, and tells apart
    databases that reuse a number, as after a restore.
    """
    _forget_before(within.benchmark, changed_at)
    rows = [*_run_rows(within), *_self_reported_rows(within)]
    _link_to_official_rows(rows, within)
    rows.sort(
        key=lambda row: (
            not row.figures.ranked,
            row.figures.mean is None,
            -row.figures.shown_mean,
            row.published_at,
        )
    )
    rates = [rate for row in rows if row.figures.ranked and (rate := row.figures.rate)]
    ranks = competition_ranks([row.figures.shown_mean for row in rows[: len(rates)]])
    # A row without seeds cannot be tested, and would stretch every other row's range over the whole table.
    find_range = rank_range_finder(rates) if all(rate.variance is not None for rate in rates) else None
    for index, (row, rank) in enumerate(zip(rows, ranks, strict=False)):
        row.rank, row.find_rank_range = rank, partial(find_range, index) if find_range else None
    return tuple(rows)


def _forget_before(benchmark: str, changed_at: datetime) -> None:
    """Drop the rows that nobody will ask for again, which every full garbage collection would walk."""
    with _ranking:
        for within, kept_for in list(_ranked):
            if within.benchmark == benchmark and kept_for < changed_at:
                del _ranked[within, kept_for]


def _run_rows(within: Field) -> list[Row]:
    standings = listed_standings(within.benchmark, within.edition).filter(
        trust__in=within.trusts, track__in=within.tracks
    )
    in_scope = Figures.objects.filter(
        category=within.category, without_known_issues=within.without_known_issues, standing__in=standings
    )
    in_split = in_scope.filter(split=within.split)
    chosen = {one.standing_id: one for one in starmap(Figures, in_split.values_list(*_FIGURES))}

    @cache
    def every_split() -> dict[int, list[tuple[Any, ...]]]:
        by_standing = defaultdict(list)
        for standing, *values in in_scope.values_list("standing", *_FIGURES):
            by_standing[standing].append(tuple(values))
        return by_standing

    def splits_of(standing: int) -> dict[str, Figures]:
        return {one.split: one for one in starmap(Figures, every_split()[standing])}

    details = standings.values_list(
        *("id", "run_id", "run__team__name", "run__published_at", "trust", "track"),
        *("sample_size", "sample_matched"),
        *(Cast(name, TextField()) for name in ("revision__data", "versions", "replays")),
    )
    return [
        Row(
            run_id=run_id,
            team=team,
            manifest_json=manifest,
            trust=Trust(trust),
            track=Track(track),
            published_at=published_at,
            versions_json=versions,
            sample_size=size,
            sample_matched=matched,
            replays_json=replays,
            figures=chosen[standing],
            load_splits=partial(splits_of, standing),
        )
        for (
            standing,
            run_id,
            team,
            published_at,
            trust,
            track,
            size,
            matched,
            manifest,
            versions,
            replays,
        ) in details
        if published_at and standing in chosen
    ]


def _link_to_official_rows(rows: list[Row], within: Field) -> None:
    """Give each run that replaces a row of the official table that row's date, link and marks."""
    if Trust.REPORTED not in within.trusts:
        return
    replacing = listed_standings(within.benchmark, within.edition).exclude(replaces=None)
    results = {standing.run_id: standing.replaces for standing in replacing.select_related("replaces")}
    for row in rows:
        if row.run_id and (result := results.get(row.run_id)):
            row.self_reported, row.published_at = result, result.published_at


def _self_reported_rows(within: Field) -> list[Row]:
    """Make the self-reported rows.

    They have only a mean and its SEM on whole splits, and nothing is estimated for any other view.
    """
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
        manifest_json=json.dumps(result.manifest.to_dict()),
        trust=Trust.REPORTED,
        track=result.track,
        published_at=result.published_at,
        figures=splits[split],
        load_splits=splits.copy,
    )
