"""Writes MLE-bench's official grading report, with `outcome` and `errors` added to each result."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any

from grading.medals import Award, Medal, Thresholds
from grading.verdicts import Outcome, Verdict


def competition_report(
    competition: str,
    verdict: Verdict,
    *,
    thresholds: Thresholds | None,
    lower_is_better: bool,
    submission_path: str | None,
    created_at: datetime,
) -> dict[str, Any]:
    score = verdict.score
    award = Award()
    if score is not None and thresholds:
        award = thresholds.award(score, lower_is_better=lower_is_better)
    return {
        "competition_id": competition,
        "score": score,
        "gold_threshold": thresholds and thresholds.gold,
        "silver_threshold": thresholds and thresholds.silver,
        "bronze_threshold": thresholds and thresholds.bronze,
        "median_threshold": thresholds and thresholds.median,
        "any_medal": award.medal is not None,
        **{f"{medal}_medal": award.medal is medal for medal in Medal},
        "above_median": award.above_median,
        "submission_exists": verdict.outcome != Outcome.MISSING,
        "valid_submission": verdict.outcome == Outcome.SCORED,
        "is_lower_better": lower_is_better,
        "created_at": created_at.isoformat(),
        "submission_path": str(submission_path),  # The official report also writes "None".
        "outcome": verdict.outcome,
        "errors": list(verdict.errors),
        "score_if_repaired": verdict.score_if_repaired,
    }


def grading_report(results: Sequence[dict[str, Any]]) -> dict[str, Any]:
    def total(key: str) -> int:
        return sum(result[key] for result in results)

    return {
        "total_runs": len(results),
        "total_runs_with_submissions": total("submission_exists"),
        "total_valid_submissions": total("valid_submission"),
        "total_medals": total("any_medal"),
        **{f"total_{medal}_medals": total(f"{medal}_medal") for medal in Medal},
        "total_above_median": total("above_median"),
        "competition_reports": list(results),
    }
