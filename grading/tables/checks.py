"""Rules that span several cells. Each looks at the target columns of one file, and raises `InvalidTable`."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import polars as pl

from grading.tables.reasons import InvalidTable
from grading.tables.table import Table

Check = Callable[[Table], None]


@dataclass(frozen=True, slots=True)
class RowsSumToOne:
    tolerance: float = 1.1e-5

    def __call__(self, targets: Table) -> None:
        sums = targets.frame.to_numpy().sum(axis=1)
        tolerance = np.format_float_positional(self.tolerance)
        targets.refuse(
            np.abs(sums - 1) > self.tolerance,
            f"Rows are not rescaled, so each must add up to 1 within {tolerance}",
            show=pl.Series(sums.round(9)),
        )


@dataclass(frozen=True, slots=True)
class RowsRoundToOne:
    decimals: int

    def __call__(self, targets: Table) -> None:
        sums = targets.frame.to_numpy().sum(axis=1)
        targets.refuse(
            sums.round(self.decimals) != 1,
            f"Rows are not rescaled, so each one's sum, rounded to {self.decimals} decimal places, must be 1",
            show=pl.Series(sums.round(9)),
        )


def one_hot(targets: Table) -> None:
    targets.refuse(
        targets.frame.sum_horizontal() != 1, "Each row must have a 1 in exactly one class's column"
    )


def not_constant(targets: Table) -> None:
    if constant := [column.name for column in targets.frame if column.min() == column.max()]:
        raise InvalidTable(
            *(f"Column {name!r} is constant, which leaves the metric undefined." for name in constant)
        )
