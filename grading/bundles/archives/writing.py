"""Writes unpacked files. Large chunks are written on other threads, while the next are being unpacked."""

import hashlib
from collections import deque
from collections.abc import Iterable
from concurrent.futures import Executor, Future
from pathlib import Path

_WORTH_A_THREAD = 2**18
_CHUNKS_IN_MEMORY = 16
"""Enough to span several files, since writes to one file take turns."""


class Writer:
    def __init__(self, threads: Executor) -> None:
        self._threads = threads
        self._pending: deque[Future[None]] = deque()

    def write(self, chunks: Iterable[bytes], location: Path) -> str:
        """Start a new file, and return its checksum. It is whole only after `finish`."""
        digest, offset = hashlib.sha256(), 0
        location.touch(exist_ok=False)
        for chunk in chunks:
            if len(chunk) < _WORTH_A_THREAD:
                _write_at(location, offset, chunk)
            else:
                self._wait_until(_CHUNKS_IN_MEMORY)
                self._pending.append(self._threads.submit(_write_at, location, offset, chunk))
            digest.update(chunk)
            offset += len(chunk)
        return digest.hexdigest()

    def finish(self) -> None:
        """Wait for what was written so far. Raises the OSError of a write that failed."""
        self._wait_until(0)

    def _wait_until(self, pending: int) -> None:
        while len(self._pending) > pending:
            self._pending.popleft().result()


def _write_at(location: Path, offset: int, chunk: bytes) -> None:
    with location.open("r+b") as file:
        file.seek(offset)
        file.write(chunk)
