"""What a column may hold, and how its text becomes values."""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar, cast

import polars as pl

from grading.tables.reasons import quoted

MISSING_MARKERS = (
    *("", "NA", "N/A", "n/a", "<NA>", "#NA", "#N/A", "#N/A N/A", "NULL", "null", "None"),
    *("NaN", "nan", "-NaN", "-nan", "1.#IND", "-1.#IND", "1.#QNAN", "-1.#QNAN"),
)
"""The cells that the reference grader, through pandas, takes for missing values."""

_LONGEST_MARKER = max(map(len, MISSING_MARKERS))
_SPACES = " \t\r\n\v\f"
_TRUTH_WORDS = ("true", "false")


class Cells(ABC):
    """A kind of column. Subclass it for a format of your own, such as run lengths or boxes."""

    parsed_as: ClassVar[type[pl.DataType]] = pl.String
    """A type that `read` takes besides text, because the CSV parser can make it faster."""

    @property
    @abstractmethod
    def expected(self) -> str:
        """Describe the acceptable values, to complete "Column 'x' must hold ..."."""

    @abstractmethod
    def read(self, cells: pl.Series) -> pl.Series:
        """The values of one batch of cells: null where, and only where, a cell is not acceptable."""

    def describe(self, cell: str) -> str:
        """How a reason shows a cell that is not acceptable."""
        return quoted(cell) if cell else "empty"

    def starting_with(self, cell: object) -> "Cells":
        """Choose the kind of column to read with, given its first cell."""
        return self

    def finish(self, values: pl.Series) -> pl.Series:
        """Apply a rule that needs every cell to meet a condition. If one does not, return `values` itself."""
        return values


@dataclass(frozen=True, kw_only=True)
class Text(Cells):
    """Text, exactly as written."""

    missing: str | None = None
    """What a missing-value marker stands for. By default it is text like any other."""
    required: bool = False
    """Refuses missing-value markers, the empty cell among them."""

    @property
    def expected(self) -> str:
        return "text that is neither empty nor a missing-value marker such as NA" if self.required else "text"

    def read(self, cells: pl.Series) -> pl.Series:
        if self.missing is None and not self.required:
            return cells
        if not (cells.str.len_bytes() <= _LONGEST_MARKER).any():  # That is known without reading the text.
            return cells
        markers = [marker for marker in MISSING_MARKERS if marker != self.missing]
        return replace_where(cells.is_in(markers), cells, self.missing)


@dataclass(frozen=True, kw_only=True)
class _Numeric(Cells):
    minimum: float = -math.inf
    maximum: float = math.inf
    booleans: bool = False
    """Reads a column written entirely as True and False as 1 and 0."""
    true: float = 1
    """What True stands for, where the reference grader's arithmetic makes that other than 1."""

    def starting_with(self, cell: object) -> Cells:
        if self.booleans and isinstance(cell, str) and cell.lower() in _TRUTH_WORDS:
            return _TruthWords(self, self.true)
        return self

    def _within_bounds(self, values: pl.Series) -> pl.Series:
        if (self.minimum, self.maximum) == (-math.inf, math.inf):
            return values
        return replace_where(~values.is_between(self.minimum, self.maximum), values, None)

    @property
    def _bounds(self) -> str:
        if self.minimum == -math.inf:
            return "" if self.maximum == math.inf else f" of at most {self.maximum:g}"
        if self.maximum == math.inf:
            return f" of at least {self.minimum:g}"
        return f" from {self.minimum:g} to {self.maximum:g}"


@dataclass(frozen=True, kw_only=True)
class Number(_Numeric):
    """A finite number, read as the nearest double."""

    parsed_as = pl.Float64

    missing: float | None = None
    """What a missing value stands for, which may be NaN. By default it is refused."""

    @property
    def expected(self) -> str:
        number = f"a number{self._bounds}" if self._bounds else "a finite number"
        return number if self.missing is None else f"{number} or nothing"

    def read(self, cells: pl.Series) -> pl.Series:
        numbers = to_floats(cells)
        if self._are_all_valid(numbers):
            return numbers
        values = self._within_bounds(replace_where(~numbers.is_finite(), numbers, None))
        if self.missing is None:
            return values
        if cells.dtype == pl.String:
            is_absent = cells.str.strip_chars(_SPACES).is_in(MISSING_MARKERS)
        else:
            is_absent = cells.is_null()
        return replace_where(is_absent | numbers.is_nan(), values, self.missing)

    def _are_all_valid(self, numbers: pl.Series) -> bool:
        """Check the sum and the extremes, which is much cheaper than a mask. False may be a false alarm."""
        if numbers.is_empty() or numbers.has_nulls() or not math.isfinite(numbers.sum()):
            return False
        return (self.minimum == -math.inf or self.minimum <= cast(float, numbers.min())) and (
            self.maximum == math.inf or cast(float, numbers.max()) <= self.maximum
        )


@dataclass(frozen=True, kw_only=True)
class WholeNumber(_Numeric):
    """A 64-bit integer, kept exactly however it is spelled: 7, 007, 7.0 or 7e0."""

    parsed_as = pl.Int64

    truncate: bool = False
    """Cuts a fractional part off, towards zero, rather than refusing it."""

    @property
    def expected(self) -> str:
        number = "a number" if self.truncate else "a whole number"
        return f"{number}{self._bounds or ' that fits 64 bits'}"

    def read(self, cells: pl.Series) -> pl.Series:
        integers = cells.cast(pl.Int64, strict=False)
        if cells.dtype == pl.String and integers.has_nulls():
            # A double cannot hold every integer, so it is the last resort.
            digits = cells.str.strip_chars(_SPACES).str.strip_suffix(".0")
            numbers = to_floats(cells)
            if not self.truncate:
                numbers = replace_where(numbers != numbers.floor(), numbers, None)
            integers = digits.cast(pl.Int64, strict=False).fill_null(numbers.cast(pl.Int64, strict=False))
        return self._within_bounds(integers)


@dataclass(frozen=True)
class Boolean(Cells):
    """True or False in any case, or 1 or 0."""

    @property
    def expected(self) -> str:
        return "True or False (or 1 or 0)"

    def read(self, cells: pl.Series) -> pl.Series:
        digits = WholeNumber(minimum=0, maximum=1).read(cells)
        return _TruthWords(WHOLE_NUMBER).read(cells).fill_null(digits).cast(pl.Boolean)


@dataclass(frozen=True)
class ClassName(Cells):
    """A class, named by text or by a whole number. Text is compared exactly, whereas 3.0 is class 3."""

    @property
    def expected(self) -> str:
        return "the name or number of a class"

    def read(self, cells: pl.Series) -> pl.Series:
        names = replace_where(cells == "", cells, None)
        return WholeNumber().read(cells).cast(pl.String).fill_null(names)


@dataclass(frozen=True)
class _TruthWords(Cells):
    numbers: Cells
    """The kind that then reads the ones and zeros."""
    true: float = 1

    @property
    def expected(self) -> str:
        return "either numbers throughout or, as its first row does, True or False"

    def read(self, cells: pl.Series) -> pl.Series:
        words = cells.cast(pl.String).str.to_lowercase()
        digits = words.replace_strict(_TRUTH_WORDS, (float(self.true), 0.0), default=None).cast(
            self.numbers.parsed_as
        )
        return replace_where(digits.is_null(), self.numbers.read(digits), None)


def to_floats(cells: pl.Series) -> pl.Series:
    """Doubles, with null for what is not a number. Spaces around a number do not matter."""
    numbers = cells.cast(pl.Float64, strict=False)
    if cells.dtype == pl.String and numbers.has_nulls():
        return cells.str.strip_chars(_SPACES).cast(pl.Float64, strict=False)
    return numbers


def replace_where(mask: pl.Series, values: pl.Series, replacement: str | float | None) -> pl.Series:
    if not mask.any():
        return values
    return pl.select(pl.when(mask).then(pl.lit(replacement, values.dtype)).otherwise(values)).to_series()


TEXT = Text()
NUMBER = Number()
WHOLE_NUMBER = WholeNumber()
PROBABILITY = Number(minimum=0, maximum=1, booleans=True)
SCORE = Number(booleans=True)
"""Any prediction that is a number, or a column of True and False."""
NON_NEGATIVE = Number(minimum=0)
ZERO_OR_ONE = WholeNumber(minimum=0, maximum=1, booleans=True)
