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
