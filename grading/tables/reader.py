"""The one reader of submissions, answers and sample submissions."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace

import polars as pl

from grading.tables.cells import Cells, Number
from grading.tables.csv_file import Batch, CsvFile
from grading.tables.dialect import Dialect
from grading.tables.header import ExtraColumns, Layout
from grading.tables.reasons import EXAMPLES, InvalidTable, on_lines, quoted
from grading.tables.table import Table, broken_rule

_ZERO_OR_EMPTY = Number(minimum=0, maximum=0, missing=0)
_DECIMAL_COMMA = re.compile(r"\s*[-+]?\d*,\d+([eE][-+]?\d+)?\s*")
_GROUPED_THOUSANDS = re.compile(r"\s*[-+]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?\s*")
_CELLS_KEPT_AS_EVIDENCE = 100
# Answers that carry whole articles raise the limit on a file's size far beyond what memory can hold.
_MAX_TEXT_BYTES = 2**30


def read_table(
    file: CsvFile,
    layout: Layout,
    *,
    max_rows: int | None = None,
    examined_lines: Mapping[str, pl.Series] | None = None,
    secret: bool = False,
) -> Table:
    """Read the layout's columns, or raise `InvalidTable` with a reason for each faulty one.

    A column in `examined_lines` is held to its rule on those lines alone; elsewhere a faulty cell becomes
    null. If `secret`, reasons quote no cell.
    """
    positions = layout.locate(file)
    columns = {
        position: _Column(name, layout.columns[name], file.dialect, (examined_lines or {}).get(name))
        for name, position in positions.items()
    }
    if layout.extra_columns is ExtraColumns.ZERO_OR_EMPTY:
        extras = {position: name for position, name in enumerate(file.header) if position not in columns}
        columns |= {
            position: _ExtraColumn(name, _ZERO_OR_EMPTY, file.dialect) for position, name in extras.items()
        }

    lines = pl.Series(dtype=pl.UInt32)
    for batch_lines, cells in _filled_rows(file, columns):
        lines.append(batch_lines)
        if max_rows is not None and len(lines) > max_rows:
            raise InvalidTable(f"The file has over {max_rows:,} rows, far more than there are ids.")
        for position, column in columns.items():
            column.add(batch_lines, cells.to_series(position))
        if max_rows is not None and sum(column.text_bytes for column in columns.values()) > _MAX_TEXT_BYTES:
            raise InvalidTable(f"The ids and predictions hold over {_MAX_TEXT_BYTES:,} bytes of text.")
    if lines.is_empty():
        raise InvalidTable("The file has a header but no rows.")
    if faulty := [column for column in columns.values() if column.faults.count]:
        raise _decimal_commas(faulty, file.dialect, secret=secret) or InvalidTable(
            *(column.reason(secret=secret) for column in faulty)
        )
    return Table(pl.DataFrame([columns[position].values() for position in positions.values()]), lines)


@dataclass
class _Faults:
    """How many cells are faulty, and the first of them."""

    count: int = 0
    lines: list[int] = field(default_factory=list)
    cells: list[str] = field(default_factory=list)

    def add(self, lines: pl.Series, cells: pl.Series, mask: pl.Series) -> None:
        marked = mask.arg_true()
        kept = marked.head(_CELLS_KEPT_AS_EVIDENCE - len(self.lines))
        self.count += len(marked)
        self.lines.extend(lines[kept])
        self.cells.extend(cells[kept].cast(pl.String).fill_null(""))


@dataclass
class _Column:
    name: str
    kind: Cells
    dialect: Dialect
    examined_lines: pl.Series | None = None
    faults: _Faults = field(default_factory=_Faults)
    batches: list[pl.Series] = field(default_factory=list)
    text_bytes: int = 0

    @property
    def is_numeric(self) -> bool:
        return self.kind.parsed_as.is_numeric()

    @property
    def rule(self) -> str:
        scope = "" if self.examined_lines is None else " wherever it is scored"
        return f"Column {self.name!r} must hold {self.kind.expected}{scope}"

    def add(self, lines: pl.Series, cells: pl.Series) -> None:
        if not self.batches:
            self.kind = self.kind.starting_with(cells[0])
        if self.dialect.decimal_comma and self.is_numeric and cells.dtype == pl.String:
            cells = cells.str.replace(",", ".", literal=True)
        values = self.kind.read(cells)
        if values.has_nulls():
            is_faulty = values.is_null()
            if self.examined_lines is not None:
                is_faulty &= lines.is_in(self.examined_lines.implode())
            self.faults.add(lines, cells, is_faulty)
        self.batches.append(values)
        if values.dtype == pl.String:
            self.text_bytes += int(values.str.len_bytes().sum())

    def values(self) -> pl.Series:
        return self.kind.finish(pl.concat(self.batches, rechunk=False)).alias(self.name)

    def reason(self, *, secret: bool) -> str:
        details = None if secret else map(self.kind.describe, self.faults.cells[:EXAMPLES])
        return broken_rule(self.rule, on_lines(self.faults.lines, self.faults.count, details))


class _ExtraColumn(_Column):
    @property
    def rule(self) -> str:
        return f"The extra column {quoted(self.name)} is tolerated only if its cells are zero or empty"


def _filled_rows(file: CsvFile, columns: Mapping[int, _Column]) -> Iterator[Batch]:
    """Batches without the rows that hold only separators, which are refused at the end."""
    empty_rows = _Faults()
    for lines, cells in file.batches(
        {position: column.kind.parsed_as for position, column in columns.items()}
    ):
        if cells.is_empty():
            continue
        is_empty = _empty_rows(cells)
        if is_empty is None:
            yield lines, cells
            continue
        empty_rows.add(lines, cells.to_series(), is_empty)
        if not is_empty.all():
            yield lines.filter(~is_empty), cells.filter(~is_empty)
    if empty_rows.count and not file.dialect.empty_rows:
        raise InvalidTable(
            f"There is nothing but separators in {on_lines(empty_rows.lines, empty_rows.count)}.",
            repair=replace(file.dialect, empty_rows=True),
        )


def _empty_rows(cells: pl.DataFrame) -> pl.Series | None:
    """A mask, or None if every row has something in it, which the first column usually shows."""
    is_empty = None
    for column in cells:
        is_blank = column == "" if column.dtype == pl.String else column.is_null()
        is_empty = is_blank if is_empty is None else is_empty & is_blank
        if not is_empty.any():
            return None
    return is_empty


def _decimal_commas(faulty: list[_Column], dialect: Dialect, *, secret: bool) -> InvalidTable | None:
    """Names commas in numbers as the cause. "1,234" could mean two things, so it is not repaired."""
    cells = [cell for column in faulty if column.is_numeric for cell in column.faults.cells if "," in cell]
    if dialect.decimal_comma or not cells:
        return None
    if all(map(_GROUPED_THOUSANDS.fullmatch, cells)):
        cause, repair = "Numbers have commas, as thousands separators or as decimal commas", None
    elif all(map(_DECIMAL_COMMA.fullmatch, cells)):
        cause, repair = "Numbers are written with decimal commas", replace(dialect, decimal_comma=True)
    else:
        return None
    column, line, cell = next(
        (column, line, cell)
        for column in faulty
        for line, cell in zip(column.faults.lines, column.faults.cells, strict=True)
        if column.is_numeric and "," in cell
    )
    example = "" if secret else f" ({quoted(cell)})"
    return InvalidTable(
        f"{cause}, as in column {column.name!r} on line {line}{example}; expected the form 1234.5.",
        repair=repair,
    )
