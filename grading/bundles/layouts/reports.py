"""Layout 4: the official grader's reports, without the files that it graded."""

import math
from collections.abc import Collection
from typing import Any

from grading.bundles.contents import Contents, FoundAttempt, Layout, ReportedResult
from grading.bundles.errors import BundleRefused
from grading.bundles.layouts.conventions import RECORD_FOLDERS, looks_like_attempt, seed_number
from grading.bundles.layouts.indexes import competition_of, fields_of, parse_json, read_index
from grading.bundles.limits import Limits
from grading.bundles.paths import name_of, parent_of
from grading.bundles.seeds import Seed, add_repeat, numbered
from grading.bundles.text import quote
from grading.bundles.tree import BundleFile, Tree
from grading.medals import Medal, Thresholds

_FLAGS = dict.fromkeys(("true", "yes", "1", "1.0"), True) | dict.fromkeys(("false", "no", "0", "0.0"), False)


def report_files(tree: Tree) -> list[BundleFile]:
    """Every report but those in an attempt's code or logs, which its agent could have written."""

    def is_record(folder: str) -> bool:
        owner = parent_of(folder)
        return name_of(folder) in RECORD_FOLDERS and (
            looks_like_attempt(tree, owner) or seed_number(owner) is not None
        )

    records = {path for folder in tree.outermost_folders(is_record) for path in tree.files_under(folder)}
    return [file for path, file in tree.files.items() if _is_report(path) and path not in records]


def read_reports(tree: Tree, known: Collection[str], limits: Limits) -> Contents:
    seeds: list[Seed] = []
    unknown: set[str] = set()
    warnings = []
    first_with_checksum: dict[str, str] = {}
    for file in report_files(tree):
        results = _results_in(file)
        if not results:
            warnings.append(f"Skipped {quote(file.path)}: it has no competition_reports.")
        elif (original := first_with_checksum.setdefault(file.sha256, file.path)) != file.path:
            warnings.append(f"{quote(file.path)} is a copy of {quote(original)}, and each counts as a seed.")
        for number, fields in enumerate(results, start=1):
            competition, reported = _read_result(fields, f"Result {number} in {quote(file.path)}")
            if competition in known:
                add_repeat(
                    seeds, FoundAttempt(competition, 0, parent_of(file.path), reported=reported), limits
                )
            else:
                unknown.add(competition)
                limits.check_entries(len(unknown))
    return Contents(
        Layout.REPORTS,
        numbered(seeds),
        seed_inference=(
            "Grading reports name no seeds, so each competition's nth result, in file-name order, "
            "was taken as seed n."
        ),
        warnings=warnings,
        unknown_competitions=sorted(unknown),
    )


def _is_report(path: str) -> bool:
    name = name_of(path).lower()
    return "grading_report" in name and name.endswith(".json")


def _results_in(file: BundleFile) -> list[dict[str, Any]]:
    """From a whole report, a bare list of results, or the single result that `grade-sample` prints."""
    document = parse_json(read_index(file), file)
    fields = fields_of(document)
    if "competition_id" in fields:
        return [fields]
    results = fields.get("competition_reports", document)
    return [fields_of(result) for result in results] if isinstance(results, list) else []


def _read_result(fields: dict[str, Any], where: str) -> tuple[str, ReportedResult]:
    # Skipping a result would move every later one into the wrong seed.
    if not (competition := competition_of(fields)):
        raise BundleRefused(f"{where} has no competition_id.")
    try:
        return competition, _claims(fields)
    except ValueError as error:
        raise BundleRefused(f"{where}: {error}.") from None


def _claims(fields: dict[str, Any]) -> ReportedResult:
    score = _number(fields, "score")
    exists = _flag(fields, "submission_exists", default=score is not None)
    valid = exists and score is not None and _flag(fields, "valid_submission", default=True)
    levels = {
        name: level
        for name in ("gold", "silver", "bronze", "median")
        if (level := _number(fields, f"{name}_threshold")) is not None
    }
    return ReportedResult(
        score=score if valid else None,
        submission_exists=exists,
        valid_submission=valid,
        medal=next((medal for medal in Medal if _flag(fields, f"{medal}_medal", default=False)), None),
        above_median=_flag(fields, "above_median", default=False),
        thresholds=Thresholds(**levels) if len(levels) == 4 else None,
    )


def _number(fields: dict[str, Any], name: str) -> float | None:
    if (value := fields.get(name)) in (None, ""):
        return None
    try:
        number = float(str(value))
    except ValueError:
        raise ValueError(f"its {name}, {quote(str(value))}, is not a number") from None
    return number if math.isfinite(number) else None


def _flag(fields: dict[str, Any], name: str, *, default: bool) -> bool:
    if (value := fields.get(name)) in (None, ""):
        return default
    if (flag := _FLAGS.get(str(value).strip().lower())) is None:
        raise ValueError(f"its {name}, {quote(str(value))}, is neither true nor false")
    return flag
