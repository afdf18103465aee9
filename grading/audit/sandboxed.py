"""The audit as the sandbox calls it, with JSON in and out."""

from pathlib import Path
from typing import Any

from grading.audit.attempt import audit_attempt


def audit_files(
    competition: str, files: dict[str, str], hours: float | None, gpus: int | None
) -> dict[str, Any]:
    """`AttemptAudit.from_dict` reads the reply."""
    locations = {path: Path(location) for path, location in files.items()}
    return audit_attempt(competition, locations, hours=hours, gpus=gpus).to_dict()


def _warm_up() -> None:
    """Compiles the patterns for the standard budget in the fork server, and not again in every child."""
    for gpus in (0, 1):
        audit_attempt("", dict.fromkeys(("solution.py", "run.log"), Path(__file__)), hours=24, gpus=gpus)


_warm_up()
