"""Finds the records in a block of CSV bytes, without a Python step per record."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from grading.tables.records import BLANK

_QUOTE, _LF, _CR = b'"\n\r'


@dataclass(frozen=True, slots=True)
class Block:
    """Whole records of CSV that follows RFC 4180, on which every parser agrees."""

    data: bytes
    bounds: NDArray[np.intp]
    """Where each record starts in `data`, then where the last one ends."""
    lines: NDArray[np.intp]
    """The line number at each of `bounds`."""

    @classmethod
    def scan(cls, data: bytes, separator: str, first_line: int) -> Self | None:
        """The records that end within `data`, or None if it has a stray quote or a bare CR."""
        raw = np.frombuffer(data, np.uint8)
        if _CR in data and (_after(raw, np.flatnonzero(raw[:-1] == _CR)) != _LF).any():
            return None
        line_starts = np.concatenate(([0], np.flatnonzero(raw == _LF) + 1))
        if _QUOTE not in data:
            return cls(data, line_starts, np.arange(first_line, first_line + len(line_starts)))
        quotes = np.flatnonzero(raw == _QUOTE)
        if not _enclose_whole_cells(raw, quotes, separator):
            return None
        outside_quotes = np.flatnonzero(np.searchsorted(quotes, line_starts) % 2 == 0)
        return cls(data, line_starts[outside_quotes], first_line + outside_quotes)

    def __len__(self) -> int:
        return len(self.bounds) - 1

    @property
    def text(self) -> memoryview:
        return memoryview(self.data)[self.bounds[0] : self.bounds[-1]]

    @property
    def rest(self) -> bytes:
        """The start of a record that ends in a later block."""
        return self.data[self.bounds[-1] :]

    def split(self, records: int) -> Iterator[Self]:
        for start in range(0, len(self), records):
            piece = slice(start, start + records + 1)
            yield type(self)(self.data, self.bounds[piece], self.lines[piece])

    def blank_records(self) -> NDArray[np.bool_]:
        first_bytes = np.frombuffer(self.data, np.uint8)[self.bounds[:-1]]
        blank: NDArray[np.bool_] = (first_bytes == _LF) | (first_bytes == _CR)
        for record in np.flatnonzero((first_bytes == ord(" ")) | (first_bytes == ord("\t"))):
            blank[record] = not self.data[self.bounds[record] : self.bounds[record + 1]].strip(BLANK)
        return blank


def _enclose_whole_cells(raw: NDArray[np.uint8], quotes: NDArray[np.intp], separator: str) -> bool:
    """Whether quotes open only at a cell's start and close only at its end; doubled ones do both."""
    is_edge = np.zeros(256, np.bool_)
    is_edge[[ord(separator), _QUOTE, _LF, _CR]] = True
    before_opening = raw.take(quotes[::2] - 1, mode="clip")
    return bool(is_edge[before_opening].all() and is_edge[_after(raw, quotes[1::2])].all())


def _after(raw: NDArray[np.uint8], positions: NDArray[np.intp]) -> NDArray[np.uint8]:
    return raw.take(positions + 1, mode="clip")
