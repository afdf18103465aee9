"""What follows a CSV file's header, read in blocks that start with bytes of the caller's."""

import codecs
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from io import BytesIO
from typing import IO

from grading.tables.source import Source

_CHUNK_BYTES = 2**20

ReadBlock = Callable[[bytes, int], bytes]
"""Returns the given prefix and about that many further bytes. Once there are none, it returns nothing."""


@contextmanager
def open_body(source: Source, header_bytes: int) -> Iterator[ReadBlock]:
    if source.dialect.gzipped or source.dialect.encoding != "utf-8":
        yield partial(_join_block, _without_first(header_bytes, source.chunks(_CHUNK_BYTES)))
        return
    with source.path.open("rb") as file:
        has_mark = file.read(len(codecs.BOM_UTF8)) == codecs.BOM_UTF8
        file.seek(header_bytes + has_mark * len(codecs.BOM_UTF8))
        yield partial(_read_block, file)


def _read_block(file: IO[bytes], prefix: bytes, size: int) -> bytes:
    """Read up to a line's end if one is near, so that most blocks hold whole records and no more."""
    start, end = file.tell(), file.seek(0, os.SEEK_END)
    if start >= end:
        return b""
    stop = file.seek(min(start + size, end)) + len(file.readline(size))
    # Putting the prefix in front would copy the block. So we read a little early, and write over that.
    room = min(len(prefix), start)
    file.seek(start - room)
    block = BytesIO(file.read(room + stop - start))
    block.write(prefix[len(prefix) - room :])
    return prefix[: len(prefix) - room] + block.getvalue()


def _join_block(chunks: Iterator[bytes], prefix: bytes, size: int) -> bytes:
    pieces = []
    while size > 0 and (chunk := next(chunks, b"")):
        pieces.append(chunk)
        size -= len(chunk)
    return b"".join([prefix, *pieces]) if pieces else b""


def _without_first(count: int, chunks: Iterator[bytes]) -> Iterator[bytes]:
    for chunk in chunks:
        if count < len(chunk):
            yield chunk[count:]
        count = max(count - len(chunk), 0)
