"""Turns a run's attempts into rates."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import product

from grading import statistics
from server.boards.models import Figures
from server.catalog.models import Competition
from server.catalog.queries import split_members
from server.runs.models import Attempt, Medal, Outcome, Run


class Scoresheet:
    """The attempts that count in one run, by competition and seed."""

    def __init__(self, run: Run, attempts: Iterable[Attempt] | None = None) -> None:
        if attempts is None:
            attempts = run.attempts.select_related("grade")
        self.run = run
        self.attempts = {(one.competition_id, one.seed): one for one in attempts if not one.superseded}

    def row(self, competition: str) -> list[Attempt | None]:
        return [self.attempts.get((competition, seed)) for seed in range(self.run.seeds)]

    def medal_matrix(self, competitions: Iterable[str]) -> list[list[bool]]:
        return [[bool(one and one.medal) for one in self.row(competition)] for competition in competitions]

    def figures(self, competitions: Sequence[str]) -> Figures:
        """Unsaved figures over any set of competitions. Absent and voided attempts earn nothing."""
        present = [one for competition in competitions for one in self.row(competition) if one]
        counted = [one for one in present if not one.voided]
        figures = Figures(
            status=_status(counted),
            seeds=self.run.seeds,
            competitions=len(competitions),
            attempted=len({one.competition_id for one in present}),
        )
        if figures.status != Figures.Status.READY or not present:
            return figures

        def percent(holds: Callable[[Attempt], bool]) -> float:
            return 100 * sum(map(holds, counted)) / (len(competitions) * self.run.seeds)

        matrix = self.medal_matrix(competitions)
        rate = statistics.medal_rate(matrix)
        figures.mean, figures.sem, figures.variance = rate.mean, rate.sem, rate.variance
        figures.ci_low, figures.ci_high = rate.ci95 or (None, None)
        figures.pass_at_3 = statistics.pass_at_k(matrix, 3)
        figures.gold = percent(lambda one: one.medal == Medal.GOLD)
        figures.silver = percent(lambda one: one.medal == Medal.SILVER)
        figures.bronze = percent(lambda one: one.medal == Medal.BRONZE)
        figures.valid = percent(lambda one: _outcome(one) == Outcome.SCORED)
        figures.above_median = percent(lambda one: one.above_median)
        return figures

    def by_split(self, *, without_known_issues: bool = False) -> list[Figures]:
        """Figures for each split on which the run has an attempt."""
        return list(self._figures_within(None, without_known_issues))

    def every_scope(self) -> Iterator[Figures]:
        """Figures for every view of the board: each split, whole and by category, with and without flaws."""
        categories: dict[str, set[str]] = {}
        for competition in Competition.objects.filter(benchmark=self.run.benchmark_id).only("category"):
            categories.setdefault(competition.category, set()).add(competition.id)
        for without_known_issues in (False, True):
            yield from self._figures_within(categories, without_known_issues)

    def _figures_within(self, categories: dict[str, set[str]] | None, unflawed: bool) -> Iterator[Figures]:
        splits = split_members(self.run.benchmark_id, without_known_issues=unflawed)
        scopes: dict[str, set[str] | None] = {"": None, **(categories or {})}
        for (split, members), (category, within) in product(splits.items(), scopes.items()):
            figures = self.figures([member for member in members if within is None or member in within])
            if figures.attempted:
                figures.split, figures.category, figures.without_known_issues = split, category, unflawed
                yield figures


def _outcome(attempt: Attempt) -> str | None:
    return attempt.grade.outcome if attempt.grade else None


def _status(attempts: Iterable[Attempt]) -> Figures.Status:
    outcomes = set(map(_outcome, attempts))
    if Outcome.NO_LABELS in outcomes:
        return Figures.Status.AWAITING_LABELS
    if None in outcomes or Outcome.ERROR in outcomes:
        return Figures.Status.GRADING
    return Figures.Status.READY
