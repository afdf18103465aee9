"""How an archive is cut into parts, and known by them. The server and its clients share these rules."""

import hashlib
from collections.abc import Iterable, Iterator
from typing import IO

SMALLEST_PART_BYTES = 256 * 1024
LARGEST_PART_BYTES = 8 * 1024**2
_PARTS_WANTED = 32


def part_size(archive_size: int) -> int:
    """A cut costs at most one part, so a small archive has small ones. Only the last part is shorter."""
    return min(max(archive_size // _PARTS_WANTED, SMALLEST_PART_BYTES), LARGEST_PART_BYTES)


def read_parts(archive: IO[bytes], archive_size: int) -> Iterator[bytes]:
    archive.seek(0)
    while part := archive.read(part_size(archive_size)):
        yield part


def checksum(part: bytes) -> str:
    return hashlib.sha256(part).hexdigest()


def fingerprint(checksums: Iterable[str]) -> str:
    """Names an archive's content. Unlike a checksum of the whole, it is known as soon as the parts are."""
    return checksum("".join(checksums).encode())
