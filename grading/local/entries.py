"""What the user asks to have graded, and how each answer is reported."""

import os
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

from grading.bundles import BundleFile
from grading.bundles.layouts.listings import read_lines
from grading.bundles.text import did_you_mean, quote
from grading.catalog import mle_bench_catalog
from grading.reports import competition_report
from grading.verdicts import Outcome, Verdict


@dataclass(frozen=True, slots=True)
class Entry:
    competition: str
    submission: Path | None

    def evident_verdict(self) -> Verdict | None:
        """The verdict, where it takes no labels to give it."""
        if self.competition not in mle_bench_catalog():
            return Verdict(Outcome.ERROR, errors=(explain_unknown(self.competition),))
        if self.submission is None:
            return Verdict(Outcome.MISSING, errors=("No submission_path is given.",))
        if not _is_file(self.submission):
            return Verdict(Outcome.MISSING, errors=(f"There is no file at {self.submission}.",))
        return None

    def report(self, verdict: Verdict) -> dict[str, Any]:
        known = mle_bench_catalog().get(self.competition)
        return competition_report(
            self.competition,
            verdict,
            thresholds=known.thresholds if known else None,
            lower_is_better=known.lower_is_better if known else False,
            submission_path=str(self.submission),
            created_at=datetime.now(),  # noqa: DTZ005 - the official report has local time, without a zone
        )


def explain_unknown(competition: str) -> str:
    return f"There is no competition {quote(competition)}.{did_you_mean(competition, mle_bench_catalog())}"


def read_listing(listing: Path) -> list[Entry]:
    """The entries of a submission.jsonl file. Raises `BundleRefused` for a line that is not one."""
    return [
        Entry(line.competition, _locate(line.paths.get("submission_path"), listing.parent))
        for line in read_lines(BundleFile(str(listing), listing.stat().st_size, listing))
    ]


def _locate(written: str | None, folder: Path) -> Path | None:
    """The official tool takes a relative path from the working directory, so that comes first."""
    if written is None:
        return None
    # Unlike `Path.expanduser`, this leaves an unknown user's name as it is.
    spellings = [Path(os.path.expanduser(text)) for text in (written, written.replace("\\", "/"))]  # noqa: PTH111
    candidates = (base / path for base in (Path(), folder) for path in spellings)
    return next(filter(_is_file, candidates), spellings[0])


def _is_file(path: Path) -> bool:
    # `Path.is_file` raises for a name that is too long, or in a folder that may not be entered.
    return os.path.isfile(path)  # noqa: PTH113
