"""A competition's answers, cut down to what its grader needs, and the columnar file that keeps them."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

import polars as pl

from grading.graders import Grader
from grading.tables.csv_file import CsvFile
from grading.tables.ids import IdRule, repeated_ids
from grading.tables.lines import Lines
from grading.tables.reader import read_table
from grading.tables.reasons import InvalidTable
from grading.tables.source import Source
from grading.tables.stored_frames import read_frame, write_frame
from grading.tables.table import Table

PREPARED_FORMAT = 3
"""Raised when files from `Answers.save` must be made again from the original answers."""
_READABLE_FORMATS = ("1", "2", str(PREPARED_FORMAT))  # Earlier ones keep more, or all, as Parquet.


class InvalidLabels(Exception):
    """An answers file cannot be graded against. The message is for the operator."""


@dataclass(frozen=True, slots=True)
class Answers:
    frame: pl.DataFrame
    original_size: int
    """In bytes. The limit on a submission's size follows from it."""

    @classmethod
    def read(cls, grader: Grader, path: Path) -> Self:
        """Read the answers file of a prepared data directory."""
        try:
            table = _read_original(grader, path)
            if grader.prepare_answers:
                table = _with_lines(grader.prepare_answers(table), table.lines)
            _check(grader, table)
        except InvalidTable as error:
            raise InvalidLabels(str(error)) from None
        return cls(table.frame, path.stat().st_size)

    @classmethod
    def load(cls, path: Path) -> Self:
        """Load answers from a file that `save` wrote."""
        frame, metadata = read_frame(path)
        if metadata.get("prepared_format") not in _READABLE_FORMATS:
            raise InvalidLabels("The labels were prepared in another format. Import them again.")
        return cls(frame, int(metadata["original_size"]))

    def save(self, path: Path) -> None:
        metadata = {"prepared_format": str(PREPARED_FORMAT), "original_size": str(self.original_size)}
        write_frame(self.frame, path, metadata)


def _read_original(grader: Grader, path: Path) -> Table:
    if grader.load_answers:
        return _with_lines(grader.load_answers(path))
    file = CsvFile(Source(path))
    spec = grader.answers_spec(file.header)
    table = read_table(file, spec, secret=True)
    if len(spec.columns) == len(grader.ids):
        raise InvalidTable("The file has no column besides the ids.")
    return table


def _with_lines(frame: pl.DataFrame, lines: Lines | None = None) -> Table:
    """Pair the rows with their line numbers, or with row numbers if they no longer match one to one."""
    if lines is None or len(lines) != frame.height:
        lines = range(1, frame.height + 1)
    return Table(frame, lines)


def _check(grader: Grader, answers: Table) -> None:
    if grader.id_rule is not IdRule.AS_OFTEN_AS_ANSWERS and (
        reasons := list(repeated_ids(answers.select(tuple(grader.ids))))
    ):
        raise InvalidTable(*reasons)
    if grader.scored_rows is not None:
        answers = answers.filter(answers.frame.select(grader.scored_rows).to_series())
    if not len(answers):
        raise InvalidTable("The file has no rows to score.")
    columns = answers.frame.columns
    targets = tuple(name for name in grader.target_cells(columns) if name in columns)
    for check in grader.metric.label_checks:
        check(answers.select(targets))
