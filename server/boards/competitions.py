"""How the published runs fared on each competition."""

from collections.abc import Iterable
from dataclasses import dataclass
from statistics import fmean
from uuid import UUID

from django.db.models import Count, Q, QuerySet

from grading.statistics import human_percentile
from server.boards.figures import Scoresheet
from server.catalog.models import Competition
from server.runs.models import Attempt, Medal, Outcome, Run, State


@dataclass(frozen=True)
class MedalShare:
    """Counts of published attempts. Those that still await a result are in none of them."""

    attempts: int
    gold: int
    silver: int
    bronze: int

    @property
    def medals(self) -> int:
        return self.gold + self.silver + self.bronze

    @property
    def percent(self) -> float:
        return 100 * self.medals / self.attempts


@dataclass(frozen=True)
class RunResult:
    run: Run
    attempts: list[Attempt | None]
    """One place for each of its seeds."""
    percentile: float | None
    """The share of the leaderboard that its scored attempts beat or equal, on average."""


def medal_shares(competitions: Iterable[Competition]) -> dict[str, MedalShare]:
    """By the id of each of the competitions that has a published result."""
    settled = Q(grade__outcome__in=[Outcome.SCORED, Outcome.INVALID, Outcome.MISSING]) | ~Q(void_reason="")
    earned = {medal: Count("id", filter=Q(grade__medal=medal, void_reason="")) for medal in Medal.values}
    attempts = _published().filter(settled, competition__in=competitions).order_by()
    rows = attempts.values_list("competition").annotate(total=Count("id"), **earned)
    return {competition: MedalShare(*counts) for competition, *counts in rows}


def results_on(competition: Competition) -> list[RunResult]:
    """Each published run that attempted the competition, the highest percentile first."""
    attempts = _published().filter(competition=competition)
    by_run: dict[UUID, list[Attempt]] = {}
    for attempt in attempts.select_related("grade"):
        by_run.setdefault(attempt.run_id, []).append(attempt)
    runs = Run.objects.filter(id__in=attempts.values("run")).select_related("revision", "team")
    results = [
        RunResult(
            run,
            Scoresheet(run, by_run[run.id]).row(competition.id),
            _mean_percentile(by_run[run.id], competition),
        )
        for run in runs.order_by("published_at")
        if run.id in by_run  # It may have been published between the two queries.
    ]
    return sorted(results, key=lambda result: (result.percentile is None, -(result.percentile or 0)))


def _counted_score(attempt: Attempt) -> float | None:
    return attempt.grade.score if attempt.grade and not attempt.voided else None


def _published() -> QuerySet[Attempt]:
    return Attempt.objects.filter(run__state=State.PUBLISHED, superseded=False)


def _mean_percentile(attempts: list[Attempt], competition: Competition) -> float | None:
    assert competition.thresholds
    field, lower_is_better = competition.thresholds.score_at_percentile, competition.lower_is_better
    scores = [score for score in map(_counted_score, attempts) if score is not None]
    return fmean(human_percentile(score, field, lower_is_better) for score in scores) if scores else None
