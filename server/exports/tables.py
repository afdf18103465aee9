"""The site's tables, for export. `url` is the page that a citation should lead to."""

from collections.abc import Iterable, Sequence
from typing import Any

from django.utils import timezone

from server.boards.comparison import RunComparison
from server.boards.figures import Scoresheet
from server.boards.models import Figures
from server.boards.queries import BoardFilter, edition_began, leaderboard
from server.boards.rows import Row
from server.boards.services import versions_behind
from server.catalog.models import Benchmark, Competition
from server.exports.citations import PLUS_MINUS, bibtex
from server.exports.formats import Cell, Column, Table
from server.runs.models import Attempt, Run
from server.runs.queries import attempts_of, published_attempts

_FIGURES = [
    Column("mean", "Medal rate", decimals=2),
    Column("sem", "± SEM", decimals=2),
    Column("ci_low", "95% from", decimals=2),
    Column("ci_high", "95% to", decimals=2),
    Column("seeds", "Seeds"),
    *(
        Column(key, key, in_print=False)
        for key in ("coverage", "gold", "silver", "bronze", "valid", "above_median", "pass_at_3", "status")
    ),
]
_ATTEMPT = [
    Column("seed", "Seed"),
    Column("outcome", "Outcome"),
    Column("score", "Score"),
    Column("medal", "Medal"),
    Column("above_median", "Above median"),
    *(Column(key, key, in_print=False) for key in ("void_reason", "label_version", "grader_version")),
]


def board_table(benchmark: Benchmark, view: BoardFilter, url: str) -> Table:
    edition = benchmark.edition if view.edition is None else view.edition
    scope = [benchmark.splits.get(slug=view.split).name, view.category]
    scope.append("without the competitions that have known issues" if view.without_known_issues else "")
    title = f"{benchmark.name} leaderboard ({', '.join(filter(None, scope))}), edition {edition}"
    rows = leaderboard(benchmark, view)
    details = (
        "rank_from",
        "rank_to",
        "run",
        "hours",
        "cost_usd",
        "date",
        "label_versions",
        "grader_versions",
    )
    notes = [PLUS_MINUS, _versions_note([row.versions for row in rows])]
    if any(row.trust == "reported" for row in rows):
        notes.append("Rows whose trust is “reported” are the teams' own figures, and were not graded here.")
    return Table(
        title=title,
        columns=[
            *(Column("rank", "Rank"), Column("agent", "Agent"), Column("models", "Models")),
            *_FIGURES,
            *(Column("trust", "Trust"), Column("track", "Track")),
            *(Column(key, key, in_print=False) for key in details),
        ],
        rows=[_board_cells(row) for row in rows],
        notes=notes,
        bibtex=bibtex(f"{benchmark.id}-{edition}", title, url, edition_began(benchmark, edition)),
    )


def rates_table(run: Run, url: str) -> Table:
    """By split, and by category within each."""
    scopes = [one for one in Scoresheet(run).every_scope() if not one.without_known_issues]
    rows = [{"split": one.split, "category": one.category or None, **_figure_cells(one)} for one in scopes]
    columns = [Column("split", "Split"), Column("category", "Category"), *_FIGURES]
    return _about_runs([run], f"{run.agent} on {run.benchmark}: medal rates", columns, rows, url)


def attempts_table(run: Run, url: str) -> Table:
    attempts = attempts_of(run).filter(superseded=False)
    rows = [{"competition": one.competition_id, **_attempt_cells(one)} for one in attempts]
    columns = [Column("competition", "Competition"), *_ATTEMPT]
    return _about_runs([run], f"{run.agent} on {run.benchmark}: attempts", columns, rows, url)


def comparison_table(comparison: RunComparison, url: str) -> Table:
    a, b, result = comparison.a, comparison.b, comparison.result
    columns = [
        Column("competition", "Competition"),
        Column("a", a.agent, decimals=1),
        Column("b", b.agent, decimals=1),
        Column("difference", "Difference", decimals=1),
    ]
    rows: list[dict[str, Cell]] = [
        {"competition": pair.competition.id, "a": pair.a, "b": pair.b, "difference": pair.difference}
        for pair in comparison.differing
    ]
    summary = (
        f"The medal rates differ by {result.difference:+.2f} points, with {result.wins} wins, "
        f"{result.ties} ties and {result.losses} losses. {comparison.verdict}"
    )
    title = f"{a.agent} against {b.agent} on {a.benchmark} ({comparison.split})"
    return _about_runs([a, b], title, columns, rows, url, summary)


def results_table(competition: Competition, url: str) -> Table:
    attempts = list(published_attempts(competition))
    title = f"Published attempts on {competition.name}"
    return Table(
        title=title,
        columns=[
            *(Column("agent", "Agent"), *_ATTEMPT, Column("trust", "Trust")),
            Column("run", "run", in_print=False),
        ],
        rows=[
            {"agent": one.run.agent, "trust": one.run.trust, "run": str(one.run_id), **_attempt_cells(one)}
            for one in attempts
        ],
        notes=[_versions_note([versions_behind([one.grade for one in attempts if one.grade])])],
        bibtex=bibtex(competition.id, title, url, timezone.now()),
    )


def competitions_table(competitions: Iterable[Competition], url: str) -> Table:
    lines = ("gold", "silver", "bronze", "median", "teams")
    return Table(
        title="Competitions",
        columns=[
            *(Column("id", "Competition"), Column("category", "Category")),
            *(Column(key, key.capitalize()) for key in lines),
            *(
                Column(key, key, in_print=False)
                for key in ("name", "splits", "lower_is_better", "known_issue")
            ),
        ],
        rows=[
            {
                **{key: getattr(one, key) for key in ("id", "name", "category", "lower_is_better")},
                **{key: getattr(one.thresholds, key) for key in lines},
                "splits": " ".join(split.slug for split in one.splits.all()),
                "known_issue": one.known_issue and one.known_issue["summary"],
            }
            for one in competitions
        ],
        notes=["MLE-bench's thresholds come from Kaggle's final leaderboards, through openai/mle-bench."],
        bibtex=bibtex("competitions", "Competitions and their medal thresholds", url, timezone.now()),
    )


def _about_runs(
    runs: list[Run], title: str, columns: list[Column], rows: Sequence[dict[str, Cell]], url: str, *notes: str
) -> Table:
    versions = [versions_behind([one.grade for one in attempts_of(run) if one.grade]) for run in runs]
    states = [
        f"{run.agent}: {run.seeds} seeds, {run.state}, trust {run.trust or 'not yet given'}." for run in runs
    ]
    return Table(
        title=title,
        columns=columns,
        rows=rows,
        notes=[*notes, *states, PLUS_MINUS, _versions_note(versions)],
        bibtex=bibtex("-".join(run.id.hex[:8] for run in runs), title, url, timezone.now()),
    )


def _versions_note(versions: Sequence[dict[str, list[Any]]]) -> str:
    def listed(key: str) -> str:
        return _joined(sorted({value for one in versions for value in one.get(key, ())})) or "none"

    note = f"Label versions: {listed('labels')}. Grader versions: {listed('graders')}."
    if any(one.get("unofficial_labels") for one in versions):
        note += (
            f" Labels that do not match the official checksum were used for: {listed('unofficial_labels')}."
        )
    return note


def _joined(values: Iterable[object]) -> str | None:
    return ", ".join(map(str, values)) or None


def _figure_cells(figures: Figures) -> dict[str, Cell]:
    return {column.key: getattr(figures, column.key) for column in _FIGURES}


def _board_cells(row: Row) -> dict[str, Cell]:
    rank_from, rank_to = row.rank_range or (None, None)
    return {
        "rank": row.rank,
        "rank_from": rank_from,
        "rank_to": rank_to,
        "run": str(row.run_id) if row.run_id else None,
        "agent": row.manifest.agent,
        "models": _joined(row.manifest.models),
        "trust": row.trust,
        "track": row.track,
        "hours": row.manifest.budget.hours,
        "cost_usd": row.manifest.cost_usd,
        "date": row.published_at.date().isoformat(),
        "label_versions": _joined(row.versions.get("labels", ())),
        "grader_versions": _joined(row.versions.get("graders", ())),
        **_figure_cells(row.figures),
    }


def _attempt_cells(attempt: Attempt) -> dict[str, Cell]:
    grade = attempt.grade
    return {
        "seed": attempt.seed,
        "outcome": "voided" if attempt.voided else grade.outcome if grade else None,
        "score": grade.score if grade else None,
        "medal": attempt.medal,
        "above_median": attempt.above_median,
        "void_reason": attempt.void_reason or None,
        "label_version": grade.labels.number if grade and grade.labels else None,
        "grader_version": (grade.grader_version or None) if grade else None,
    }
