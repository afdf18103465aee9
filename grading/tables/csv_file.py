"""A CSV file as a header and batches of cells, in memory that does not grow with the file.

Polars parses whatever follows RFC 4180. It refuses or misreads some things that the reference grader
accepts, such as a quote in the middle of a cell, so from the first of those on we read record by record.
"""

from collections.abc import Collection, Generator, Iterator, Mapping
from functools import partial
from itertools import chain, islice

import polars as pl

from grading.tables.blocks import Block
from grading.tables.bodies import ReadBlock, open_body
from grading.tables.lines import Lines, as_series
from grading.tables.reasons import EXAMPLES, InvalidTable, counted, on_lines
from grading.tables.records import (
    MAX_RECORD_BYTES,
    Record,
    endless_record,
    read_records,
    split_lines,
    unclosed_quote,
)
from grading.tables.source import Source

# Each block costs a call to Polars, and each byte of the largest costs fresh memory several times over.
BLOCK_BYTES = 2**24
_SMALL_BLOCK_BYTES = 2**22
_BLOCKS_IN_A_FILE = 8
_HEAD_BYTES = 2**18
_MAX_COLUMNS = 10_000
_CELLS_PER_BLOCK = 2_000_000
_CELLS_PER_SLOW_BATCH = 200_000

_Schema = Mapping[str, type[pl.DataType]]
Batch = tuple[Lines, pl.DataFrame]
"""Line numbers, and columns named by their positions. An empty cell is "" in text and null in numbers."""


class CsvFile:
    def __init__(self, source: Source) -> None:
        source.require_text()
        self.source = source
        self.dialect = source.dialect
        share = source.path.stat().st_size // _BLOCKS_IN_A_FILE
        self._block_bytes = min(max(share, _SMALL_BLOCK_BYTES), BLOCK_BYTES)
        self.head = next(source.chunks(_HEAD_BYTES)).splitlines(keepends=True)
        """The first lines, of which the last may be cut short."""
        title = self.dialect.title_lines
        header = next(read_records(self.head[title:], self.dialect.separator, title + 1), None)
        if header is None:
            raise InvalidTable("The file is empty.")
        if len(header.cells) > _MAX_COLUMNS:
            raise InvalidTable(f"The header has more than {_MAX_COLUMNS:,} columns. Are line breaks missing?")
        self.header = header.cells
        self._header_lines = header.last_line
        self._text_schema = {str(position): pl.String for position in range(len(self.header))}

    def batches(
        self, dtypes: Mapping[int, type[pl.DataType]], needed: Collection[int] | None = None
    ) -> Iterator[Batch]:
        """The rows under the header. A batch has `dtypes`, by position, if all its cells fit; else text.

        It may lack the columns that are not `needed`, but only if none of its rows is empty.
        """
        schema = self._text_schema | {str(position): dtype for position, dtype in dtypes.items()}
        with open_body(self.source, sum(map(len, self.head[: self._header_lines]))) as read:
            yield from self._read_quickly(read, schema, needed)

    def _read_quickly(
        self, read: ReadBlock, schema: _Schema, needed: Collection[int] | None
    ) -> Iterator[Batch]:
        # With a header of our own in front, Polars cannot take the first cell for a compression signature.
        header = f"{self.dialect.separator.join(schema)}\n".encode()
        rest, line = b"", self._header_lines + 1
        # A record that spans many blocks is scanned again only each time it doubles.
        while (text := read(header + rest, max(self._block_bytes, len(rest)))) or rest:
            block = Block.scan(text or b"".join([header, rest, b"\n"]), self.dialect.separator, line)
            if block is None:
                yield from self._read_slowly(text[len(header) :] or rest, read, line)
                return
            if refused := (yield from self._parse_parts(block, schema, needed)):
                yield from self._read_slowly(refused.onwards, read, refused.first_line)
                return
            rest, line = block.rest, block.next_line
            if len(rest) > MAX_RECORD_BYTES:
                raise endless_record(line)
            if rest and not text:
                raise unclosed_quote(line)
            del text, block  # The next block then takes their memory, which is already paid for.

    def _parse_parts(
        self, block: Block, schema: _Schema, needed: Collection[int] | None
    ) -> Generator[Batch, None, Block | None]:
        """Yield a block's batches. Returns the first part that Polars cannot read, if there is one."""
        for part in block.split(_CELLS_PER_BLOCK // len(self.header)):
            batch = (
                (needed and self._parse_some(part, schema, needed))
                or self._parse_all(part, schema)
                or self._parse_all(part, self._text_schema)
            )
            if batch is None:
                return part
            yield batch
        return None

    def _parse_some(self, block: Block, schema: _Schema, needed: Collection[int]) -> Batch | None:
        """Parse only the needed columns. None if there are no others, or if they could hide a fault."""
        # Polars does not notice a row that is too long unless it reads every column.
        if len(needed) == len(schema) or not block.has_width(len(schema)):
            return None
        cells = self._parse(block, schema, sorted(needed))
        return (block.lines, cells) if cells is not None and empty_rows(cells) is None else None

    def _parse_all(self, block: Block, schema: _Schema) -> Batch | None:
        cells = self._parse(block, schema)
        if cells is None:
            return None
        if _may_have_blank_records(cells) and (blank := block.blank_records()).any():
            filled = pl.Series(~blank)
            return as_series(block.lines).filter(filled), cells.filter(filled)
        return block.lines, cells

    def _parse(self, block: Block, schema: _Schema, columns: list[int] | None = None) -> pl.DataFrame | None:
        try:
            cells = pl.read_csv(
                block.text,
                columns=columns,
                schema=schema,
                separator=self.dialect.separator,
                quote_char='"' if block.may_have_quotes else None,  # Text is parsed faster without one.
                empty_string_is_null=False,
            )
        except pl.exceptions.ComputeError:
            return None
        return cells if cells.height == len(block) else None

    def _read_slowly(self, start: bytes, read: ReadBlock, first_line: int) -> Iterator[Batch]:
        width = len(self.header)
        chunks = chain([start], iter(partial(read, b"", self._block_bytes), b""))
        records = self._no_wider_than_header(
            read_records(split_lines(chunks), self.dialect.separator, first_line)
        )
        while batch := list(islice(records, _CELLS_PER_SLOW_BATCH // width)):
            rows = (record.cells + [""] * (width - len(record.cells)) for record in batch)
            columns = dict(zip(self._text_schema, zip(*rows, strict=True), strict=True))
            lines = pl.Series([record.first_line for record in batch], dtype=pl.UInt32)
            yield lines, pl.DataFrame(columns, schema=self._text_schema)

    def _no_wider_than_header(self, records: Iterator[Record]) -> Iterator[Record]:
        width = len(self.header)
        for record in records:
            if len(record.cells) <= width:
                yield record
                continue
            others = (other for other in records if len(other.cells) > width)
            examples = [record, *islice(others, EXAMPLES - 1)]
            rows = on_lines(
                (example.first_line for example in examples),
                len(examples) + sum(1 for _ in others),
                (counted(len(example.cells), "cell") for example in examples),
            )
            raise InvalidTable(
                f"The header has {counted(width, 'column')}, but there are more cells in {rows}. "
                "Look for decimal commas, a comma at the end of the line, or text with commas and no quotes."
            )


def empty_rows(cells: pl.DataFrame) -> pl.Series | None:
    """Return a mask of a batch's empty rows, or None if there are none."""
    if _has_full_numbers(cells):
        return None
    is_empty = None
    for column in cells:
        is_empty = _is_empty(column) if is_empty is None else is_empty & _is_empty(column)
        if not is_empty.any():
            return None
    return is_empty


def _may_have_blank_records(cells: pl.DataFrame) -> bool:
    """Rule them out from the parsed cells, if possible. Polars puts a blank line's spaces in the first."""
    if _has_full_numbers(cells):
        return False
    if cells.width == 1:
        return True
    if not (ends_empty := _is_empty(cells.to_series(-1))).any():
        return False
    first = cells.to_series().filter(ends_empty)
    return _is_empty(first.str.strip_chars() if first.dtype == pl.String else first).any()


def _is_empty(column: pl.Series) -> pl.Series:
    return column == "" if column.dtype == pl.String else column.is_null()


def _has_full_numbers(cells: pl.DataFrame) -> bool:
    """Whether some column has a number in every row, which shows at no cost that no row is blank or empty."""
    return any(column.dtype != pl.String and not column.has_nulls() for column in cells)
