"""Finds the records in a block of CSV bytes, without a Python step per record."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import polars as pl
from numpy.typing import NDArray

from grading.tables.bitsets import TILE_BYTES, BitSet
from grading.tables.lines import Lines
from grading.tables.records import BLANK

_QUOTE, _LF, _CR = b'"\n\r'


class _Layout:
    """Where a text's records and cells are. Each part is worked out only if it is needed, as most are not.

    Record 0 is the header.
    """

    def __init__(self, data: bytes, separator: str) -> None:
        self.data, self.header = data, data[: data.index(_LF) + 1]
        self._separator = ord(separator)
        self.quotes = self._returns = None
        if records := _count_plain_lines(data):
            self.records = records
            return
        marks = BitSet.of_each(data, bytes([_LF, _QUOTE, _CR]))
        self.line_feeds, self.quotes, self._returns = marks[_LF], marks.get(_QUOTE), marks.get(_CR)
        self.records = len(self.record_ends)

    def is_standard(self) -> bool:
        """Whether it has neither a bare CR nor a stray quote. What follows the last byte is not known yet."""
        may_not_follow = []
        if self._returns is not None:
            may_not_follow.append(self._returns.following() - self.line_feeds)
        if self.quotes is not None:
            # Quotes open only at a cell's start and close only at its end; doubled ones do both.
            edges = self._separators | self.quotes | self.line_feeds
            if self._returns is not None:
                edges |= self._returns
            if (self.quotes & self._quoted) - edges.following():
                return False
            may_not_follow.append((self.quotes - self._quoted).following() - edges)
        return all(not found or (len(found), found.last()) == (1, len(self.data)) for found in may_not_follow)

    def start_of(self, record: int) -> int:
        if record == self.records:
            return self._end
        return len(self.header) if record == 1 else int(self.bounds[record])

    @cached_property
    def line_feeds(self) -> BitSet:
        return BitSet.of(self.data, _LF)

    @cached_property
    def record_ends(self) -> BitSet:
        return self._outside_quotes(self.line_feeds)

    @cached_property
    def bounds(self) -> NDArray[np.intp]:
        """Where each record starts, then where the last one ends."""
        return np.concatenate([[0], self.record_ends.positions() + 1])

    @cached_property
    def lines_before(self) -> NDArray[np.int64] | range:
        """How many lines come before each of `bounds`."""
        if self.quotes is None or len(self.line_feeds) == self.records:
            return range(self.records + 1)
        return self.line_feeds.count_before(self.bounds)

    @cached_property
    def widths(self) -> NDArray[np.int64]:
        """How many cells each record has."""
        return np.diff(self._outside_quotes(self._separators).count_before(self.bounds)) + 1

    @cached_property
    def _end(self) -> int:
        return (self.data.rfind(_LF) if self.quotes is None else self.record_ends.last()) + 1

    @cached_property
    def _separators(self) -> BitSet:
        return BitSet.of(self.data, self._separator)

    @cached_property
    def _quoted(self) -> BitSet:
        assert self.quotes is not None
        return self.quotes.between_pairs()

    def _outside_quotes(self, marks: BitSet) -> BitSet:
        return marks if self.quotes is None else marks - self._quoted


def _count_plain_lines(text: bytes) -> int | None:
    """Count the line feeds, or return None if there is a quote or a CR."""
    raw, lines = np.frombuffer(text, np.uint8), 0
    for start in range(0, len(text), TILE_BYTES):
        stop = start + TILE_BYTES
        if text.find(_QUOTE, start, stop) >= 0 or text.find(_CR, start, stop) >= 0:
            return None
        lines += int(np.count_nonzero(raw[start:stop] == _LF))
    return lines


@dataclass(frozen=True, slots=True)
class Block:
    """Whole records of CSV that follows RFC 4180, on which every parser agrees."""

    _layout: _Layout
    _layout_line: int
    """The line on which the layout's text starts."""
    _start: int
    _stop: int

    @classmethod
    def scan(cls, text: bytes, separator: str, first_line: int) -> Self | None:
        """The records that end within a text, or None if it has a stray quote or a bare CR.

        The text begins with a header: one line without quotes, which does not count.
        """
        layout = _Layout(text, separator)
        return cls(layout, first_line - 1, 1, layout.records) if layout.is_standard() else None

    def __len__(self) -> int:
        return self._stop - self._start

    @property
    def text(self) -> bytes:
        """The header and these records. It costs a copy unless they are all that was scanned."""
        header, data = self._layout.header, self._layout.data
        start, end = map(self._layout.start_of, (self._start, self._stop))
        return data if (start, end) == (len(header), len(data)) else header + memoryview(data)[start:end]

    @property
    def may_have_quotes(self) -> bool:
        return self._layout.quotes is not None

    @property
    def onwards(self) -> bytes:
        """The text of these records, and all that follows them."""
        return self._layout.data[self._layout.start_of(self._start) :]

    @property
    def rest(self) -> bytes:
        """The start of a record that ends in a later block."""
        return self._layout.data[self._layout.start_of(self._stop) :]

    @property
    def lines(self) -> Lines:
        """The line on which each record starts."""
        before = self._layout.lines_before[self._start : self._stop]
        if isinstance(before, range):
            return range(self.first_line, self.next_line)
        return pl.Series((before + self._layout_line).astype(np.uint32))

    @property
    def first_line(self) -> int:
        return self._layout_line + int(self._layout.lines_before[self._start])

    @property
    def next_line(self) -> int:
        """The line on which `rest` starts."""
        return self._layout_line + int(self._layout.lines_before[self._stop])

    def split(self, records: int) -> Iterator[Self]:
        for start in range(self._start, self._stop, records):
            yield replace(self, _start=start, _stop=min(start + records, self._stop))

    def has_width(self, cells: int) -> bool:
        """Whether every record has exactly that many cells."""
        return bool((self._layout.widths[self._start : self._stop] == cells).all())

    def blank_records(self) -> NDArray[np.bool_]:
        data, bounds = self._layout.data, self._layout.bounds[self._start : self._stop + 1]
        first_bytes = np.frombuffer(data, np.uint8)[bounds[:-1]]
        blank: NDArray[np.bool_] = (first_bytes == _LF) | (first_bytes == _CR)
        for record in np.flatnonzero((first_bytes == ord(" ")) | (first_bytes == ord("\t"))):
            blank[record] = not data[bounds[record] : bounds[record + 1]].strip(BLANK)
        return blank
