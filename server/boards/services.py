"""Writes to the board. Each change begins a new edition, and leaves every earlier one as it was."""

from collections.abc import Iterable
from typing import Any

from django.db.models import QuerySet
from django.utils import timezone

from server.catalog.models import Benchmark
from server.runs.models import Grade


def versions_behind(grades: QuerySet[Grade]) -> dict[str, list[Any]]:
    fields = ("labels__number", "thresholds__number", "grader_version", "labels__competition")
    found = list(grades.values_list(*fields, "labels__matches_official", named=True).distinct())

    def distinct(values: Iterable[Any]) -> list[Any]:
        return sorted(set(filter(None, values)))

    return {
        "labels": distinct(one.labels__number for one in found),
        "thresholds": distinct(one.thresholds__number for one in found),
        "graders": distinct(one.grader_version for one in found),
        "unofficial_labels": distinct(
            one.labels__competition for one in found if one.labels__matches_official is False
        ),
    }


def next_edition(benchmark_id: str) -> int:
    """Number a new edition.

    The row stays locked until the commit, so editions become visible in the order of their numbers.
    """
    benchmark = Benchmark.objects.select_for_update(no_key=True).get(id=benchmark_id)
    benchmark.edition += 1
    benchmark.edited_at = timezone.now()
    benchmark.save(update_fields=["edition", "edited_at", "changed_at"])
    return benchmark.edition
