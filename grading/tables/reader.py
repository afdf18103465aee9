"""The one reader of submissions, answers and sample submissions."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace

import polars as pl

from grading.tables.cells import Cells, Number
from grading.tables.csv_file import Batch, CsvFile, empty_rows
from grading.tables.dialect import Dialect
from grading.tables.header import ColumnSpec, ExtraColumns
from grading.tables.lines import Lines, as_series, gathered, joined
from grading.tables.reasons import EXAMPLES, InvalidTable, on_lines, quoted
from grading.tables.store import ColumnStore
from grading.tables.table import Table, broken_rule

_ZERO_OR_EMPTY = Number(minimum=0, maximum=0, missing=0)
_DECIMAL_COMMA = re.compile(r"\s*[-+]?\d*,\d+([eE][-+]?\d+)?\s*")
_GROUPED_THOUSANDS = re.compile(r"\s*[-+]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?\s*")
_CELLS_KEPT_AS_EVIDENCE = 100
# Answers that carry whole articles raise the limit on a file's size far beyond what memory can hold.
_MAX_TEXT_BYTES = 2**30


def read_table(
    file: CsvFile,
    spec: ColumnSpec,
    *,
    max_rows: int | None = None,
    examined_lines: Mapping[str, pl.Series] | None = None,
    secret: bool = False,
    likely: pl.DataFrame | None = None,
) -> Table:
    """Read the columns of `spec`, or raise `InvalidTable` with a reason for each faulty one.

    A column in `examined_lines` is held to its rule on those lines alone; elsewhere a faulty cell becomes
    null. If `secret`, reasons quote no cell. A column that turns out to equal its namesake in `likely` shares
    that one's memory.
    """
    columns = _columns(file, spec, examined_lines or {})
    named = [column for column in columns.values() if not isinstance(column, _ExtraColumn)]
    stores = {
        column.name: ColumnStore()
        if likely is None
        else ColumnStore(likely.get_column(column.name, default=None), likely.height)
        for column in named
    }
    lines: list[Lines] = []
    for batch_lines, values in _batches(file, columns, max_rows, secret=secret):
        lines.append(batch_lines)
        for name, store in stores.items():
            store.add(values.pop(name))
    whole = [column.kind.finish(stores[column.name].whole()).alias(column.name) for column in named]
    return Table(pl.DataFrame(whole), joined(lines))


def read_batches(file: CsvFile, spec: ColumnSpec, *, max_rows: int) -> Iterator[Table]:
    """Yield what `read_table` would join, and raise what it would. `Cells.finish` is not applied."""
    for lines, values in _batches(file, _columns(file, spec, {}), max_rows, secret=False):
        yield Table(pl.DataFrame(values), lines)


def _columns(
    file: CsvFile, spec: ColumnSpec, examined_lines: Mapping[str, pl.Series]
) -> dict[int, "_Column"]:
    """The columns to be read, by their positions in the file."""
    columns = {
        position: _Column(name, spec.columns[name], file.dialect, examined_lines.get(name))
        for name, position in spec.locate(file).items()
    }
    if spec.extra_columns is ExtraColumns.ZERO_OR_EMPTY:
        extras = {position: name for position, name in enumerate(file.header) if position not in columns}
        columns |= {
            position: _ExtraColumn(name, _ZERO_OR_EMPTY, file.dialect) for position, name in extras.items()
        }
    return columns


def _batches(
    file: CsvFile, columns: Mapping[int, "_Column"], max_rows: int | None, *, secret: bool
) -> Iterator[tuple[Lines, dict[str, pl.Series]]]:
    """Yield values up to the first faulty cell. From there on, only collect the faults to raise."""
    rows = text_bytes = 0
    for lines, cells in _filled_rows(file, columns):
        rows += len(lines)
        if max_rows is not None and rows > max_rows:
            raise InvalidTable(f"The file has over {max_rows:,} rows, far more than there are ids.")
        values = {}
        for position, column in columns.items():
            read = column.read(lines, cells[str(position)])
            if not isinstance(column, _ExtraColumn):
                values[column.name] = read
        del cells, read  # Before the next batch is parsed, so that it can have their memory.
        if max_rows is not None:
            text_bytes += sum(map(_text_bytes, values.values()))
            if text_bytes > _MAX_TEXT_BYTES:
                raise InvalidTable(f"The ids and predictions hold over {_MAX_TEXT_BYTES:,} bytes of text.")
        if not any(column.faults.count for column in columns.values()):
            yield lines, values
    if not rows:
        raise InvalidTable("The file has a header but no rows.")
    if faulty := [column for column in columns.values() if column.faults.count]:
        raise _decimal_commas(faulty, file.dialect, secret=secret) or InvalidTable(
            *(column.reason(secret=secret) for column in faulty)
        )


def _text_bytes(values: pl.Series) -> int:
    return int(values.str.len_bytes().sum()) if values.dtype == pl.String else 0


@dataclass
class _Faults:
    """How many cells are faulty, and the first of them."""

    count: int = 0
    lines: list[int] = field(default_factory=list)
    cells: list[str] = field(default_factory=list)

    def add(self, lines: Lines, cells: pl.Series, mask: pl.Series) -> None:
        marked = mask.arg_true()
        kept = marked.head(_CELLS_KEPT_AS_EVIDENCE - len(self.lines))
        self.count += len(marked)
        self.lines.extend(gathered(lines, kept))
        self.cells.extend(cells[kept].cast(pl.String).fill_null(""))


@dataclass
class _Column:
    name: str
    kind: Cells
    dialect: Dialect
    examined_lines: pl.Series | None = None
    faults: _Faults = field(default_factory=_Faults)
    has_started: bool = False

    @property
    def is_numeric(self) -> bool:
        return self.kind.parsed_as.is_numeric()

    @property
    def rule(self) -> str:
        scope = "" if self.examined_lines is None else " wherever it is scored"
        return f"Column {self.name!r} must hold {self.kind.expected}{scope}"

    def read(self, lines: Lines, cells: pl.Series) -> pl.Series:
        """Return a batch's values, and note its faults."""
        if not self.has_started:
            self.kind, self.has_started = self.kind.starting_with(cells[0]), True
        if self.dialect.decimal_comma and self.is_numeric and cells.dtype == pl.String:
            cells = cells.str.replace(",", ".", literal=True)
        values = self.kind.read(cells)
        if values.has_nulls():
            is_faulty = values.is_null()
            if self.examined_lines is not None:
                is_faulty &= as_series(lines).is_in(self.examined_lines.implode())
            self.faults.add(lines, cells, is_faulty)
        return values

    def reason(self, *, secret: bool) -> str:
        details = None if secret else map(self.kind.describe, self.faults.cells[:EXAMPLES])
        return broken_rule(self.rule, on_lines(self.faults.lines, self.faults.count, details))


class _ExtraColumn(_Column):
    @property
    def rule(self) -> str:
        return f"The extra column {quoted(self.name)} is tolerated only if its cells are zero or empty"


def _filled_rows(file: CsvFile, columns: Mapping[int, _Column]) -> Iterator[Batch]:
    """Batches without the rows that hold only separators, which are refused at the end."""
    empty = _Faults()
    dtypes = {position: column.kind.parsed_as for position, column in columns.items()}
    for lines, cells in file.batches(dtypes, needed=columns.keys()):
        if cells.is_empty():
            continue
        is_empty = empty_rows(cells)
        if is_empty is None:
            yield lines, cells
            continue
        empty.add(lines, cells.to_series(), is_empty)
        if not is_empty.all():
            yield as_series(lines).filter(~is_empty), cells.filter(~is_empty)
    if empty.count and not file.dialect.empty_rows:
        raise InvalidTable(
            f"There is nothing but separators in {on_lines(empty.lines, empty.count)}.",
            repair=replace(file.dialect, empty_rows=True),
        )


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
