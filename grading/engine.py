"""Grades a submission file. A faulty file gives an `invalid` verdict; a fault of ours raises."""

import hashlib
import math
from collections.abc import Callable, Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
import numpy.ma  # Polars imports this on first use, which would cost every fresh sandbox 25 ms.
import polars as pl

from grading.answers import PREPARED_FORMAT, Answers, InvalidLabels
from grading.graders import Grader, grader_for
from grading.graders.grader import Rows
from grading.medals import SCORE_DECIMALS
from grading.tables.csv_file import CsvFile
from grading.tables.header import ColumnSpec
from grading.tables.ids import IdRule, are_equal, matching_rows
from grading.tables.lines import as_series
from grading.tables.reader import read_batches, read_table
from grading.tables.reasons import InvalidTable
from grading.tables.sieve import read_expected_rows
from grading.tables.source import Source
from grading.tables.table import Table, columns_of, reordered
from grading.verdicts import Outcome, Verdict

__all__ = [
    "PREPARED_FORMAT",
    "InvalidLabels",
    "check_against_sample",
    "grade",
    "grade_against",
    "grade_files",
    "have_same_predictions",
    "max_submission_bytes",
    "oversize_verdict",
    "prepare_labels",
    "read_predictions",
]

# A label of "0," may be answered by 25 characters, and extra columns are usually allowed.
_BYTES_PER_ANSWER_BYTE = 20
# Room for too many rows, so that the reasons can say which. Beyond it we stop reading, to bound memory.
_SPARE_CELLS = 4_000_000
_ROWS_PER_SECRET_ID = 50


def prepare_labels(grader: Grader, answers: Path, destination: Path) -> int:
    """Convert an answers file, once, to the file that `grade` reads. Returns the number of rows."""
    prepared = Answers.read(grader, answers)
    prepared.save(destination)
    return prepared.frame.height


def max_submission_bytes(grader: Grader, answers_size: int) -> int:
    """The size limit, given the size of the original answers file."""
    return grader.spare_bytes + _BYTES_PER_ANSWER_BYTE * answers_size


def oversize_verdict(size: int, limit: int) -> Verdict:
    reason = f"The file has {size:,} bytes, far more than this competition needs; the limit is {limit:,}."
    return Verdict(Outcome.INVALID, errors=(reason,))


def grade(grader: Grader, submission: Path, labels: Path) -> Verdict:
    """Grade against a file from `prepare_labels`."""
    return grade_against(grader, submission, Answers.load(labels))


def grade_files(
    competition: str, declaration: Mapping[str, Any] | None, submission: str, labels: str
) -> dict[str, Any]:
    """`grade` for the sandbox, whose requests and replies are JSON."""
    return asdict(grade(grader_for(competition, declaration), Path(submission), Path(labels)))


def have_same_predictions(
    competition: str, declaration: Mapping[str, Any] | None, submissions: list[str], labels: str
) -> bool:
    """Whether valid files say the same, whatever their row order, extra columns or spelling of numbers."""
    grader, truth = grader_for(competition, declaration), Answers.load(Path(labels)).frame
    spec, ids = grader.submission_spec(truth.columns), columns_of(truth, grader.ids)
    max_rows = _max_rows(grader, truth.height, len(spec.columns))

    def digest(path: str) -> bytes:
        rows = _read_aligned(grader, Source(Path(path)), spec, ids, max_rows).frame
        return hashlib.sha256(rows.hash_rows().to_numpy().tobytes()).digest()

    try:
        return len(set(map(digest, submissions))) == 1
    except InvalidTable:  # One was scored on other labels, with other ids.
        return False


def grade_against(grader: Grader, submission: Path, answers: Answers) -> Verdict:
    """Grade against answers in memory, which `Answers.read` takes straight from the original file."""
    size, limit = submission.stat().st_size, max_submission_bytes(grader, answers.original_size)
    if size > limit:
        return oversize_verdict(size, limit)
    score, reasons = _with_repairs(
        lambda source: _score(grader, source, answers.frame), Source(submission, max_bytes=limit)
    )
    if reasons:
        return Verdict(Outcome.INVALID, errors=reasons, score_if_repaired=score)
    return Verdict(Outcome.SCORED, score=score)


def read_predictions(grader: Grader, submission: Path, answers: Answers) -> Table:
    """Read a submission's targets in the order of the answers. Raises InvalidTable."""
    size, limit = submission.stat().st_size, max_submission_bytes(grader, answers.original_size)
    if size > limit:
        raise InvalidTable(*oversize_verdict(size, limit).errors)
    truth = answers.frame
    spec = grader.submission_spec(truth.columns)
    max_rows = _max_rows(grader, truth.height, len(spec.columns))
    source = Source(submission, max_bytes=limit)
    return _read_aligned(grader, source, spec, columns_of(truth, grader.ids), max_rows)


def check_against_sample(grader: Grader, submission: Path, sample: Path) -> tuple[str, ...]:
    """List the faults in a submission that the sample submission reveals, without any labels."""
    try:
        file = CsvFile(Source(sample))
        ids = read_table(file, ColumnSpec(grader.ids)).frame
    except InvalidTable as error:
        raise InvalidLabels(f"The sample submission cannot be read. {error}") from None
    spec, max_rows = grader.submission_spec(file.header), _max_rows(grader, ids.height, len(file.header))
    if grader.id_rule is IdRule.OTHERS_IGNORED:
        ids = ids.clear()  # Only the answers say which of the sample's ids are needed.

    def check(source: Source) -> None:
        _read_aligned(grader, source, spec, ids, max_rows)

    return _with_repairs(check, Source(submission))[1]


def _with_repairs(
    attempt: Callable[[Source], float | None], source: Source
) -> tuple[float | None, tuple[str, ...]]:
    """Try again after each fault that has one clear repair. Returns the last result and every reason."""
    reasons: tuple[str, ...] = ()
    while True:
        try:
            return attempt(source), reasons
        except InvalidTable as error:
            reasons += error.reasons
            if error.repair is None:
                return None, reasons
            source = Source(source.path, error.repair, source.max_bytes)


def _score(grader: Grader, source: Source, truth: pl.DataFrame) -> float:
    spec = grader.submission_spec(truth.columns)
    max_rows = _max_rows(grader, truth.height, len(spec.columns))
    with np.errstate(all="ignore"):
        score = _score_as_read(grader, source, spec, truth, max_rows)
        if score is None:
            score = float(grader.metric.score(_scored_rows(grader, source, spec, truth, max_rows)))
    if not math.isfinite(score):
        raise InvalidTable(
            f"The score ({grader.metric_name}) is not a finite number: "
            "these predictions make it overflow, or leave it undefined."
        )
    return round(score, SCORE_DECIMALS) + 0.0  # Adding zero turns -0.0 into 0.0.


def _score_as_read(
    grader: Grader, source: Source, spec: ColumnSpec, truth: pl.DataFrame, max_rows: int
) -> float | None:
    """Score a batch at a time, and keep none. None unless the metric allows it and the ids are in order."""
    if not grader.metric.total:
        return None
    targets = _target_names(grader, spec)
    totals, rows = [], 0
    for batch in read_batches(CsvFile(source), spec, max_rows=max_rows):
        answers = truth.slice(rows, len(batch))
        if not are_equal(columns_of(batch.frame, grader.ids), columns_of(answers, grader.ids)):
            return None
        totals.append(grader.metric.total(Rows(answers, batch.select(targets))))
        rows += len(batch)
    return math.fsum(totals) / rows if rows == truth.height else None


def _scored_rows(
    grader: Grader, source: Source, spec: ColumnSpec, truth: pl.DataFrame, max_rows: int
) -> Rows:
    predicted = _read_aligned(grader, source, spec, columns_of(truth, grader.ids), max_rows)
    if grader.scored_rows is not None:
        is_scored = truth.select(grader.scored_rows).to_series()
        truth, predicted = truth.filter(is_scored), predicted.filter(is_scored)
    if not grader.examines_unscored_rows and any(column.has_nulls() for column in predicted.frame):
        # Now that the scored lines are known, a second reading refuses their cells and says why.
        scored_lines = dict.fromkeys(predicted.frame.columns, as_series(predicted.lines))
        read_table(CsvFile(source), spec, examined_lines=scored_lines)
    return Rows(truth, predicted)


def _read_aligned(
    grader: Grader, source: Source, spec: ColumnSpec, ids: pl.DataFrame, max_rows: int
) -> Table:
    """Read a submission's targets in the order of `ids`.

    Failed checks and wrong ids are reported together.
    """
    targets = _target_names(grader, spec)
    table = _read_rows(grader, CsvFile(source), spec, ids, max_rows)
    reasons: list[str] = []
    for check in grader.checks:
        try:
            check(table.select(targets))
        except InvalidTable as error:
            reasons += error.reasons
    try:
        order = matching_rows(table.select(tuple(grader.ids)), ids, grader.id_rule)
    except InvalidTable as error:
        raise InvalidTable(*error.reasons, *reasons) from None
    if reasons:
        raise InvalidTable(*reasons)
    if order is None:
        return table.select(targets)
    columns, lines = [table[name] for name in targets], table.lines
    del table  # Frees the ids before the targets are copied.
    return reordered(columns, lines, order)


def _read_rows(grader: Grader, file: CsvFile, spec: ColumnSpec, ids: pl.DataFrame, max_rows: int) -> Table:
    """Read every row that is scored or checked, and perhaps the others."""
    no_lines = None
    if not grader.examines_unscored_rows:
        no_lines = dict.fromkeys(_target_names(grader, spec), pl.Series(dtype=pl.UInt32))
    elif grader.id_rule is IdRule.OTHERS_IGNORED and ids.height and not grader.checks:
        expected_rows = read_expected_rows(file, spec, ids, max_rows=max_rows)
        if expected_rows is not None:
            return expected_rows
    return read_table(file, spec, max_rows=max_rows, examined_lines=no_lines, likely=ids)


def _target_names(grader: Grader, spec: ColumnSpec) -> tuple[str, ...]:
    return tuple(name for name in spec.columns if name not in grader.ids)


def _max_rows(grader: Grader, ids: int, columns: int) -> int:
    rows_per_id = _ROWS_PER_SECRET_ID if grader.id_rule is IdRule.OTHERS_IGNORED else 1
    # Rounded up, so that the limit does not tell how many secret ids there are.
    return math.ceil((ids * rows_per_id + _SPARE_CELLS // columns) / 10_000) * 10_000
