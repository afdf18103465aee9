"""Typed rows that remember which line of their file they came from."""

from dataclasses import dataclass
from typing import Any, Self

import polars as pl
from numpy.typing import NDArray

from grading.tables.reasons import EXAMPLES, InvalidTable, on_lines, quoted

Mask = pl.Series | NDArray[Any]


@dataclass(frozen=True, slots=True)
class Table:
    frame: pl.DataFrame
    lines: pl.Series

    def __getitem__(self, column: str) -> pl.Series:
        return self.frame[column]

    def __len__(self) -> int:
        return len(self.lines)

    def select(self, columns: tuple[str, ...]) -> Self:
        return type(self)(self.frame.select(columns), self.lines)

    def filter(self, mask: pl.Series) -> Self:
        return type(self)(self.frame.filter(mask), self.lines.filter(mask))

    def gather(self, rows: pl.Series) -> Self:
        # Gathering is far faster from a contiguous copy. One column at a time bounds the memory for those.
        columns = [column.rechunk()[rows] for column in self.frame]
        return type(self)(pl.DataFrame(columns), self.lines.rechunk()[rows])

    def cite(self, mask: Mask, show: pl.Series | None = None) -> str:
        """Counts the marked rows, and names the first few lines with their values in `show`."""
        marked = pl.Series(mask).arg_true()
        first = marked[self.lines[marked].arg_sort().head(EXAMPLES)]
        return on_lines(self.lines[first], len(marked), None if show is None else map(quoted, show[first]))

    def refuse(self, mask: Mask, rule: str, show: pl.Series | None = None) -> None:
        """Makes the file invalid if any row is marked. Neither `mask` nor `show` may give a label away."""
        if mask.any():
            raise InvalidTable(broken_rule(rule, self.cite(mask, show)))


def broken_rule(rule: str, rows: str) -> str:
    return f"{rule}. Not so in {rows}."
