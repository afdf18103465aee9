"""The site's tables, for export. `url` is the page that a citation should lead to."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from django.db.models import QuerySet
from django.utils import timezone

from server.boards.comparison import RunComparison
from server.boards.figures import Scoresheet
from server.boards.models import Figures
from server.boards.queries import BoardFilter, edition_began, leaderboard
from server.boards.rows import Row, telling_apart
from server.boards.services import versions_behind
from server.catalog.models import Benchmark, Competition
from server.catalog.queries import split_members
from server.exports import remarks
from server.exports.citations import PLUS_MINUS, bibtex, board_citation, citation_key
from server.exports.formats import Cell, Column, Table
from server.runs.models import Attempt, Grade, Run, Trust
from server.runs.names import distinct_names, name_of
from server.runs.queries import published_attempts


def _data(*keys: str) -> list[Column]:
    return [Column(key, key, in_print=False) for key in keys]


_FIGURE_KEYS = (
    *("mean", "sem", "ci_low", "ci_high", "seeds", "coverage", "gold", "silver", "bronze", "valid"),
    *("above_median", "pass_at_3", "status"),
)
_FIGURES = [
    Column("rate", "Medal rate (%)", in_data=False, is_number=True),
    Column("interval", "95% interval", in_data=False, is_number=True),
    Column("seeds", "Seeds", in_data=False, is_number=True, folds=True),
    Column("attempted", "Coverage", in_data=False, is_number=True, folds=True),
    *_data(*_FIGURE_KEYS),
]
_ATTEMPT = [
    Column("seed", "Seed", is_number=True),
    Column("outcome", "Outcome", folds=True),
    Column("score", "Score", is_number=True),
    Column("medal", "Medal"),
    Column("above_median", "Above median"),
    *_data("void_reason", "label_version", "grader_version"),
]
_SHOWN_OF_RUNS = (
    *("state", "trust", "open_by_ruling", "replaces", "created_at", "published_at", "bundle_name"),
    *("revision__data", "team__name"),
)


def board_table(benchmark: Benchmark, view: BoardFilter, url: str) -> Table:
    edition = benchmark.edition if view.edition is None else view.edition
    key, title = board_citation(benchmark, view)
    rows = leaderboard(benchmark, view)
    cells = [_board_cells(row, more) for row, more in zip(rows, telling_apart(rows), strict=True)]
    notes = [*remarks.explain(cells), PLUS_MINUS, *_versions_note([row.versions for row in rows])]
    if view.search or view.model or view.max_hours is not None:
        notes.insert(0, "Ranks count the rows that the filters hide.")
    return Table(
        title=title,
        columns=[
            Column("rank", "Rank", is_number=True),
            Column("name", "Agent", in_data=False),
            *_data("agent"),
            Column("models", "Models"),
            *_FIGURES,
            *_data("trust", "track", "rank_from", "rank_to", "run", "hours", "cost_usd", "date"),
            *_data("label_versions", "grader_versions"),
            remarks.COLUMN,
        ],
        rows=cells,
        notes=notes,
        bibtex=bibtex(key, title, url, edition_began(benchmark, edition)),
    )


def rates_table(run: Run, url: str) -> Table:
    """Tabulate a run's rates by split, and by category within each."""
    scopes = [one for one in Scoresheet.without_rows(run).every_scope() if not one.without_known_issues]
    rows = [
        {"split": one.split, "category": one.category or None}
        | _figure_cells(one)
        | remarks.cell(*remarks.on_figures(one))
        for one in scopes
    ]
    columns = [Column("split", "Split"), Column("category", "Category"), *_FIGURES, remarks.COLUMN]
    title = f"{name_of(run.manifest)} on {run.benchmark}: medal rates"
    return _about_runs([run], "rates", title, columns, rows, url, PLUS_MINUS)


def attempts_table(run: Run, url: str) -> Table:
    splits = defaultdict(list)
    for slug, members in split_members(run.benchmark_id).items():
        for competition in members:
            splits[competition].append(slug)
    about: dict[str, dict[str, Cell]] = {
        one.id: {
            "competition": one.id,
            "run": str(run.id),
            "agent": run.agent,
            "splits": " ".join(splits[one.id]),
            **remarks.cell(*remarks.on_competition(one)),
        }
        for one in Competition.objects.filter(id__in=run.attempts.values("competition")).only("known_issue")
    }
    rows = [about[name] | cells for name, cells in _attempt_rows(run.attempts.current(), "competition")]
    columns = [
        Column("competition", "Competition"),
        *_ATTEMPT,
        *_data("run", "agent", "splits"),
        remarks.COLUMN,
    ]
    title = f"{name_of(run.manifest)} on {run.benchmark}: attempts"
    return _about_runs([run], "attempts", title, columns, rows, url, PLUS_MINUS)


def comparison_table(comparison: RunComparison, url: str) -> Table:
    a, b, result = comparison.a, comparison.b, comparison.result
    columns = [
        Column("competition", "Competition"),
        Column("a", "A (%)", decimals=1, is_number=True),
        Column("b", "B (%)", decimals=1, is_number=True),
        Column("difference", "Difference", decimals=1, is_number=True),
        remarks.COLUMN,
    ]
    rows: list[dict[str, Cell]] = [
        {
            "competition": pair.competition.id,
            "a": pair.a,
            "b": pair.b,
            "difference": pair.difference,
            **remarks.cell(*remarks.on_competition(pair.competition)),
        }
        for pair in comparison.differing
    ]
    sides = [
        f"{side} has a medal rate of {_rate(figures)}, on {figures.attempted} of {figures.competitions} "
        f"competitions{''.join(f'; {one}' for one in remarks.on_figures(figures))}."
        for side, figures in (("A", comparison.a_figures), ("B", comparison.b_figures))
    ]
    summary = (
        f"The medal rates differ by {result.difference:+.2f} points, with {result.wins} wins, "
        f"{result.ties} ties and {result.losses} losses. {comparison.verdict}"
    )
    scope = a.benchmark.splits.get(slug=comparison.split).name
    kind = comparison.split
    if comparison.without_known_issues:
        scope, kind = f"{scope}, without the competitions that have known issues", f"{kind}-unflawed"
    title = f"A, {comparison.a_name}, against B, {comparison.b_name}, on {a.benchmark} ({scope})"
    return _about_runs([a, b], kind, title, columns, rows, url, *sides, summary, PLUS_MINUS)


def results_table(competition: Competition, url: str) -> Table:
    attempts = published_attempts(competition)
    found = list(_attempt_rows(attempts, "run"))
    # Not by prefetching, whose query SQLite refuses from a thousand runs on.
    runs = Run.objects.select_related("revision", "team").only(*_SHOWN_OF_RUNS)
    run_cells = {
        run.id: remarks.cell(*remarks.on_run(run))
        | {"name": name, "agent": run.agent, "models": _joined(run.manifest.models)}
        | {"trust": run.trust, "track": run.track, "run": str(run.id)}
        for run, name in distinct_names(runs.in_bulk({run for run, _ in found}).values()).items()
    }
    title = f"Published attempts on {competition.name}"
    rows = [run_cells[run] | cells for run, cells in found]
    notes = [f"{'Lower' if competition.lower_is_better else 'Higher'} scores are better."]
    if competition.known_issue:
        notes.append(f"Known issue: {competition.known_issue['summary']}")
    versions = _versions_of(attempts)
    return Table(
        title=title,
        columns=[
            *(Column("name", "Run", in_data=False), *_data("agent"), *_ATTEMPT),
            *(*_data("trust", "run", "models", "track"), remarks.COLUMN),
        ],
        rows=rows,
        notes=[*notes, *remarks.explain(rows), *_versions_note([versions])],
        bibtex=bibtex(competition.id, title, url, timezone.now()),
    )


def competitions_table(competitions: Iterable[Competition], url: str, filters: Sequence[str] = ()) -> Table:
    """Tabulate competitions and their thresholds. `filters` says in words how they were chosen."""
    lines = ("gold", "silver", "bronze", "median", "teams")
    title = "Competitions and their medal thresholds" + (f": {', '.join(filters)}" if filters else "")
    competitions = list(competitions)
    rows = [
        {
            **{key: getattr(one, key) for key in ("id", "name", "category", "lower_is_better")},
            **{key: getattr(one.thresholds, key) for key in lines},
            "splits": " ".join(split.slug for split in one.splits.all()),
            "known_issue": one.known_issue and one.known_issue["summary"],
            **remarks.cell(*["lower is better"] * one.lower_is_better, *remarks.on_competition(one)),
        }
        for one in competitions
    ]
    sources = dict.fromkeys(
        one.thresholds_note
        or f"{one}'s thresholds come from Kaggle's final leaderboards, through openai/mle-bench."
        for one in Benchmark.objects.filter(id__in={one.benchmark_id for one in competitions})
    )
    return Table(
        title=title,
        columns=[
            *(Column("id", "Competition"), *_data("category")),
            *(Column(key, key.capitalize(), is_number=True) for key in lines),
            *(*_data("name", "splits", "lower_is_better", "known_issue"), remarks.COLUMN),
        ],
        rows=rows,
        notes=[*remarks.explain(rows), *sources],
        bibtex=bibtex(citation_key("competitions", filters=filters), title, url, timezone.now()),
    )


def _about_runs(
    runs: list[Run],
    kind: str,
    title: str,
    columns: list[Column],
    rows: Sequence[dict[str, Cell]],
    url: str,
    *notes: str,
) -> Table:
    versions = [_versions_of(run.attempts.all()) for run in runs]
    states = [
        f"{name}: {'; '.join([f'{run.seeds} seeds', run.state, *_trust(run), *remarks.on_run(run)])}."
        for run, name in distinct_names(runs).items()
    ]
    meanings = remarks.explain(rows, *(one for run in runs for one in remarks.on_run(run)))
    return Table(
        title=title,
        columns=columns,
        rows=rows,
        notes=[*states, *meanings, *notes, *_versions_note(versions)],
        bibtex=bibtex(citation_key(*(run.id.hex[:8] for run in runs), kind), title, url, timezone.now()),
    )


def _trust(run: Run) -> list[str]:
    """Say that a run is verified or is not yet. The other levels are among its remarks."""
    if not run.trust:
        return ["not verified"]
    return ["verified"] if run.trust == Trust.VERIFIED and run.shows_trust else []


def _versions_of(attempts: QuerySet[Attempt]) -> dict[str, list[Any]]:
    return versions_behind(Grade.objects.filter(id__in=attempts.values("grade")))


def _versions_note(versions: Sequence[dict[str, list[Any]]]) -> list[str]:
    def listed(key: str) -> str:
        return _joined(sorted({value for one in versions for value in one.get(key, ())})) or "none"

    note = f"Label versions: {listed('labels')}. Grader versions: {listed('graders')}."
    if any(one.get("unofficial_labels") for one in versions):
        note += (
            f" Labels that do not match the official checksum were used for: {listed('unofficial_labels')}."
        )
    return [note] if any(versions) else []


def _joined(values: Iterable[object]) -> str | None:
    return ", ".join(map(str, values)) or None


def _rate(figures: Figures) -> str | None:
    if figures.mean is None:
        return None
    return f"{figures.mean:.2f}" + ("" if figures.sem is None else f" ± {figures.sem:.2f}")


def _figure_cells(figures: Figures) -> dict[str, Cell]:
    return {
        **{key: getattr(figures, key) for key in _FIGURE_KEYS},
        "rate": _rate(figures),
        "interval": None if figures.ci_low is None else f"{figures.ci_low:.1f}–{figures.ci_high:.1f}",
        "attempted": None if figures.coverage is None else f"{figures.attempted}/{figures.competitions}",
    }


def _board_cells(row: Row, telling: list[str]) -> dict[str, Cell]:
    rank_from, rank_to = row.rank_range or (None, None)
    assisted = row.self_reported and row.self_reported.other_models_assisted
    return {
        "name": " · ".join([row.manifest.agent or "", *telling]),
        "rank": row.rank,
        "rank_from": rank_from,
        "rank_to": rank_to,
        "run": str(row.run_id) if row.run_id else None,
        "agent": row.manifest.agent,
        "models": f"{_joined(row.manifest.models)} and others" if assisted else _joined(row.manifest.models),
        "trust": row.trust,
        "track": row.track,
        "hours": row.manifest.budget.hours,
        "cost_usd": row.manifest.cost_usd,
        "date": row.published_at.date().isoformat(),
        "label_versions": _joined(row.versions.get("labels", ())),
        "grader_versions": _joined(row.versions.get("graders", ())),
        **_figure_cells(row.figures),
        **remarks.cell(*remarks.on_row(row)),
    }


def _attempt_rows(attempts: QuerySet[Attempt], key: str) -> Iterator[tuple[Any, dict[str, Cell]]]:
    """Yield each attempt's `key` field and its cells. Thousands of model instances would be slow to make."""
    of_grade = ("outcome", "score", "medal", "above_median", "labels__number", "grader_version")
    found = attempts.values_list(key, "seed", "void_reason", *(f"grade__{name}" for name in of_grade))
    for owner, seed, void_reason, outcome, score, medal, above_median, labels, grader in found:
        cells = {
            "seed": seed,
            "outcome": "voided" if void_reason else outcome,
            "score": score,
            "medal": None if void_reason else medal or None,
            "above_median": bool(above_median and not void_reason),
            "void_reason": void_reason or None,
            "label_version": labels,
            "grader_version": grader or None,
        }
        yield owner, cells
