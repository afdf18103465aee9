"""Writes to the board. Each change begins a new edition, and leaves every earlier one as it was."""

import csv
from collections.abc import Sequence
from datetime import date
from typing import Any

from django.db import transaction
from django.utils import timezone

from grading.catalog import MLE_BENCH
from grading.resources import FIXTURES
from server.boards.figures import Scoresheet
from server.boards.models import Figures, PublishedResult, Standing
from server.catalog.models import Benchmark
from server.certificates.statements import issue_certificate
from server.replays.queries import tally_for_the_board
from server.runs.models import Grade, Run, State


def record_standing(run: Run, reason: str) -> None:
    """Put a public run's present results on record, and so on the board. The caller holds the run's lock."""
    if not run.is_public:
        return
    assert run.revision
    sheet = Scoresheet(run, run.attempts.select_related("grade__labels", "grade__thresholds"))
    grades = [one.grade for one in sheet.attempts.values() if one.grade and not one.voided]
    listed = run.state == State.PUBLISHED
    every_scope = list(sheet.every_scope()) if listed else []
    sample_matched, sample_size = tally_for_the_board(run)
    run.standing = Standing.objects.create(
        run=run,
        edition=_next_edition(run.benchmark_id),
        listed=listed,
        trust=run.trust,
        track=run.track,
        revision=run.revision,
        replaces_id=run.replaces_id,
        versions=versions_behind(grades),
        grade_ids=sorted(grade.id for grade in grades),
        sample_size=sample_size,
        sample_matched=sample_matched,
        reason=reason,
    )
    for figures in every_scope:
        figures.standing = run.standing
    Figures.objects.bulk_create(every_scope)
    if listed:
        issue_certificate(run.standing, sheet.attempts.values(), every_scope)
    run.save(update_fields=["standing"])


def versions_behind(grades: Sequence[Grade]) -> dict[str, list[Any]]:
    labels = [grade.labels for grade in grades if grade.labels]
    return {
        "labels": sorted({version.number for version in labels}),
        "thresholds": sorted({grade.thresholds.number for grade in grades}),
        "graders": sorted({grade.grader_version for grade in grades} - {""}),
        "unofficial_labels": sorted({one.competition_id for one in labels if one.matches_official is False}),
    }


@transaction.atomic
def load_published_results() -> None:
    known = set(PublishedResult.objects.values_list("agent", "model_names", "hours", "date"))
    with (FIXTURES / "published_results.csv").open(newline="", encoding="utf-8") as stream:
        shipped = [_published_result(row) for row in csv.DictReader(stream)]
    if new := [one for one in shipped if (one.agent, one.model_names, one.hours, one.date) not in known]:
        edition = _next_edition(MLE_BENCH)
        for result in new:
            result.since_edition = edition
        PublishedResult.objects.bulk_create(new)


def _published_result(row: dict[str, str]) -> PublishedResult:
    flags = ("known_leakage", "source_available", "padded", "other_models_assisted")
    return PublishedResult(
        benchmark_id=MLE_BENCH,
        agent=row["agent"],
        model_names=row["models"],
        url=row["url"],
        hours=float(row["hours"]),
        date=date.fromisoformat(row["date"]),
        rates={
            split: {"mean": float(row[f"{split}_mean"]), "sem": float(row[f"{split}_sem"])}
            for split in ("all", "low", "medium", "high")
        },
        **{flag: row[flag] == "True" for flag in flags},
    )


def _next_edition(benchmark_id: str) -> int:
    """The row stays locked until the commit, so editions become visible in the order of their numbers."""
    benchmark = Benchmark.objects.select_for_update(no_key=True).get(id=benchmark_id)
    benchmark.edition += 1
    benchmark.edited_at = timezone.now()
    benchmark.save(update_fields=["edition", "edited_at"])
    return benchmark.edition
