"""Two runs, paired by competition."""

from dataclasses import dataclass

from django.utils.translation import gettext as _

from grading import statistics
from server.boards.figures import Scoresheet
from server.boards.models import Figures
from server.catalog.models import Competition, Split
from server.catalog.queries import split_members
from server.errors import Conflict, Refusal
from server.runs.models import Attempt, Run
from server.runs.permissions import Viewer, require_scores


@dataclass(frozen=True)
class Pair:
    """One competition: each run's attempts by seed, and the percentage of its seeds that medal."""

    competition: Competition
    a_attempts: list[Attempt | None]
    b_attempts: list[Attempt | None]
    a: float
    b: float

    @property
    def difference(self) -> float:
        return self.a - self.b


@dataclass(frozen=True)
class RunComparison:
    a: Run
    b: Run
    split: str
    a_figures: Figures
    b_figures: Figures
    result: statistics.Comparison
    differing: list[Pair]
    """From where `a` leads by most to where `b` does."""

    @property
    def verdict(self) -> str:
        result = self.result
        leader, other = (self.a, self.b) if result.difference > 0 else (self.b, self.a)
        names = {"leader": leader.agent, "other": other.agent}
        if result.these_competitions is None:
            return _("A run with one seed shows no spread, so the difference cannot be tested.")
        if not result.these_competitions.significant:
            return _("The runs cannot be told apart: a rerun could give a difference of this size.")
        if result.similar_competitions and result.similar_competitions.significant:
            return (
                _("%(leader)s is better than %(other)s on these competitions, and on others like them.")
                % names
            )
        return (
            _("%(leader)s is better than %(other)s on these competitions. That may not carry over to others.")
            % names
        )


def compare_runs(
    viewer: Viewer, a: Run, b: Run, *, split: str = Split.ALL, without_known_issues: bool = False
) -> RunComparison:
    """The runs must come from `visible_runs`. They need not be published."""
    if a.benchmark_id != b.benchmark_id:
        raise Refusal(_("The runs are on different benchmarks."))
    for run in (a, b):
        require_scores(viewer, run)
    splits = split_members(a.benchmark_id, without_known_issues=without_known_issues)
    if split not in splits:
        raise Refusal(_("Choose one of these splits: %(names)s.") % {"names": ", ".join(splits)})
    members = splits[split]
    a_sheet, b_sheet = Scoresheet(a), Scoresheet(b)
    a_figures, b_figures = (
        _settled_figures(a_sheet, split, members),
        _settled_figures(b_sheet, split, members),
    )
    a_matrix, b_matrix = a_sheet.medal_matrix(members), b_sheet.medal_matrix(members)

    competitions = Competition.objects.in_bulk(members)
    differing = [
        Pair(competitions[name], a_sheet.row(name), b_sheet.row(name), _percent(a_row), _percent(b_row))
        for name, a_row, b_row in zip(members, a_matrix, b_matrix, strict=True)
        if sum(a_row) * len(b_row) != sum(b_row) * len(a_row)
    ]
    differing.sort(key=lambda pair: -pair.difference)
    return RunComparison(a, b, split, a_figures, b_figures, statistics.compare(a_matrix, b_matrix), differing)


def _settled_figures(sheet: Scoresheet, split: str, members: list[str]) -> Figures:
    figures = sheet.figures(members)
    figures.split = split
    if figures.mean is None:
        cause = figures.get_status_display() if figures.attempted else _("No attempts")
        raise Conflict(
            _("%(agent)s has no medal rate on this split. %(cause)s.")
            % {"agent": sheet.run.agent, "cause": cause}
        )
    return figures


def _percent(medals: list[bool]) -> float:
    return 100 * sum(medals) / len(medals)
