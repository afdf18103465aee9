"""What declares a grader: its columns, its rules and its metric."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from pathlib import Path
from typing import Self

import numpy as np
import polars as pl

from grading.metrics.arrays import Array
from grading.tables.cells import Cells
from grading.tables.checks import Check
from grading.tables.header import ColumnSpec, ExtraColumns
from grading.tables.ids import IdRule
from grading.tables.lines import as_series
from grading.tables.table import Table


@dataclass(frozen=True, slots=True)
class Rows:
    """The scored rows of the answers and of a submission, paired, in the answers' order."""

    truth: pl.DataFrame
    """The ids, and the answers' other columns as they were prepared."""
    predicted: Table
    """The target columns. Its `refuse` makes the file invalid, citing the right lines."""

    @property
    def targets(self) -> list[str]:
        return self.predicted.frame.columns

    def __len__(self) -> int:
        return self.truth.height

    def series(self, target: str) -> tuple[pl.Series, pl.Series]:
        return self.truth[target], self.predicted[target]

    def vectors(self, target: str) -> tuple[Array, Array]:
        return self.truth[target].to_numpy(), self.predicted[target].to_numpy()

    def matrices(self) -> tuple[Array, Array]:
        """The truth and the predictions, each with a column for every target."""
        truth, predicted = zip(*map(self.vectors, self.targets), strict=True)
        return np.stack(truth).T, np.stack(predicted).T

    def filter(self, mask: Array) -> Self:
        chosen = pl.Series(mask)
        # Column by column, as a whole frame would wait for Polars' threads, and a control asks 4,000 times.
        truth, predicted = (
            pl.DataFrame([column.filter(chosen) for column in frame])
            for frame in (self.truth, self.predicted.frame)
        )
        return type(self)(truth, Table(predicted, as_series(self.predicted.lines).filter(chosen)))

    def batches(self, size: int = 500_000) -> Iterator[Self]:
        """Yield the rows in batches, for metrics that would need too much memory for all at once."""
        for start in range(0, len(self), size):
            predicted = Table(
                self.predicted.frame.slice(start, size), self.predicted.lines[start : start + size]
            )
            yield type(self)(self.truth.slice(start, size), predicted)


@dataclass(frozen=True, slots=True)
class Metric:
    name: str
    score: Callable[[Rows], float]
    labels: Cells | None = None
    """What the answers hold in the target columns, if that is not what a submission does."""
    label_checks: Sequence[Check] = ()
    """What the scored rows of the answers must pass for the metric to be defined."""
    total: Callable[[Rows], float] | None = None

    @classmethod
    def mean_of(cls, name: str, total: Callable[[Rows], float]) -> Self:
        """A sum over the rows, divided by their number. A file in order is then scored as it is read.

        Its grader can have no rule about whole columns: no `checks`, `scored_rows` or `Cells.finish`.
        """
        return cls(name, lambda rows: total(rows) / len(rows), total=total)


@dataclass(frozen=True, slots=True)
class EveryOtherColumn:
    """Targets named by the answers' header: all of its columns but the ids."""

    cells: Cells


class ColumnOrder(Enum):
    ANY = auto()
    TARGETS_IN_ORDER = auto()
    IDS_THEN_TARGETS = auto()


@dataclass(frozen=True, kw_only=True, slots=True)
class Grader:
    task: str
    metric: Metric
    ids: Mapping[str, Cells]
    targets: Mapping[str, Cells] | EveryOtherColumn
    version: int = 1
    """Raise it with any change that may alter a score, or what is kept of the answers."""
    format_note: str = ""
    """What the site should say of the format, beyond what follows from the columns."""

    id_rule: IdRule = IdRule.ONCE_EACH
    extra_columns: ExtraColumns = ExtraColumns.IGNORED
    column_order: ColumnOrder = ColumnOrder.ANY
    aliases: Mapping[str, str] = field(default_factory=dict)
    """Other names that a submission may use, each with the column that it stands for."""
    checks: Sequence[Check] = ()
    """Rules for a submission's target columns. They see every row, and never the answers."""
    spare_bytes: int = 64 * 2**20
    """Added to the size limit. Raise it where honest files can dwarf the answers, as masks and boxes can."""

    answer_columns: Mapping[str, Cells] | None = None
    """What to read from the answers besides the ids. By default, the targets."""
    load_answers: Callable[[Path], pl.DataFrame] | None = None
    """Replaces the CSV reader for answers in another format. Raises `InvalidTable` for a faulty file."""
    prepare_answers: Callable[[Table], pl.DataFrame] | None = None
    """Work done once, at import. It returns the ids, in a row for each row that a submission must have."""
    scored_rows: pl.Expr | None = None
    """Picks, from the prepared answers, the rows that count."""
    examines_unscored_rows: bool = True
    """If not, their cells may hold anything. Only safe where it is no secret which rows count."""

    @property
    def metric_name(self) -> str:
        return self.metric.name

    @property
    def columns(self) -> tuple[str, ...]:
        """A submission's header, as far as it is known without the answers."""
        return (*self.ids, *self.target_cells(header=()))

    def target_cells(self, header: Sequence[str]) -> Mapping[str, Cells]:
        """The targets, given the columns of the answers or of the sample submission."""
        if isinstance(self.targets, EveryOtherColumn):
            return {name: self.targets.cells for name in header if name and name not in self.ids}
        return self.targets

    def submission_spec(self, header: Sequence[str]) -> ColumnSpec:
        targets = self.target_cells(header)
        ordered = {
            ColumnOrder.ANY: (),
            ColumnOrder.TARGETS_IN_ORDER: tuple(targets),
            ColumnOrder.IDS_THEN_TARGETS: (*self.ids, *targets),
        }[self.column_order]
        return ColumnSpec({**self.ids, **targets}, self.extra_columns, ordered, self.aliases)

    def answers_spec(self, header: Sequence[str]) -> ColumnSpec:
        labels = {name: self.metric.labels or cells for name, cells in self.target_cells(header).items()}
        return ColumnSpec({**self.ids, **(self.answer_columns or labels)})
