"""What a bundle turns out to hold."""

from dataclasses import dataclass, field
from enum import IntEnum

from grading.medals import Medal, Thresholds


class Layout(IntEnum):
    """Where layouts coexist, the lowest number wins."""

    HARNESS = 1
    FOLDERS = 2
    LISTINGS = 3
    REPORTS = 4


@dataclass(frozen=True, slots=True)
class ReportedResult:
    """What a grading report claims about one attempt."""

    score: float | None
    """Finite, and present exactly when `valid_submission` is true."""
    submission_exists: bool
    valid_submission: bool
    medal: Medal | None
    above_median: bool
    thresholds: Thresholds | None


@dataclass(frozen=True, slots=True)
class FoundAttempt:
    """Paths are keys of `Tree.files`."""

    competition: str
    seed: int
    folder: str
    submission: str | None = None
    logs: tuple[str, ...] = ()
    code: tuple[str, ...] = ()
    superseded: bool = False
    """It crashed and a re-run took its place. Kept on record, and not counted."""
    reported: ReportedResult | None = None


@dataclass(frozen=True, slots=True)
class Contents:
    layout: Layout
    attempts: list[FoundAttempt]
    seed_inference: str = ""
    """How the seeds were worked out. Empty when the bundle stated them."""
    warnings: list[str] = field(default_factory=list)
    agent: str | None = None
    """The name in run.log."""
    listed_but_absent: list[str] = field(default_factory=list)
    """Attempts that a metadata.json names, and that have no folder."""
    unknown_competitions: list[str] = field(default_factory=list)
    """Names that stood where a competition's id belongs, and were skipped."""

    @property
    def seeds(self) -> int:
        return len({attempt.seed for attempt in self.attempts})

    @property
    def reruns(self) -> int:
        return sum(attempt.superseded for attempt in self.attempts)
