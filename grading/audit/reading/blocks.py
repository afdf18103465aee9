"""Streaming a file as text, whatever its encoding."""

import codecs
import gzip
import re
import zlib
from collections.abc import Iterator
from io import BufferedIOBase
from pathlib import Path
from typing import NamedTuple

BLOCK_BYTES = 2**19

_GZIP = b"\x1f\x8b"
_MAX_INFLATED_BYTES = 2**31
_ANSI_ESCAPE = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")
_CONTROL_BYTES = bytes([*range(1, 7), *range(14, 27), *range(28, 32)])


class Unreadable(Exception):
    """The message is a sentence for the reviewer."""


class Block(NamedTuple):
    text: str
    line: int


def read_blocks(location: Path) -> Iterator[Block]:
    """Blocks end with a line, unless that line is longer than a block."""
    line, rest = 1, ""
    for chunk in _decode(location):
        text = rest + chunk
        cut = text.rfind("\n") + 1
        if not cut and len(text) >= BLOCK_BYTES:
            cut = text.rfind(" ", len(text) // 2) + 1 or len(text)
        text, rest = text[:cut], text[cut:]
        if text:
            yield Block(plain(text), line)
            line += text.count("\n")
    if rest:
        # In a file without a single line feed, carriage returns are the line ends.
        rest = rest.replace("\r", "\n") if line == 1 else rest
        yield Block(plain(rest), line)


def plain(text: str) -> str:
    """Without colours, carriage returns or exotic spaces, and with as many lines as before."""
    if "\x1b" in text:
        text = _ANSI_ESCAPE.sub("", text)
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", " ")
    return text.replace("\0", "").replace("\xa0", " ")


def _decode(location: Path) -> Iterator[str]:
    try:
        yield from _decode_stream(location)
    except (gzip.BadGzipFile, EOFError, zlib.error):
        raise Unreadable("Its compression is damaged, so it was not read to the end.") from None


def _decode_stream(location: Path) -> Iterator[str]:
    with location.open("rb") as file:
        is_packed = file.peek(2).startswith(_GZIP)
        stream: BufferedIOBase = gzip.GzipFile(fileobj=file) if is_packed else file
        chunk = stream.read(BLOCK_BYTES)
        decoder = codecs.getincrementaldecoder(_encoding_of(chunk[:4096]))("replace")
        while chunk:
            yield decoder.decode(chunk)
            if is_packed and stream.tell() > _MAX_INFLATED_BYTES:
                raise Unreadable("Only its first 2 GiB were decompressed.")
            chunk = stream.read(BLOCK_BYTES)
        yield decoder.decode(b"", final=True)


def _encoding_of(head: bytes) -> str:
    if head.startswith((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE)):
        return "utf-32"
    if head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-16"
    for encoding, high, low in (("utf-16-le", head[1::2], head[::2]), ("utf-16-be", head[::2], head[1::2])):
        if high.count(0) > 0.9 * len(high) > 0 and 0 not in low:
            return encoding
    if len(head) - len(head.translate(None, _CONTROL_BYTES)) > max(len(head) // 25, 2):
        raise Unreadable("It is not text.")
    return "utf-8-sig"
