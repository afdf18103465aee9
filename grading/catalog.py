"""MLE-bench's competitions: names, splits, thresholds, and where a prepared data directory keeps each."""

from dataclasses import dataclass
from functools import cache

from pydantic import TypeAdapter

from grading.medals import Thresholds
from grading.resources import FIXTURES

MLE_BENCH = "mle-bench"


@dataclass(frozen=True, slots=True)
class KnownIssue:
    kind: str
    summary: str
    upstream_number: int | None = None


@dataclass(frozen=True, slots=True)
class CatalogEntry:
    id: str
    name: str
    category: str
    splits: tuple[str, ...]
    lower_is_better: bool
    teams: int
    thresholds: Thresholds
    score_at_percentile: tuple[float, ...]
    """The best human score, then the score at the top 1%, 2%, ..., down to the worst."""
    answers_path: str
    sample_submission_path: str
    answers_md5: str | None = None
    dataset_gb: float | None = None
    known_issue: KnownIssue | None = None


@cache
def mle_bench_catalog() -> dict[str, CatalogEntry]:
    """The 75 competitions by id, and `spaceship-titanic`, which is in no split."""
    entries = TypeAdapter(list[CatalogEntry]).validate_json((FIXTURES / "competitions.json").read_bytes())
    return {entry.id: entry for entry in entries}
