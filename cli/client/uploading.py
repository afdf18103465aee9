"""The client's half of a resumable upload."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from typing import IO, Any

from cli.client.session import Session
from grading import parts


@dataclass(frozen=True)
class UploadProgress:
    """In bytes."""

    total: int
    resumed: int
    """What the server had before this call."""
    sent: int = 0

    @property
    def done(self) -> int:
        return self.resumed + self.sent


def upload_in_parts(
    session: Session,
    archive: IO[bytes],
    *,
    name: str,
    entry: dict[str, Any],
    on_progress: Callable[[UploadProgress], None],
) -> Any:
    """Send the parts that the server lacks, one in memory at a time, and return the run."""
    size = archive.seek(0, os.SEEK_END)
    checksums = [parts.checksum(part) for part in parts.read_parts(archive, size)]
    entry = {**entry, "fingerprint": parts.fingerprint(checksums)}

    started = session.request("POST", "uploads/", json={**entry, "name": name, "size": size})
    if started["run"]:
        on_progress(UploadProgress(size, resumed=size))
        return session.request("GET", f"runs/{started['run']}/")

    upload, part_size = f"uploads/{started['upload']['id']}", parts.part_size(size)
    arrived = {part["number"]: part["sha256"] for part in started["upload"]["parts"]}
    missing = [number for number, checksum in enumerate(checksums) if arrived.get(number) != checksum]
    resumed, sent = size - sum(min(part_size, size - number * part_size) for number in missing), 0
    on_progress(UploadProgress(size, resumed))
    for number in missing:
        archive.seek(number * part_size)
        sent += _send_part(session, f"{upload}/parts/{number}/", archive.read(part_size), checksums[number])
        on_progress(UploadProgress(size, resumed, sent))
    return session.request("POST", f"{upload}/completion/", json=entry)


def _send_part(session: Session, path: str, part: bytes, checksum: str) -> int:
    headers = {"Content-Type": "application/octet-stream"}
    session.request("PUT", path, params={"sha256": checksum}, content=part, headers=headers)
    return len(part)
