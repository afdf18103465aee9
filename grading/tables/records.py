"""CSV read one record at a time: slow, but as lenient as the reference grader and exact about faults."""

import csv
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from grading.tables.reasons import InvalidTable

MAX_RECORD_BYTES = 512 * 2**20
BLANK = b" \t\r\n"
"""A line of nothing but these is skipped."""


class Record(NamedTuple):
    first_line: int
    last_line: int
    cells: list[str]


def split_lines(chunks: Iterable[bytes]) -> Iterator[bytes]:
    """Lines with their endings, which may be LF, CRLF or CR."""
    rest = b""
    for chunk in chunks:
        # The last line is held back even if it ends in CR, since the next chunk may start with its LF.
        *lines, rest = (rest + chunk).splitlines(keepends=True) or [b""]
        yield from lines
    if rest:
        yield rest


def read_records(lines: Iterable[bytes], separator: str, first_line: int = 1) -> Iterator[Record]:
    """The records that are not blank. A quote in the middle of a cell is an ordinary character."""
    line, ran_out = b"", False

    def decoded() -> Iterator[str]:
        nonlocal line, ran_out
        for number, line in enumerate(lines, first_line):
            try:
                yield line.decode()
            except UnicodeDecodeError as error:
                raise InvalidTable(
                    f"The file is not UTF-8 text: line {number} holds the byte {line[error.start]:#04x}. "
                    "Save it as UTF-8."
                ) from None
        ran_out = True

    csv.field_size_limit(MAX_RECORD_BYTES)
    reader = csv.reader(decoded(), delimiter=separator)
    start = first_line
    try:
        for cells in reader:
            if ran_out:
                raise unclosed_quote(start)
            end = first_line + reader.line_num - 1
            if line.strip(BLANK):
                yield Record(start, end, cells)
            start = end + 1
    except csv.Error:
        raise endless_record(start) from None


def unclosed_quote(line: int) -> InvalidTable:
    return InvalidTable(f"The row on line {line} opens a double quote that is never closed.")


def endless_record(line: int) -> InvalidTable:
    return InvalidTable(
        f"The row on line {line} is longer than {MAX_RECORD_BYTES // 2**20} MiB. Is a quote left open?"
    )
